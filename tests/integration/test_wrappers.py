"""PettingZoo's registry and wrappers, and SuperSuit's, through whole deals."""

import numpy as np
import pettingzoo
import pytest
from pettingzoo.utils import wrappers
from pettingzoo.utils.conversions import turn_based_aec_to_parallel
from stable_baselines3 import PPO

from redpoint_agents import make
from redpoint_env import Game, Layout, Rules, redpoint_v0, redpoint_v1
from redpoint_training import SelfPlayPPO, evaluate

supersuit = pytest.importorskip("supersuit")

SIZE = Layout().size
SEEDS = range(3)


def scores_of_lowest_cards(seed, rules=None):
    game = Game(rules or Rules(), seed=seed)
    while not game.is_over:
        game.step(min(game.legal_actions()))
    return list(game.scores)


def play_lowest_cards(env, seed):
    """Each agent's total reward; every observation must lie in its space."""
    env.reset(seed=seed)
    totals = dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter():
        observation, reward, terminated, _, info = env.last()
        assert env.observation_space(agent).contains(observation)
        totals[agent] += reward
        env.step(None if terminated else int(info["action_mask"].argmax()))
    return list(totals.values())


def normalized(env):
    return supersuit.normalize_obs_v0(supersuit.dtype_v0(env, np.float32))


@pytest.mark.parametrize("name", ["redpoint_v0", "redpoint-v0"])
def test_the_registry_makes_the_game_with_its_arguments(name):
    rules = Rules(players=3)
    env = pettingzoo.make("aec", name, rules=rules, mask_in_info=True)
    assert play_lowest_cards(env, 0) == pytest.approx(scores_of_lowest_cards(0, rules))


WRAPPERS = {
    "dtype": (lambda env: supersuit.dtype_v0(env, np.float32), (SIZE,)),
    "flatten": (supersuit.flatten_v0, (SIZE,)),
    "reshape": (lambda env: supersuit.reshape_v0(env, (1, SIZE)), (1, SIZE)),
    "normalize_obs": (normalized, (SIZE,)),
    "frame_stack": (lambda env: supersuit.frame_stack_v1(env, 3), (3 * SIZE,)),
    # SuperSuit's indicator lies outside its own space unless all the upper bounds are equal.
    "agent_indicator": (lambda env: supersuit.agent_indicator_v0(normalized(env)), (SIZE + 4,)),
    "pad_observations": (supersuit.pad_observations_v0, (SIZE,)),
    "pad_action_space": (supersuit.pad_action_space_v0, (SIZE,)),
    "delay_observations": (lambda env: supersuit.delay_observations_v0(env, 1), (SIZE,)),
    "max_observation": (lambda env: supersuit.max_observation_v0(env, 2), (SIZE,)),
    "observation_lambda": (
        lambda env: supersuit.observation_lambda_v0(env, lambda seen, _: seen[:52]),
        (52,),
    ),
    "order_enforcing": (wrappers.OrderEnforcingWrapper, (SIZE,)),
    "assert_out_of_bounds": (wrappers.AssertOutOfBoundsWrapper, (SIZE,)),
    "terminate_illegal": (lambda env: wrappers.TerminateIllegalWrapper(env, -100), (SIZE,)),
}


@pytest.mark.parametrize("reward", ["final", "dense"])
@pytest.mark.parametrize("name", WRAPPERS)
def test_a_wrapper_keeps_the_masks_and_the_scores(name, reward):
    wrap, shape = WRAPPERS[name]
    env = wrap(redpoint_v0.env(mask_in_info=True, reward=reward))
    assert env.observation_space("player_0").shape == shape
    for seed in SEEDS:
        assert play_lowest_cards(env, seed) == pytest.approx(scores_of_lowest_cards(seed))


@pytest.mark.parametrize("reward", ["final", "dense"])
def test_reward_lambda_scales_every_seats_reward(reward):
    env = redpoint_v0.env(mask_in_info=True, reward=reward)
    env = supersuit.reward_lambda_v0(env, lambda paid: paid / 20)
    assert play_lowest_cards(env, 0) == pytest.approx(np.divide(scores_of_lowest_cards(0), 20))


def test_clip_reward_clips_the_settlement():
    env = supersuit.clip_reward_v0(redpoint_v0.env(mask_in_info=True))
    assert play_lowest_cards(env, 0) == pytest.approx(np.clip(scores_of_lowest_cards(0), -1, 1))


