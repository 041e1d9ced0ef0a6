"""Means and their intervals, from deals that stream past."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

ALPHA = 0.05
# The confidence sequence is tightest near this many deals, and valid at every number.
_TIGHTEST_AT = 2000
# A kind of deal that n deals have missed may still come 3 times in n, and swing ten points.
_UNSEEN_POINTS = 30
_TIES_FOR_A_DRAW = 256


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
        if not spec.endswith("f"):
            return format(format(self, "+.2f"), spec)
        return f"{self.mean:{spec}} ± {self.ci95:{spec.lstrip('+')}}"

    def __str__(self) -> str:
        return format(self)

    def to_dict(self) -> dict[str, Any]:
        """For JSON, which has no infinity: a single deal's interval is None."""
        return {"mean": self.mean, "ci95": self.ci95 if math.isfinite(self.ci95) else None}


def estimate_of(result: Any) -> Estimate:
    """The `mean` and `ci95` of any result."""
    return Estimate(result.mean, result.ci95)


def t_quantile(freedom: float, alpha: float = ALPHA) -> float:
    """How many standard errors a two-sided Student interval spans."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - alpha / 2))


def fixed_width(variance: float, count: float, alpha: float = ALPHA) -> float:
    """The half-width of the t interval, for a number of deals that was chosen beforehand."""
    return t_quantile(count - 1, alpha) * math.sqrt(variance / count) if count > 1 else math.inf


def score_width(variance: float, count: float, alpha: float = ALPHA) -> float:
    """`fixed_width` for points a game, but never less than the deals not yet met could change.

    Agents that mostly play alike tie on most deals, and a few deals then show too little variance.
    """
    return max(fixed_width(variance, count, alpha), _unseen(variance, count))


def _unseen(variance: float, count: float) -> float:
    """Agents that tie on every one of many deals are taken to be the same."""
    return _UNSEEN_POINTS / count if variance or count < _TIES_FOR_A_DRAW else 0.0


def anytime_width(variance: float, count: float) -> float:
    """The half-width of Robbins' normal-mixture confidence sequence, with the sample variance.

    With probability 95% all of these intervals hold the mean at once, so one may stop at any.
    """
    if count < 2:
        return math.inf
    evidence = -2 * math.log(ALPHA)
    spread = 1 + count * (evidence + math.log(evidence + 1)) / _TIGHTEST_AT
    boundary = spread / (spread - 1) * (math.log(spread) + evidence)
    return max(math.sqrt(variance / count * boundary), _unseen(variance, count))


def runs_width(groups: Iterable[np.ndarray], over_deals: float, alpha: float = ALPHA) -> float:
    """The half-width over groups of runs and over deals, given each run's figure.

    It is Banerjee's: the root of the summed squares of each part's own half-width. Unlike Welch's,
    it holds for two runs, whatever their spread. A group of one is a fixed agent.
    """
    widths = (fixed_width(runs.var(ddof=1), len(runs), alpha) for runs in groups if len(runs) > 1)
    return math.hypot(over_deals, *widths)


Width = Callable[[float, float], float]


class Moments:
    """The running mean and variance of each column, by Chan's update. Memory stays flat."""

    def __init__(self) -> None:
        self.count = 0
        self._totals: Any = 0.0
        self._squares: Any = 0.0

    def add(self, rows: np.ndarray) -> None:
        mean = rows.mean(axis=0)
        squares = np.square(rows - mean).sum(axis=0)
        if self.count:
            weight = self.count * len(rows) / (self.count + len(rows))
            squares += weight * np.square(mean - self.means)
        self.count += len(rows)
        self._totals = self._totals + rows.sum(axis=0)
        self._squares = self._squares + squares

    @property
    def means(self) -> np.ndarray:
        return np.asarray(self._totals / self.count)

    @property
    def variances(self) -> np.ndarray:
        return np.asarray(self._squares / max(self.count - 1, 1))

    def estimate(
        self,
        column: Any,
        width: Width = fixed_width,
        groups: Iterable[np.ndarray] = (),
        alpha: float = ALPHA,
    ) -> Estimate:
        """Each of the `groups` has the columns' means for each of its runs."""
        by_run = (runs[:, *np.index_exp[column]] for runs in groups)
        ci95 = runs_width(by_run, width(*self._scatter(column)), alpha)
        return Estimate(float(self._totals[column] / self.count), ci95)

    def _scatter(self, column: Any) -> tuple[float, float]:
        return float(self._squares[column] / max(self.count - 1, 1)), self.count


class Clusters(Moments):
    """Moments of rows that come from numbered `sources` in turn. Only those are independent."""

    def __init__(self, sources: np.ndarray) -> None:
        super().__init__()
        self._sources, self._sizes = sources, np.zeros(sources.max() + 1)

    def add(self, rows: np.ndarray) -> None:
        if not self.count:
            self._sums = np.zeros((len(self._sizes), *rows.shape[1:]))
        sources = self._sources[(self.count + np.arange(len(rows))) % len(self._sources)]
        np.add.at(self._sums, sources, rows)
        np.add.at(self._sizes, sources, 1)
        super().add(rows)

    def _scatter(self, column: Any) -> tuple[float, float]:
        return _jackknife(self._sums[:, *np.index_exp[column]], self._sizes)


def clustered(groups: Sequence[Sequence[float]]) -> Estimate:
    """The mean of some values, of which only those in different groups are independent."""
    totals, sizes = (np.array(list(map(measure, groups))) for measure in (sum, len))
    mean = float(totals.sum() / sizes.sum())
    return Estimate(mean, fixed_width(*_jackknife(totals, sizes)))


def _jackknife(totals: np.ndarray, sizes: np.ndarray) -> tuple[float, float]:
    """A variance, from how far the mean moves without each cluster, and the count it goes with.

    Clusters of unequal sizes count for fewer than they are.
    """
    if sizes.max() == sizes.sum():
        return math.inf, 1
    moves = (totals.sum() - totals) / (sizes.sum() - sizes) - totals.sum() / sizes.sum()
    count = max(float(sizes.sum() ** 2 / (sizes @ sizes)), 2)
    return float(count * (1 - 1 / len(sizes)) * moves @ moves), count
