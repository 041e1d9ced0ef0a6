"""Error rates on simulated deals. benchmarks/arena.py measures them on real ones."""

import numpy as np
import pytest

from redpoint_training.arena.plan import Entry
from redpoint_training.arena.ranking import Ranker
from redpoint_training.results.statistics import Moments, anytime_width, fixed_width, group_width


def test_moments_added_in_parts_are_those_of_the_whole():
    rows, moments = np.random.default_rng(0).normal(1e6, 3, (1000, 2)), Moments()
    for part in np.split(rows, [1, 257, 900]):
        moments.add(part)
    assert moments.means == pytest.approx(rows.mean(axis=0))
    assert moments.variances == pytest.approx(rows.var(axis=0, ddof=1))


@pytest.mark.parametrize("deals", [5, 200])
def test_the_fixed_interval_covers_95_times_in_100(deals):
    samples = np.random.default_rng(0).normal(0, 6, (3000, deals))
    covered = [abs(s.mean()) <= fixed_width(s.var(ddof=1), deals) for s in samples]
    assert 0.935 < np.mean(covered) < 0.965


def test_repeated_looks_break_the_fixed_interval_and_not_the_anytime_one():
    counts = 256 * np.arange(1, 401)
    means = np.random.default_rng(0).normal(0, 16, (2000, len(counts))).cumsum(axis=1) / counts

    def error_rate(width):
        return (abs(means) > [width(1.0, count) for count in counts]).any(axis=1).mean()

    assert 0.02 < error_rate(anytime_width) <= 0.05
    assert error_rate(fixed_width) > 0.3


@pytest.mark.parametrize("spread", [0.02, 0.5])
def test_the_interval_of_groups_covers_whether_runs_or_deals_vary_more(spread):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        shared = rng.normal(0, 2, (2, 1, 100))  # How each deal suits each side's way of playing.
        a, b = shared + rng.normal(0, spread, (2, 4, 1)) + rng.normal(0, 1, (2, 4, 100))
        paired = a.mean(axis=0) - b.mean(axis=0)
        width = group_width([a.mean(axis=1), b.mean(axis=1)], paired.var(ddof=1), 100)
        covered.append(abs(paired.mean()) <= width)
    assert 0.935 < np.mean(covered) < 0.98


def test_a_range_of_ranks_holds_the_true_rank_and_separates_clear_gaps():
    rng, covered = np.random.default_rng(0), []
    agents = tuple(Entry(name, None, False, "") for name in "abcd")
    for _ in range(500):
        ranker = Ranker(agents)
        ranker.add(rng.normal([3, 0.02, 0.01, 0], 1, (100, 4)) + rng.normal(0, 30, (100, 1)))
        standings = {standing.agent: standing for standing in ranker.ranking()}
        assert standings["a"].ranks == "1"
        covered.append(standings["b"].best_rank <= 2 <= standings["b"].worst_rank)
    assert np.mean(covered) >= 0.95