@pytest.mark.parametrize("reward", ["final", "dense"])
@pytest.mark.parametrize("mask_in_info", [False, True])
def test_the_parallel_form_has_one_seat_to_move_and_pays_the_scores(mask_in_info, reward):
    env = turn_based_aec_to_parallel(redpoint_v0.env(mask_in_info=mask_in_info, reward=reward))
    for seed in SEEDS:
        observations, infos = env.reset(seed=seed)
        totals = np.zeros(4)
        while env.agents:
            holders = infos if mask_in_info else observations
            masks = {agent: holders[agent]["action_mask"] for agent in env.agents}
            (mover,) = (agent for agent, mask in masks.items() if mask.any())
            assert infos[mover].get("active_agent", mover) == mover
            actions = {agent: int(mask.argmax()) for agent, mask in masks.items()}
            observations, rewards, terminations, _, infos = env.step(actions)
            totals += [rewards[agent] for agent in env.possible_agents]
        assert all(terminations.values())
        assert totals == pytest.approx(scores_of_lowest_cards(seed))


def test_supersuits_vector_form_pays_the_scores_and_deals_again():
    parallel = turn_based_aec_to_parallel(redpoint_v0.env(mask_in_info=True))
    env = supersuit.pettingzoo_env_to_vec_env_v1(parallel)
    env = supersuit.concat_vec_envs_v1(env, 2, base_class="gymnasium")
    _, infos = env.reset(seed=0)
    settlements = []
    for _ in range(100):
        actions = np.array([info["action_mask"].argmax() for info in infos])
        _, rewards, terminated, _, infos = env.step(actions)
        if terminated[0]:
            settlements.append(rewards[:4])
    assert len(settlements) >= 2
    assert settlements[0] == pytest.approx(scores_of_lowest_cards(0))


def test_supersuits_copies_of_version_1_deal_different_cards():
    parallel = turn_based_aec_to_parallel(redpoint_v1.env(mask_in_info=True))
    parallel.reset(seed=0)
    env = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(parallel), 8)
    env.reset()
    assert len({each.par_env.unwrapped.game.deck for each in env.vec_envs}) == 8


@pytest.mark.filterwarnings("ignore:.*random legal card")
def test_a_model_that_learned_in_supersuits_processes_plays_as_its_policy_or_its_file(tmp_path):
    env = supersuit.pettingzoo_env_to_vec_env_v1(redpoint_v1.parallel_env())
    env = supersuit.concat_vec_envs_v1(env, 2, num_cpus=2, base_class="stable_baselines3")
    model = PPO("MlpPolicy", env, n_steps=40, n_epochs=1).learn(320)
    env.close()
    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match=r"cannot be checked.*model\.policy"):
        evaluate(model)
    forms = model.policy, tmp_path / "model.zip"
    live, saved = (evaluate(agent, deals=5, workers=1) for agent in forms)
    assert live.scores.tolist() == saved.scores.tolist()


@pytest.mark.parametrize(
    ("wrap", "changes"),
    [
        (lambda env: env, None),
        (lambda env: supersuit.reward_lambda_v0(env, lambda paid: paid / 20), None),
        (lambda env: supersuit.dtype_v0(env, np.float64), None),
        (lambda env: supersuit.delay_observations_v0(env, 1), "observations"),
        (
            lambda env: supersuit.observation_lambda_v0(env, lambda x, _: x * (x < 1)),
            "observations",
        ),
        (lambda env: supersuit.sticky_actions_v0(env, 0.5), "actions"),
    ],
    ids=["none", "reward", "dtype", "delay", "observation", "sticky"],
)
def test_supersuits_wrappers_are_tried_inside_its_vector(wrap, changes):
    env = supersuit.pettingzoo_env_to_vec_env_v1(wrap(redpoint_v1.parallel_env("players=3")))
    model = PPO("MlpPolicy", supersuit.concat_vec_envs_v1(env, 2, base_class="stable_baselines3"))
    if changes:
        with pytest.raises(ValueError, match=f"changes its {changes}"):
            make(model)
    else:
        assert make(model).learned_rules == Rules(players=3)


@pytest.mark.parametrize("name", ["dtype", "frame_stack", "normalize_obs", "terminate_illegal"])
def test_self_play_ppo_learns_behind_a_wrapper_and_is_an_agent_if_it_saw_our_observations(name):
    env = WRAPPERS[name][0](redpoint_v0.env(mask_in_info=True))
    model = SelfPlayPPO("MlpPolicy", env, n_steps=64, n_epochs=1).learn(64)
    assert model.ep_info_buffer[0]["l"] >= 24  # A whole deal, so every action was legal.
    if name in ("dtype", "terminate_illegal"):
        assert evaluate(model, deals=2, workers=1).deals == 2
    else:
        with pytest.raises(ValueError, match="wrapper"):
            evaluate(model, deals=2, workers=1)
