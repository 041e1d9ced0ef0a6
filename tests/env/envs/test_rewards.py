"""The kinds of reward, and the scores that come with them."""

import gymnasium
import numpy as np
import pytest
from scipy.stats import rankdata

from positions import random_steps
from redpoint_env import BatchEnv, redpoint_v1


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("reward", ["final", "dense", "luck_cancelled", "win", "rank"])
def test_scores_are_the_settlement_and_places_are_paid_from_them(reward, players):
    rules = f"players={players}"
    batches = (BatchEnv(300, 0, rules=rules, reward=each) for each in (reward, "final"))
    pairs = list(zip(*map(random_steps, batches), strict=True))
    assert all((step.scores == final.rewards).all() for step, final in pairs)
    scores, paid = (
        np.concatenate([getattr(step, part)[step.terminated] for step, _ in pairs])
        for part in ("scores", "rewards")
    )
    firsts = scores == scores.max(axis=1, keepdims=True)
    assert (firsts.sum(axis=1) > 1).any()
    if reward == "win":
        assert paid == pytest.approx(
            firsts / firsts.sum(axis=1, keepdims=True) - 1 / players, abs=1e-6
        )
    if reward == "rank":
        assert paid == pytest.approx(
            2 * (rankdata(scores, axis=1) - 1) / (players - 1) - 1, abs=1e-6
        )


@pytest.mark.parametrize(("reward", "best", "worst"), [("win", 0.75, -0.25), ("rank", 1, -1)])
def test_the_single_environments_pay_places_too(reward, best, worst):
    table, paid = redpoint_v1.env(reward=reward), {}
    table.reset(seed=0)
    for agent in table.agent_iter():
        _, paid[agent], is_over, _, _ = table.last()
        table.step(None if is_over else 0)
    assert (max(paid.values()), min(paid.values())) == (best, worst)
    env, is_over = gymnasium.make("RedPoint-v1", reward=reward), False
    env.reset(seed=0)
    while not is_over:
        _, last, is_over, _, _ = env.step(0)
    assert last == paid["player_0"]
