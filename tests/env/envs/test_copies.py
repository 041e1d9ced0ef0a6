"""A deep copy of an environment is exact, and an unpickled one starts its own deals."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

from positions import same
from redpoint_env import BatchEnv, redpoint_v0, redpoint_v1


def next_decks(env, copier):
    env.reset(seed=0)
    twins = [copier(env) for _ in range(3)]
    assert {twin.game.deck for twin in twins} == {env.game.deck}
    for each in (env, *twins):
        each.reset()
    return {each.game.deck for each in (env, *twins)}


def unpickled(env):
    return pickle.loads(pickle.dumps(env))


@pytest.mark.parametrize(
    "make",
    [redpoint_v0.env, redpoint_v1.env]
    + [lambda name=name: gymnasium.make(name).unwrapped for name in ("RedPoint-v0", "RedPoint-v1")],
)
def test_an_unpickled_environment_starts_its_own_stream_and_a_deep_copy_stays_exact(make):
    assert len(next_decks(make(), unpickled)) == 4
    assert len(next_decks(make(), copy.deepcopy)) == 1


@pytest.mark.parametrize("name", ["CartPole-v1", "RedPoint-v0", "RedPoint-v1"])
@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 3)])
def test_np_random_and_its_seed_behave_as_cartpoles_do(name, make):
    first = make(name)
    assert same(first.reset()[0], make(name).reset(seed=first.np_random_seed)[0])
    second = make(name)
    first.np_random, second.np_random = np.random.default_rng(5), np.random.default_rng(5)
    assert same([first.reset()[0], first.reset()[0]], [second.reset()[0], second.reset()[0]])


@pytest.mark.parametrize("encoding", ["cards", "menu"])
@pytest.mark.parametrize("opponents", [None, {"greedy": 1, "counter": 1}])
@pytest.mark.parametrize("resets", [False, True])
def test_an_unpickled_batch_keeps_its_deals_and_then_starts_its_own(encoding, opponents, resets):
    batch = BatchEnv(3, seed=0, encoding=encoding, opponents=opponents)
    batch.reset()
    twins, decks = [unpickled(batch) for _ in range(3)], set()
    for twin in twins:
        assert [game.deck for game in twin.games] == [game.deck for game in batch.games]
        for _ in range(0 if resets else 50):
            twin.step(twin.actions_of("greedy"))
        if resets:
            twin.reset()
        decks |= {game.deck for game in twin.games}
    assert len(decks) == 9


def test_a_batch_that_is_pickled_before_its_first_reset_drops_its_seed():
    first, second = (unpickled(BatchEnv(2, seed=0)) for _ in range(2))
    assert not same(first.reset().observation, second.reset().observation)
    assert same(first.reset(seed=1).observation, second.reset(seed=1).observation)


@pytest.mark.parametrize("name", ["RedPoint-v0", "RedPoint-v1"])
def test_unpickled_vectors_that_are_stepped_on_deal_other_cards(name):
    envs, decks = gymnasium.make_vec(name, 2), set()
    envs.reset(seed=0)
    for twin in (unpickled(envs), unpickled(envs)):
        for _ in range(15):
            twin.step(twin.action_masks().argmax(axis=1))
        decks |= {game.deck for game in twin.batch.games}
    assert len(decks) == 4


def test_an_unpickled_batch_reports_the_opponents_that_are_seated():
    batch = BatchEnv(50, seed=0, opponents={"greedy": 1, "random": 1})
    batch.reset()
    twin = unpickled(batch)
    assert (twin.step(twin.random_actions()).opponents == twin.driver.lineups.max(axis=1)).all()
