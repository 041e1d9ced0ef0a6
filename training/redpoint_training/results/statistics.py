"""Means and their intervals, from deals that stream past."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

ALPHA = 0.05
# The confidence sequence is tightest near this many deals, and valid at every number.
_TIGHTEST_AT = 2000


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


def fixed_width(variance: float, count: int) -> float:
    """The half-width of the t interval, for a number of deals that was chosen beforehand."""
    return t_quantile(count - 1) * math.sqrt(variance / count) if count > 1 else math.inf


def anytime_width(variance: float, count: int) -> float:
    """The half-width of Robbins' normal-mixture confidence sequence, with the sample variance.

    With probability 95% all of these intervals hold the mean at once, so one may stop at any.
    """
    if count < 2:
        return math.inf
    evidence = -2 * math.log(ALPHA)
    spread = 1 + count * (evidence + math.log(evidence + 1)) / _TIGHTEST_AT
    boundary = spread / (spread - 1) * (math.log(spread) + evidence)
    return math.sqrt(variance / count * boundary)


Width = Callable[[float, int], float]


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

    def estimate(self, column: Any, width: Width = fixed_width) -> Estimate:
        variance = float(self.variances[column])
        return Estimate(float(self.means[column]), width(variance, self.count))


def clustered(groups: Sequence[Sequence[float]]) -> Estimate:
    """The mean of some values, of which only those in different groups are independent."""
    totals, sizes = (np.array(list(map(measure, groups))) for measure in (sum, len))
    mean = float(totals.sum() / sizes.sum())
    errors = (totals - mean * sizes) / sizes.mean()
    return Estimate(mean, fixed_width(errors @ errors / max(len(groups) - 1, 1), len(groups)))


def group_width(groups: Sequence[np.ndarray], variance: float, count: int) -> float:
    """The half-width for a difference between groups of runs, given each run's mean.

    Welch's interval, with one more term for the deals, whose paired differences have `variance`.
    A group of one is a fixed agent, and has no spread between runs.
    """
    if count < 2:
        return math.inf
    terms = [(variance / count, count - 1)]
    terms += [(g.var(ddof=1) / len(g), len(g) - 1) for g in groups if len(g) > 1]
    total = sum(term for term, _ in terms)
    if total == 0:
        return 0.0
    freedom = total**2 / sum(term**2 / degrees for term, degrees in terms)
    return t_quantile(freedom) * math.sqrt(total)
