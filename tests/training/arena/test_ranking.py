from types import SimpleNamespace

import numpy as np
import pytest

from redpoint_training.arena.ranking import Ranker

PLAIN = SimpleNamespace(by_run={}, suspects=())


def standings(scores):
    """Of four agents at one table, from their scores by deal."""
    ranker = Ranker([PLAIN], np.eye(4)[None])
    ranker.add([np.stack([scores, scores], axis=-1)])
    return ranker.standings("abcd", [False] * 4)


@pytest.mark.parametrize("deals", [2, 100])
def test_a_range_of_ranks_holds_the_true_rank(deals):
    rng = np.random.default_rng(0)
    seconds = [standings(rng.normal([0.03, 0.02, 0.01, 0], 20, (deals, 4)))[1] for _ in range(400)]
    assert np.mean([each.best_rank <= 2 <= each.worst_rank for each in seconds]) > 0.94


def test_luck_that_all_agents_share_does_not_hide_a_gap():
    rng = np.random.default_rng(0)
    scores = rng.normal([3, 0, 0, 0], 1, (100, 4)) + rng.normal(0, 30, (100, 1))
    assert [each.ranks for each in standings(scores)] == ["1", "2–4", "2–4", "2–4"]
