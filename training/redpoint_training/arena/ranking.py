"""A ranking of agents, with a 95% range for each one's true rank."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redpoint_env.seats.labels import label
from redpoint_training.arena.kernels import ADJUSTED, RAW
from redpoint_training.arena.matches.match import Outcomes
from redpoint_training.arena.matches.pairing import Pairing, score_column, weighted_sum
from redpoint_training.results.statistics import ALPHA, Floats, Moments, estimate_of, score_width

# Which of these is the score is known only once all is played, so ratings are kept for both.
_SCORE_COLUMNS = [ADJUSTED, RAW]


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
        if self.best_rank == self.worst_rank:
            return str(self.best_rank)
        return f"{self.best_rank}–{self.worst_rank}"

    def to_dict(self) -> dict[str, Any]:
        """The standing, ready for `json.dumps`."""
        return self._asdict() | estimate_of(self).to_dict()


class Ranker:
    """Ranks the agents of some pairings that play the same deals.

    On each deal, each agent gets a rating: a weighted sum of that deal's scores. The weights go by
    pairing, scored place and agent. Agents are ranked by their mean rating.

    The range of an agent's rank comes from its gap to each other agent. Gaps are taken deal by
    deal, so the luck that two agents share cancels. An agent ranks below all who clearly beat it,
    and above all whom it clearly beats.
    """

    def __init__(self, pairings: Sequence[Pairing], weights: Floats) -> None:
        self._pairings = pairings
        self._weights = weights
        self._ratings = Moments()  # By score column and agent.
        self._gaps = Moments()  # By score column, agent and other agent.

    def add(self, outcomes_by_pairing: Iterable[Outcomes]) -> None:
        """Add the outcomes that each pairing had on some deals."""
        pairs = zip(outcomes_by_pairing, self._weights, strict=True)
        ratings = np.asarray(sum(_ratings(outcomes, weights) for outcomes, weights in pairs))
        self._ratings.add(ratings)
        self._gaps.add(_gaps(ratings))

    def standings(self, names: Sequence[str], cheats: Sequence[bool]) -> tuple[Standing, ...]:
        """A `Standing` for each agent, in the order of the weights and not of the ranks."""
        ratings_by_run = self._ratings_by_run()
        column = _SCORE_COLUMNS.index(score_column(self._pairings))
        means = self._ratings.means[column]
        beats = self._clear_wins(column, len(names), ratings_by_run)
        standings = []
        for agent, name in enumerate(names):
            rating = self._ratings.estimate((column, agent), score_width, ratings_by_run)
            standings.append(
                Standing(
                    rank=1 + int(np.count_nonzero(means > means[agent])),
                    agent=name,
                    cheats=cheats[agent],
                    mean=rating.mean,
                    ci95=rating.ci95,
                    best_rank=1 + int(np.count_nonzero(beats[:, agent])),
                    worst_rank=len(names) - int(np.count_nonzero(beats[agent, :])),
                )
            )
        return tuple(standings)

    def _ratings_by_run(self) -> list[Floats]:
        """For each group, the mean ratings with each of its runs."""
        terms = []
        for pairing, weights in zip(self._pairings, self._weights, strict=True):
            by_run = {group: _ratings(means, weights) for group, means in pairing.by_run.items()}
            terms.append((by_run, 1))
        return list(weighted_sum(terms).values())

    def _clear_wins(
        self, column: int, agents: int, ratings_by_run: list[Floats]
    ) -> NDArray[np.bool_]:
        """By agent and other agent, whether the whole interval of their gap is above zero."""
        # Bonferroni's correction: an agent's range rests on its gap to every other.
        alpha = ALPHA / max(agents - 1, 1)
        width = partial(score_width, alpha=alpha)
        gaps_by_run = [_gaps(ratings) for ratings in ratings_by_run]
        beats = np.zeros((agents, agents), bool)
        for agent, other in np.ndindex(agents, agents):
            gap, margin = self._gaps.estimate((column, agent, other), width, gaps_by_run, alpha)
            beats[agent, other] = gap > margin
        return beats


def _ratings(outcomes: Floats, weights: Floats) -> Floats:
    """One pairing's part of the ratings, by row of its outcomes, score column and agent."""
    scores = outcomes[..., _SCORE_COLUMNS]  # By row, place and score column.
    return scores.swapaxes(1, 2) @ weights


def _gaps(ratings: Floats) -> Floats:
    """Each agent's rating less each other's, which adds an axis for the other."""
    return ratings[..., :, None] - ratings[..., None, :]


def best_first(standings: Iterable[Standing]) -> tuple[Standing, ...]:
    return tuple(sorted(standings, key=lambda standing: standing.rank))


def standing_rows(standings: Iterable[Standing], score_heading: str) -> list[list[str]]:
    """The cells of a printed ranking, with its headings first. Align them as `><>>`."""
    rows = [["Rank", "Agent", score_heading, "Could rank"]]
    for standing in standings:
        score = str(estimate_of(standing))
        rows.append([str(standing.rank), standing.label, score, standing.ranks])
    return rows
