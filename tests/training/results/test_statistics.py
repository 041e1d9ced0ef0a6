"""Error rates on simulated deals. benchmarks/arena.py measures them on real ones."""

import numpy as np
import pytest

from redpoint_training.results.statistics import (
    Moments,
    anytime_width,
    clustered,
    fixed_width,
    runs_width,
    score_width,
)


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


@pytest.mark.parametrize("deals", [2, 5, 30, 300])
@pytest.mark.parametrize("ties", [0, 0.5, 0.9])
def test_the_interval_of_scores_covers_though_most_deals_tie(deals, ties):
    rng = np.random.default_rng(0)
    samples = rng.normal(-2, 5, (1000, deals)) * (rng.random((1000, deals)) >= ties)
    widths = [score_width(variance, deals) for variance in samples.var(axis=1, ddof=1)]
    assert np.mean(abs(samples.mean(axis=1) + 2 * (1 - ties)) <= widths) > 0.93


@pytest.mark.parametrize(
    ("sizes", "spreads", "most"),
    [((2, 2), (1, 0.2), 1), ((2, 10), (1, 1), 1), ((2,), (5,), 0.97), ((5,), (0.5,), 0.985)],
)
def test_the_interval_of_groups_covers_with_few_runs_and_unequal_spreads(sizes, spreads, most):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1500):
        # Runs differ; a deal suits all of a group's runs; and each run has its own luck too.
        groups = [
            rng.normal(0, spread, (size, 1)) + rng.normal(0, 2, 50) + rng.normal(0, 1, (size, 50))
            for size, spread in zip(sizes, spreads, strict=True)
        ]
        by_deal = sum(group.mean(axis=0) for group in groups)
        over_deals = fixed_width(by_deal.var(ddof=1), 50)
        covered.append(
            abs(by_deal.mean()) <= runs_width([g.mean(axis=1) for g in groups], over_deals)
        )
    assert 0.94 < np.mean(covered) < most


@pytest.mark.parametrize("sizes", [(3, 3), (1, 1, 10), (1, 2, 3, 4, 20)], ids=str)
def test_the_interval_of_clusters_covers_though_their_sizes_differ(sizes):
    rng = np.random.default_rng(0)
    estimates = [clustered([rng.normal(rng.normal(), 0.3, n) for n in sizes]) for _ in range(1500)]
    assert np.mean([abs(mean) <= ci95 for mean, ci95 in estimates]) > 0.93
