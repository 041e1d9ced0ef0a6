"""A ranking of agents, with the range of each true rank."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from redpoint_env.seats.labels import label
from redpoint_training.arena.kernels import ADJUSTED, RAW
from redpoint_training.arena.matches.pairing import Pairing, score_column, summed
from redpoint_training.results.statistics import ALPHA, Moments, estimate_of, score_width


class Standing(NamedTuple):
    """An agent's place in a ranking.

    Attributes:
        rank: From 1.
        agent: Its name.
        cheats: Whether it sees hidden cards.
        mean: Its mean score; in a tournament, over the field.
        ci95: The half-width of that mean's 95% interval.
        best_rank: One end of the 95% range of its true rank.
        worst_rank: The other end.

    >>> from redpoint_training import tournament
    >>> board = tournament(["random", "greedy"], deals=100)
    >>> board.ranking[0].agent
    'greedy'
    """

    rank: int
    agent: str
    cheats: bool
    mean: float
    ci95: float
    best_rank: int
    worst_rank: int

    @property
    def label(self) -> str:
        """Its name as it is shown."""
        return label(self.agent, self.cheats)

    @property
    def ranks(self) -> str:
        """The range of its true rank, as text."""
        return "–".join(map(str, sorted({self.best_rank, self.worst_rank})))

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return self._asdict() | estimate_of(self).to_dict()


class Ranker:
    """Ranks agents by a rating on each deal. Their gaps are paired, so shared luck cancels.

    A rating is a sum of scores, with `weights` by pairing, scored place and agent.
    """

    def __init__(self, pairings: Sequence[Pairing], weights: np.ndarray) -> None:
        self._pairings, self._weights = pairings, weights
        self._ratings, self._gaps = Moments(), Moments()

    def add(self, outcomes: Iterable[np.ndarray]) -> None:
        ratings: Any = sum(map(_rated, outcomes, self._weights))
        self._ratings.add(ratings)
        self._gaps.add(_gaps(ratings))

    def standings(self, names: Sequence[str], cheats: Sequence[bool]) -> tuple[Standing, ...]:
        """One for each agent, in their own order."""
        terms = zip(self._pairings, self._weights, strict=True)
        by_run = summed(({g: _rated(v, w) for g, v in p.by_run.items()}, 1) for p, w in terms)
        column, size, groups = score_column(self._pairings), len(names), list(by_run.values())
        # An agent's range rests on its size - 1 comparisons, so they share the error rate.
        alpha, beats = ALPHA / max(size - 1, 1), np.zeros((size, size), bool)
        width, gaps = partial(score_width, alpha=alpha), list(map(_gaps, groups))
        for pair in np.ndindex(size, size):
            gap, margin = self._gaps.estimate((column, *pair), width, gaps, alpha)
            beats[pair] = gap > margin
        means = self._ratings.means[column]
        return tuple(
            Standing(
                1 + int((means > means[index]).sum()),
                names[index],
                cheats[index],
                *self._ratings.estimate((column, index), score_width, groups),
                best_rank=1 + int(beats[:, index].sum()),
                worst_rank=size - int(beats[index].sum()),
            )
            for index in range(size)
        )


def _rated(outcomes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From rows of outcomes, ratings by row, column and agent."""
    return outcomes[..., [ADJUSTED, RAW]].swapaxes(1, 2) @ weights


def _gaps(ratings: np.ndarray) -> np.ndarray:
    return ratings[..., :, None] - ratings[..., None, :]


def best_first(standings: Iterable[Standing]) -> tuple[Standing, ...]:
    return tuple(sorted(standings, key=lambda standing: standing.rank))


def standing_rows(standings: Iterable[Standing], figure: str) -> list[tuple[str, ...]]:
    """A table's heading and its rows, to align as `><>>`."""
    rows = ((str(s.rank), s.label, str(estimate_of(s)), s.ranks) for s in standings)
    return [("Rank", "Agent", figure, "Could rank"), *rows]
