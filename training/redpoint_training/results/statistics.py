"""Means and their 95% confidence intervals.

A "width" is the half-width of an interval: the number after the ±. The estimator depends on how
the sample was drawn:

| the sample | function | estimator |
|---|---|---|
| independent values, so many as was planned | `fixed_width` | Student's t |
| the same, of scores that often tie | `score_width` | Student's t, with a floor |
| scores that are watched as they come | `anytime_width` | a normal-mixture confidence sequence |
| several training runs, on the same deals | `runs_width` | Banerjee's interval |
| several training runs, on their own deals | `own_deals_width` | Student's t, with a floor |
| values in clusters | `clustered`, `Clusters` | the delete-one-cluster jackknife |

`benchmarks/arena.py` measures how often each holds the truth on real deals.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05  # The share of intervals that may miss the truth.

# The confidence sequence is tightest near this many deals, and valid at every number.
_TIGHTEST_AT = 2000
# The rule of three: what n deals have never shown may still happen 3 times in n.
_RULE_OF_THREE = 3
_POINTS_OF_A_RARE_DEAL = 10
# Agents that tie on every one of this many deals are taken to play alike.
_TIES_FOR_EQUALITY = 256

Floats = NDArray[np.floating]
Column = int | tuple[int, ...]  # An index into one row of a sample, which may have several axes.
Width = Callable[[float, float], float]  # From a sample's variance and size to a half-width.


class Estimate(NamedTuple):
    """A mean with its 95% interval, which prints itself.

    Attributes:
        mean: The mean.
        ci95: The half-width of the interval.

    >>> gap = Estimate(2.456, 0.141)
    >>> f"{gap}, or {gap:.1f}"
    '+2.46 ± 0.14, or 2.5 ± 0.1'
    """

    mean: float
    ci95: float

    def __format__(self, spec: str) -> str:
        """A number's format, such as `.3f`, applies to both numbers. Others apply to the text."""
        if spec.endswith("f"):
            unsigned = spec.lstrip("+")
            return f"{self.mean:{spec}} ± {self.ci95:{unsigned}}"
        text = format(self, "+.2f")
        return format(text, spec)

    def __str__(self) -> str:
        return format(self)

    def to_dict(self) -> dict[str, Any]:
        """The two numbers, for JSON. It has no infinity, so a single deal's interval is None."""
        return {"mean": self.mean, "ci95": self.ci95 if math.isfinite(self.ci95) else None}


class HasEstimate(Protocol):
    """Any result with a mean and the half-width of its interval."""

    @property
    def mean(self) -> float: ...

    @property
    def ci95(self) -> float: ...


def estimate_of(result: HasEstimate) -> Estimate:
    """The `mean` and `ci95` of any result."""
    return Estimate(result.mean, result.ci95)


