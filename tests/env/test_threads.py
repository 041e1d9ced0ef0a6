"""How many threads are used unasked. The tests run under OMP_NUM_THREADS=1, so these lift it."""

import threading

import loky
import numpy as np
import pytest

from redpoint_env import BatchEnv, Games
from redpoint_env.seats.driver import Driver
from redpoint_env.util.threads import thread_count


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 4)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


@pytest.mark.parametrize(
    ("limit", "threads"), [("1", 1), (" 3 ", 3), ("2,1", 2), ("64", 4), ("", 4), ("0", 4), ("x", 4)]
)
def test_the_default_keeps_within_omp_num_threads_and_a_number_wins(monkeypatch, limit, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    assert thread_count(None) == threads
    assert thread_count(6) == 6


def test_a_large_batch_takes_every_core_that_it_is_allowed(monkeypatch):
    assert BatchEnv(50_000).threads == 4
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert BatchEnv(50_000).threads == 1
    assert BatchEnv(50_000, threads=2).threads == 2


def test_many_games_are_played_out_on_several_threads_to_the_same_scores(monkeypatch):
    run, threads = Driver.run, set()

    def noted(*arguments):
        threads.add(threading.get_ident())
        return run(*arguments)

    monkeypatch.setattr(Driver, "run", noted)
    games = Games.dealt(10_000, seed=0)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = games.play_out("random", seed=1)
    assert len(threads) == 1
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert np.array_equal(games.play_out("random", seed=1), alone)
    assert len(threads) == 2
