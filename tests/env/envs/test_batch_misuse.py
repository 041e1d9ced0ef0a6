"""What could crash compiled code is refused."""

import itertools
import threading

import numpy as np
import pytest

from redpoint_env import BatchEnv, Game, IllegalActionError


def test_two_threads_cannot_break_one_batch():
    batch, refusals = BatchEnv(2000, 0, features=True), []
    batch.reset()

    def step():
        for _ in range(30):
            try:
                batch.step(batch.random_actions())
            except (RuntimeError, IllegalActionError) as error:
                refusals.append(error)

    threads = [threading.Thread(target=step) for _ in range(2)]
    for action in ("start", "join"):
        for thread in threads:
            getattr(thread, action)()
    assert refusals
    for game in map(batch.game, range(0, 2000, 7)):
        cards = itertools.chain(*game.hands, *game.piles, game.table, game.stock, [game.pending])
        assert sorted(card for card in cards if card is not None) == list(range(52))


@pytest.mark.parametrize("name", ["num_envs", "rules", "layout"])
def test_what_compiled_code_trusts_cannot_be_assigned(name):
    with pytest.raises(AttributeError):
        setattr(BatchEnv(2), name, 10**6)


def test_endless_input_is_refused_and_an_error_names_the_value_given():
    with pytest.raises(ValueError, match="more than"):
        Game(deck=itertools.count())
    batch = BatchEnv(1, 0)
    batch.reset()
    for actions in (np.array([2**64 - 1], np.uint64), np.array([200], np.uint8), [2**70]):
        with pytest.raises(IllegalActionError, match=str(actions[0])):
            batch.step(actions)