def t_quantile(freedom: float, alpha: float = ALPHA) -> float:
    """The 1 − alpha / 2 quantile of Student's t, with so many degrees of freedom."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - alpha / 2))


def fixed_width(variance: float, count: float, alpha: float = ALPHA) -> float:
    """The half-width of Student's t interval for a mean: t(n − 1) × √(variance / n).

    The size of the sample, n, must have been chosen before it was drawn.
    """
    if count <= 1:
        return math.inf
    standard_error = math.sqrt(variance / count)
    return t_quantile(count - 1, alpha) * standard_error


def score_width(variance: float, count: float, alpha: float = ALPHA) -> float:
    """The half-width of Student's t interval for points a game, but at least 30 / n.

    Agents that mostly play alike tie on most deals. A short run may then meet few of the deals
    on which they differ, and show too little variance. `least_width` explains the floor.
    """
    return max(fixed_width(variance, count, alpha), least_width(variance, count))


def least_width(variance: float, count: float) -> float:
    """How far a kind of deal that the sample has missed could move the mean.

    By the rule of three, such deals are at most 3 in n, with 95% confidence. Each is taken to be
    worth ten points. There is no floor once 256 deals or more have all given the same score.
    """
    if variance == 0 and count >= _TIES_FOR_EQUALITY:
        return 0.0
    return _RULE_OF_THREE * _POINTS_OF_A_RARE_DEAL / count


def anytime_width(variance: float, count: float) -> float:
    """The half-width of Robbins' normal-mixture confidence sequence, with `score_width`'s floor.

    With probability 95%, the intervals at every n all hold the mean, so one may stop at any n.
    With s = 1 + nρ², the half-width is √(variance / n × s / (s − 1) × log(s / α²)). The constant
    ρ² is chosen to make it tight near 2,000 deals. The sample variance stands for the true one,
    so the guarantee is asymptotic.

    See Robbins (1970), "Statistical methods related to the law of the iterated logarithm". This
    form, and the choice of ρ², are from Waudby-Smith et al., "Time-uniform central limit theory
    and asymptotic confidence sequences".
    """
    if count < 2:
        return math.inf
    log_term = -2 * math.log(ALPHA)  # log(1 / α²)
    s = 1 + count * (log_term + math.log(log_term + 1)) / _TIGHTEST_AT
    squared_multiplier = s / (s - 1) * (math.log(s) + log_term)
    width = math.sqrt(variance / count * squared_multiplier)
    return max(width, least_width(variance, count))


def runs_width(groups: Iterable[Floats], over_deals: float, alpha: float = ALPHA) -> float:
    """The half-width of Banerjee's interval, over the deals and over groups of training runs.

    Each of the `groups` holds one figure for each of its runs, and gets its own t interval.
    `over_deals` is the half-width that the deals alone would give. The result is the square root
    of the sum of the squares of all those half-widths. Unlike Welch's interval, it keeps its level
    with as few as two runs, whatever their spread. A group of one counts as a fixed agent.

    See Banerjee (1961), "On confidence interval for two-means problem based on separate estimates
    of variances and tabulated values of t-table".
    """
    over_runs = [
        fixed_width(float(runs.var(ddof=1)), len(runs), alpha) for runs in groups if len(runs) > 1
    ]
    return math.hypot(over_deals, *over_runs)


def own_deals_width(means: Floats, widths: Floats) -> float:
    """The half-width for the mean of some runs that were each scored on deals of their own.

    The luck of the deals then shows in the runs' spread, so it is Student's t over their `means`.
    But they may agree by chance, so it is never less than their own `widths` alone would give.
    """
    over_deals = float(np.linalg.norm(widths)) / len(widths)
    return max(runs_width([means], 0), over_deals)


class Moments:
    """The running mean and variance of each column of a sample, whose rows are independent.

    Rows are added a batch at a time and never kept. Each batch is merged in by the formula of
    Chan, Golub and LeVeque (1979), "Updating formulae and a pairwise algorithm for computing
    sample variances", which stays accurate where a sum of raw squares would not.
    """

    def __init__(self) -> None:
        self.count = 0
        # Both take the shape of a row from the first batch.
        self._totals: Floats | float = 0.0
        self._squares: Floats | float = 0.0  # Summed squares of the deviations from the mean.

    def add(self, rows: Floats) -> None:
        """Add a batch, whose first axis counts the rows."""
        batch_mean = rows.mean(axis=0)
        squares = np.square(rows - batch_mean).sum(axis=0)
        if self.count:
            # The gap between the batch's mean and that of the earlier rows is variance too.
            weight = self.count * len(rows) / (self.count + len(rows))
            squares += weight * np.square(batch_mean - self.means)
        self.count += len(rows)
        self._totals = self._totals + rows.sum(axis=0)
        self._squares = self._squares + squares

    @property
    def means(self) -> Floats:
        return np.asarray(self._totals / self.count)

    @property
    def variances(self) -> Floats:
        """The unbiased sample variances, or zeros while there is only one row."""
        return np.asarray(self._squares / self._degrees_of_freedom)

    @property
    def _degrees_of_freedom(self) -> int:
        return max(self.count - 1, 1)

    def estimate(
        self,
        column: Column,
        width: Width = fixed_width,
        groups: Iterable[Floats] = (),
        alpha: float = ALPHA,
    ) -> Estimate:
        """The mean of one column, with its interval.

        `width` gives the interval over the rows. Each of the `groups` is a group of training runs,
        with a row of means for each run. They widen the interval by `runs_width`, at level `alpha`.
        """
        total = np.asarray(self._totals)[column]
        variance, count = self._variance_and_count(column)
        by_run = [_column_of(runs, column) for runs in groups]
        ci95 = runs_width(by_run, width(variance, count), alpha)
        return Estimate(float(total / self.count), ci95)

    def _variance_and_count(self, column: Column) -> tuple[float, float]:
        """What a `Width` takes, for one column."""
        squares = np.asarray(self._squares)[column]
        return float(squares / self._degrees_of_freedom), self.count


class Clusters(Moments):
    """`Moments` of rows that fall into clusters, of which only the clusters are independent.

    `clusters` has the number of each row's cluster, from 0. After its end, it starts again.
    Intervals come from the delete-one-cluster jackknife.
    """

    def __init__(self, clusters: NDArray[np.integer]) -> None:
        super().__init__()
        self._clusters = clusters
        self._cluster_sizes = np.zeros(clusters.max() + 1)
        self._cluster_totals = np.zeros(0)  # By cluster and column, once there is a row.

    def add(self, rows: Floats) -> None:
        if not self.count:
            self._cluster_totals = np.zeros((len(self._cluster_sizes), *rows.shape[1:]))
        row_numbers = self.count + np.arange(len(rows))
        clusters = self._clusters[row_numbers % len(self._clusters)]
        np.add.at(self._cluster_totals, clusters, rows)
        np.add.at(self._cluster_sizes, clusters, 1)
        super().add(rows)

    def _variance_and_count(self, column: Column) -> tuple[float, float]:
        return _jackknife(_column_of(self._cluster_totals, column), self._cluster_sizes)


def _column_of(rows: Floats, column: Column) -> Floats:
    """One column of every row."""
    indices = column if isinstance(column, tuple) else (column,)
    for index in indices:
        rows = rows[:, index]
    return rows


def clustered(groups: Sequence[Sequence[float]]) -> Estimate:
    """The mean of all the values, with a t interval from the delete-one-cluster jackknife.

    Each of the `groups` is a cluster: values in different ones are independent, and those in the
    same one need not be.
    """
    totals = np.array([sum(group) for group in groups])
    sizes = np.array([len(group) for group in groups])
    mean = float(totals.sum() / sizes.sum())
    variance, count = _jackknife(totals, sizes)
    return Estimate(mean, fixed_width(variance, count))


def _jackknife(totals: Floats, sizes: Floats) -> tuple[float, float]:
    """The variance and the size of a sample of independent values that is as sure as some clusters.

    With G clusters, the jackknife's variance of the mean is (G − 1) / G times the summed squares of
    how far the mean shifts when each cluster is left out. The size is Kish's effective number of
    clusters, (Σ size)² / Σ size², and at least 2. It is less than G where their sizes differ, and
    sets the degrees of freedom.
    """
    is_one_cluster = sizes.max() == sizes.sum()
    if is_one_cluster:
        return math.inf, 1
    mean = totals.sum() / sizes.sum()
    means_without_each = (totals.sum() - totals) / (sizes.sum() - sizes)
    shifts = means_without_each - mean
    effective_count = max(float(sizes.sum() ** 2 / (sizes @ sizes)), 2)
    # A `Width` divides the variance by the count, so the mean's variance is multiplied by it here.
    scale = effective_count * (1 - 1 / len(sizes))
    return float((scale * shifts) @ shifts), effective_count
