"""A ranking of agents, with the range of each true rank."""

from typing import NamedTuple

import numpy as np

from redpoint_training.arena.entrants import label
from redpoint_training.arena.plan import Entry
from redpoint_training.results.statistics import ALPHA, Moments, t_quantile


class Standing(NamedTuple):
    """An agent's place in a tournament.

    Attributes:
        rank: From 1.
        agent: Its name.
        cheats: Whether it sees hidden cards.
        mean: Its mean strength over the field.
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


class Ranker:
    """Ranks agents by a rating on each deal. Their gaps are paired, so shared luck cancels."""

    def __init__(self, agents: tuple[Entry, ...]) -> None:
        self._agents, self._ratings, self._gaps = agents, Moments(), Moments()

    def add(self, ratings: np.ndarray) -> None:
        self._ratings.add(ratings)
        self._gaps.add(ratings[:, :, None] - ratings[:, None, :])

    def ranking(self) -> tuple[Standing, ...]:
        means, deals, size = self._ratings.means, self._ratings.count, len(self._agents)
        # An agent's range rests on its size - 1 comparisons, so they share the error rate.
        errors = t_quantile(max(deals - 1, 1), ALPHA / max(size - 1, 1))
        beats = (self._gaps.means > errors * np.sqrt(self._gaps.variances / deals)) & (deals > 1)
        standings = (
            Standing(
                1 + int((means > means[index]).sum()),
                agent.name,
                agent.cheats,
                *self._ratings.estimate(index),
                best_rank=1 + int(beats[:, index].sum()),
                worst_rank=size - int(beats[index].sum()),
            )
            for index, agent in enumerate(self._agents)
        )
        return tuple(sorted(standings, key=lambda standing: standing.rank))
