"""The menu, in each environment."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import redpoint_agents
from positions import EACH_RULE, last_slots, same
from redpoint_env import BatchAgent, BatchEnv, Game, IllegalActionError, redpoint_v1
from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.records import Record, offline_arrays

unmasked = pytest.mark.filterwarnings("ignore::redpoint_env.IllegalActionWarning")


@unmasked
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("extras", [{}, {"planes": True, "features": True, "rules": "players=2"}])
def test_it_passes_the_libraries_own_checks(extras):
    api_test(redpoint_v1.env(**extras), 200)
    check_env(gymnasium.make("RedPoint-v1", **extras).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
@pytest.mark.parametrize("reward", ["final", "dense"])
def test_a_slot_plays_the_card_that_the_menu_shows_in_the_aec_environment_and_a_batch(
    rules, reward
):
    env, game = redpoint_v1.env(rules, reward=reward), Game(rules, seed=4)
    batch, rng = BatchEnv(1, 4, rules=rules, encoding="menu"), np.random.default_rng(0)
    env.reset(seed=4)
    step = batch.reset()
    while not game.is_over:
        view, (seen, *_, info) = game.view(), env.last()
        assert same(seen["observation"], view.observation(encoding="menu"))
        assert same((step.observation[0], step.action_mask[0]), tuple(seen.values()))
        assert tuple(info["menu"][seen["action_mask"] == 1]) == env.menu() == view.menu
        assert same(batch.menu()[0], info["menu"])
        assert sum(each["menu"].max() >= 0 for each in env.infos.values()) == 1
        slot = rng.integers(len(view.menu))
        game.step(view.menu[slot])
        env.step(slot)
        step = batch.step([slot])
    assert [info["score"] for info in env.infos.values()] == game.scores
    assert step.rewards[0] == pytest.approx(game.scores)


def test_always_taking_slot_0_is_greedy():
    env, greedy = gymnasium.make("RedPoint-v1").unwrapped, redpoint_agents.make("greedy")
    for seed in range(5):
        env.reset(seed=seed)
        game, done = Game(seed=seed), False
        while not done:
            _, reward, done, _, info = env.step(0)
        while not game.is_over:
            game.step(greedy.act(game.view()))
        assert (env.game.actions, reward) == (game.actions, game.scores[0])
        assert info["action_mask"].tolist() == env.action_masks().tolist() == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("slot", [-1, 6, 52, 10**30])
def test_a_slot_that_is_not_in_use_is_refused_with_the_slots_that_are(slot):
    env, one = redpoint_v1.env(), gymnasium.make("RedPoint-v1").unwrapped
    for each in (env, one):
        each.reset(seed=0)
        before = each.game.actions
        with pytest.raises(IllegalActionError, match=r"no slot in use; legal slots: 0 \("):
            each.step(slot)
        assert each.game.actions == before


def test_each_observation_of_the_aec_environment_is_its_own_and_a_subclass_may_change_it():
    class Blind(RedPointAEC):
        def observe(self, agent):
            return "nothing"

    env, blind = redpoint_v1.env(), Blind(encoding="menu")
    for each in (env, blind):
        each.reset(seed=0)
        each.step(0)
    env.last()[0]["observation"][:] = 9
    assert same(env.last()[0]["observation"], env.view().observation(encoding="menu"))
    assert blind.last()[0] == "nothing"


def test_a_batch_agent_and_the_offline_arrays_speak_in_slots():
    agent, game, seen = (
        BatchAgent(lambda _, masks: last_slots(masks), encoding="menu"),
        Game(seed=1),
        [],
    )
    env = gymnasium.make("RedPoint-v1", opponents=agent).unwrapped
    env.reset(seed=1)
    while not game.is_over:
        view = game.view()
        assert agent.act(view) == view.menu[-1]
        if view.seat == 0:
            seen.append(view.observation(encoding="menu"))
            env.step(len(view.menu) - 1)
        game.step(view.menu[-1])
    assert env.game.actions == game.actions
    data = offline_arrays(Record.from_game(game), player="player_0", encoding="menu")
    assert same((data.observations, data.actions), (seen, last_slots(data.masks)))
