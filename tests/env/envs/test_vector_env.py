"""The native Gymnasium vector environment."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector

from positions import Dicer, last_slots, lowest_legal, same
from redpoint_env.envs.errors import IllegalActionWarning


@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_vector_steps_as_gymnasiums_own_does(version, mode):
    name, arguments = f"RedPoint-v{version}", {"reward": "dense"}
    native = gymnasium.make_vec(name, 1, autoreset_mode=mode, **arguments)
    sync = gymnasium.make_vec(name, 1, "sync", {"autoreset_mode": mode}, **arguments)
    ours, theirs = native.reset(seed=3), sync.reset(seed=3)
    for _ in range(40):
        assert same(ours[:-1], theirs[:-1])
        assert ours[-1].keys() == theirs[-1].keys()
        for key in ours[-1].keys() & {
            "action_mask",
            "menu",
            "seat",
            "opponents",
            "score",
            "points",
        }:
            assert same(ours[-1][key], theirs[-1][key])
        assert ours[-1]["action_mask"].any() or not version
        actions = ours[-1]["action_mask"].argmax(axis=1)
        ours, theirs = native.step(actions), sync.step(actions)


def test_a_row_that_waits_for_its_reset_changes_no_other_rows_games():
    def scores(mode):
        envs, ended = (
            gymnasium.make_vec("RedPoint-v1", 5, autoreset_mode=mode),
            [[] for _ in range(5)],
        )
        info = envs.reset(seed=0)[1]
        while min(map(len, ended)) < 4:
            _, rewards, done, _, info = envs.step(last_slots(info["action_mask"]))
            for row in np.flatnonzero(done):
                ended[row].append(rewards[row])
        return [row[:4] for row in ended]

    assert scores("NextStep") == scores("SameStep")


@pytest.mark.parametrize("wrap", [vector.NormalizeObservation, vector.FlattenObservation])
def test_gymnasiums_vector_observation_wrappers_take_it(wrap):
    envs = wrap(gymnasium.make_vec("RedPoint-v1", 4))
    envs.reset(seed=0)
    assert sum(envs.step(np.zeros(4, int))[2].sum() for _ in range(20)) >= 4


@pytest.mark.parametrize("argument", [{"render_mode": "ansi"}, {"max_episode_steps": 5}])
def test_what_the_native_vector_cannot_do_is_refused_with_the_way_to_do_it(argument):
    with pytest.raises(ValueError, match="vectorization_mode='sync'"):
        gymnasium.make_vec("RedPoint-v1", 2, **argument)


unmasked = pytest.mark.filterwarnings("ignore::redpoint_env.IllegalActionWarning")


def make(**arguments):
    return gymnasium.make("RedPoint-v0", **arguments)


@pytest.mark.parametrize("opponents", ["greedy", "random", Dicer()], ids=lambda o: str(o)[:12])
def test_the_native_vector_env_steps_as_gymnasiums_own_does_in_same_step_mode(opponents):
    arguments = {"opponents": opponents, "reward": "dense", "features": True}
    native = gymnasium.make_vec("RedPoint-v0", 1, **arguments)
    plain = gymnasium.vector.SyncVectorEnv(
        [lambda: make(**arguments)], autoreset_mode=AutoresetMode.SAME_STEP
    )
    assert type(native).__name__ == "RedPointVectorEnv"
    assert native.metadata["autoreset_mode"] == native.autoreset_mode == plain.autoreset_mode
    assert native.observation_space == plain.observation_space
    assert native.action_space == plain.action_space
    assert same(native.reset(seed=0), plain.reset(seed=0))
    ends = 0
    for _ in range(30):
        actions = lowest_legal(native.action_masks())
        ours, theirs = native.step(actions), plain.step(actions)
        for info in (ours[-1], theirs[-1]):
            info["final_obs"] = list(info.get("final_obs", [None]))
        assert same(ours, theirs)
        ends += ours[2].sum()
    assert ends > 2


@pytest.mark.skipif(
    tuple(map(int, gymnasium.__version__.split(".")[:2])) < (1, 4),
    reason="before Gymnasium 1.4, its wrapper ignores the autoreset mode",
)
def test_gymnasiums_episode_statistics_see_each_rows_score():
    env = gymnasium.make_vec("RedPoint-v0", 8, reward="dense")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    _, info = env.reset(seed=0)
    ends = 0
    for _ in range(30):
        _, _, ended, _, info = env.step(lowest_legal(info["action_mask"]))
        if ended.any():
            assert np.allclose(info["episode"]["r"][ended], info["final_info"]["score"][ended])
            assert same([final is not None for final in info["final_obs"]], ended)
            ends += ended.sum()
    assert ends > 16


def test_a_vector_env_replaces_illegal_cards_row_by_row():
    env = gymnasium.make_vec("RedPoint-v0", 3)
    masks = env.reset(seed=0)[1]["action_mask"]
    actions = lowest_legal(masks)
    with pytest.raises(ValueError, match="row 2: 52 is not a card"):
        env.step([*actions[:2], 52])
    actions[1] = masks[1].argmin()
    with pytest.warns(IllegalActionWarning, match="row 1"):
        assert env.step(actions)[-1]["illegal_actions"].tolist() == [0, 1, 0]


def test_a_vector_env_refuses_options_that_it_would_ignore():
    env = gymnasium.make_vec("RedPoint-v0", 2)
    with pytest.raises(ValueError, match="reset_mask"):
        env.reset(options={"reset_mask": np.array([True, False])})


@pytest.mark.parametrize("reward", ["final", "dense", "luck_cancelled"])
def test_row_zero_of_a_vector_is_paid_as_the_single_environment_is(reward):
    env, envs = make(reward=reward), gymnasium.make_vec("RedPoint-v0", 2, reward=reward)
    for seed in (0, 1):  # The second reset comes in mid-deal.
        env.reset(seed=seed)
        info = envs.reset(seed=seed)[1]
        for _ in range(30):
            actions = info["action_mask"].argmax(axis=1)
            _, rewards, _, _, info = envs.step(actions)
            _, paid, terminated, _, _ = env.step(actions[0])
            assert rewards[0] == paid
            if terminated:
                env.reset()


@pytest.mark.parametrize("encoding", ["cards", "menu"])
def test_the_autoreset_mode_follows_the_versions_name_and_not_the_encoding(encoding):
    modes = [gymnasium.make_vec(f"RedPoint-v{n}", encoding=encoding).autoreset_mode for n in (0, 1)]
    assert modes == [AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP]
