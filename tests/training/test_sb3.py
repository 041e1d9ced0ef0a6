"""The parts for a user's own Stable-Baselines3 script."""

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3 import DQN, PPO

from redpoint_agents import make
from redpoint_agents.stored.weights import CheckpointError
from redpoint_env import BatchEnv, Game, IllegalActionError, Rules
from redpoint_training import ArenaCallback, CardPolicy, RedPointVecEnv, evaluate


def test_the_vec_env_is_a_batch_with_final_observations_and_fresh_arrays():
    env, batch = RedPointVecEnv(5, reward_scale=0.5), BatchEnv(5, 3, opponents="greedy")
    env.seed(3)
    pairs, expected, endings = [], batch.reset(), 0
    pairs.append((env.reset(), expected.observation))
    for _ in range(20):
        actions, seats = env.action_masks().argmax(axis=1), expected.player
        observations, rewards, dones, infos = env.step(actions)
        expected = batch.step(actions)
        pairs.append((observations, expected.observation))
        assert rewards.tolist() == (expected.rewards[range(5), seats] / 2).tolist()
        assert dones.tolist() == expected.terminated.tolist()
        for row in np.flatnonzero(dones):
            assert env.layout.part(infos[row]["terminal_observation"], "turn") == 24
            assert infos[row]["episode"]["r"] == infos[row]["score"] == 2 * rewards[row]
            endings += 1
    assert endings >= 5
    assert all(np.array_equal(*pair) for pair in pairs)


def test_the_vec_env_replaces_an_illegal_card_or_raises():
    for on_illegal, outcome in [
        ("random", pytest.warns(UserWarning, match="random legal")),
        ("raise", pytest.raises(IllegalActionError, match="row 0")),
    ]:
        env = RedPointVecEnv(2, seed=0, on_illegal=on_illegal)
        env.reset()
        with outcome:
            env.step(env.action_masks().argmin(axis=1))


def test_the_vec_envs_opponents_can_be_swapped():
    def mean_score(env):
        env.reset()
        return np.sum([env.step(env.action_masks().argmax(axis=1))[1] for _ in range(8)]) / 500

    env = RedPointVecEnv(500, "greedy", seed=0)
    before = mean_score(env)
    env.env_method("set_opponents", "random")
    assert mean_score(env) > before + 10


def test_sb3s_own_evaluation_reports_unscaled_scores():
    env = RedPointVecEnv(4, seed=0, features=True, reward_scale=1 / 1000)
    scores, _ = evaluate_policy(MaskablePPO(CardPolicy, env), env, 8, return_episode_rewards=True)
    assert max(map(abs, scores)) >= 10


def test_the_callback_scores_a_model_and_keeps_the_best(tmp_path):
    rules = Rules(players=3)
    env = RedPointVecEnv(32, seed=0, rules=rules, features=True)
    model = MaskablePPO(CardPolicy, env, n_steps=4, n_epochs=1, seed=0, policy_kwargs={"width": 8})
    callback = ArenaCallback(200, deals=30, best_path=tmp_path / "best.zip")
    model.learn(512, callback)
    assert [steps for steps, _ in callback.results] == [224, 448, 512]
    best = evaluate(tmp_path / "best.zip", deals=30, rules=rules, stream="validation", workers=1)
    assert best.mean == max(result.mean for _, result in callback.results)

    model.policy.network.save(tmp_path / "policy.safetensors", rules)
    compiled = evaluate(tmp_path / "policy.safetensors", deals=30, rules=rules, stream="validation")
    assert compiled.mean == pytest.approx(callback.results[-1][1].mean)
    with pytest.raises(ValueError, match="3 players"):
        evaluate(model, deals=2)


def test_the_card_policy_says_that_it_needs_features():
    with pytest.raises(ValueError, match="features=True"):
        MaskablePPO(CardPolicy, RedPointVecEnv(2))


@pytest.mark.parametrize(
    ("algorithm", "arguments"), [(MaskablePPO, {}), (PPO, {}), (DQN, {"buffer_size": 10})]
)
def test_a_users_zip_plays_legal_cards_even_if_it_never_saw_a_mask(tmp_path, algorithm, arguments):
    env = gymnasium.make("RedPoint-v0", history=True)
    algorithm("MlpPolicy", env, seed=0, **arguments).save(tmp_path / "model.zip")
    agent, view = make(tmp_path / "model.zip"), Game(seed=0).view()
    values = agent.values(view)
    assert agent.act(view) == max(values, key=values.get)
    assert evaluate(agent, deals=5, workers=1).deals == 5


def test_a_zip_from_another_game_says_so(tmp_path):
    PPO("MlpPolicy", "CartPole-v1").save(tmp_path / "model.zip")
    with pytest.raises(CheckpointError, match="not trained on Red Point"):
        make(tmp_path / "model.zip")
