"""The one-seat environment as a Stable-Baselines3 VecEnv."""

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy

from redpoint_env import BatchEnv, IllegalActionError
from redpoint_training import CardPolicy, RedPointVecEnv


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


def test_each_action_may_be_an_array_of_one_element():
    plain, boxed = RedPointVecEnv(3, seed=0), RedPointVecEnv(3, seed=0)
    plain.reset(), boxed.reset()
    actions = plain.action_masks().argmax(axis=1)
    assert np.array_equal(boxed.step(actions[:, None])[0], plain.step(actions)[0])
