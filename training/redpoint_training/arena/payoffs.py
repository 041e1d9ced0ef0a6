"""`payoffs`: the score of each place at the table, for every way of seating some agents.

This is the payoff table of the game whose strategies are the agents.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from redpoint_env import Rules
from redpoint_env.game.rules import RulesLike
from redpoint_env.util.checks import flag
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.captions import ORDINALS, caption, json_heading
from redpoint_training.arena.deals import EVALUATION, Deals
from redpoint_training.arena.matches.admission import Admission
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.matches.naming import entrants_of, named_rows
from redpoint_training.arena.matches.pairing import (
    Pairing,
    pairings_for,
    refuse_too_many,
    score_column,
)
from redpoint_training.arena.matches.schedule import Schedule
from redpoint_training.arena.ranking import Ranker, Standing, best_first, standing_rows
from redpoint_training.results import reports
from redpoint_training.results.statistics import score_width


@dataclass(frozen=True, repr=False)
class Payoffs(reports.Result):
    """What `payoffs` returns. It acts as the array `mean`, so OpenSpiel's alpha-rank takes it.

    Attributes:
        mean: `mean[place, i, j, k, l]` is the score of a place in the playing order, from 0, when
            agent `i` leads and `j`, `k` and `l` follow. Fewer players have fewer axes.
        ci95: The half-width of each 95% interval. All cells have the same deals, so differences
            between one place's cells are surer than these suggest.
        standings: A `Standing` for each agent, by its mean over all places and seatings.
        rules: The house rules.
        seed: Which deals were played.
        stream: The stream that they came from.
        deals: How many, for each seating.
        has_groups: Whether the intervals also cover the runs of a `Group`.

    >>> np.asarray(payoffs(["greedy", "random"], deals=10, rules="players=2")).shape
    (2, 2, 2)
    """

    mean: NDArray[np.float64] = field(compare=False)
    ci95: NDArray[np.float64] = field(compare=False)
    standings: tuple[Standing, ...]
    rules: Rules
    seed: int
    stream: str
    deals: int
    has_groups: bool

    @property
    def agents(self) -> tuple[str, ...]:
        """Their names, in the order of each axis."""
        return tuple(standing.agent for standing in self.standings)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.mean, dtype)

    def __len__(self) -> int:
        return len(self.mean)

    def __getitem__(self, index: Any) -> Any:
        return self.mean[index]

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        return {
            **json_heading("payoffs", self),
            "has_groups": self.has_groups,
            "standings": [standing.to_dict() for standing in self.standings],
            "mean": self.mean.tolist(),
            "ci95": self.ci95.tolist() if np.isfinite(self.ci95).all() else None,
        }

    def __str__(self) -> str:
        rows = standing_rows(best_first(self.standings), "Mean over the seatings")
        seatings = reports.counted(self.mean[0].size, "seating")
        heading = caption(self, self.has_groups, f"for each of {seatings}")
        return f"{heading}\n\n{reports.table(rows, '><>>')}"

    def _rows(self) -> list[dict[str, Any]]:
        labels = [standing.label for standing in self.standings]
        places = len(self.mean)
        rows = []
        for seating in product(range(len(labels)), repeat=places):
            agents = {ORDINALS[place]: labels[agent] for place, agent in enumerate(seating)}
            for place in range(places):
                cell = (place, *seating)
                figures = {"mean": self.mean[cell], "ci95": self.ci95[cell]}
                rows.append({**agents, "place": ORDINALS[place], **figures})
        return rows

    def __repr__(self) -> str:
        agents = ", ".join(standing.label for standing in self.standings)
        return f"<Payoffs of {agents}: {self.mean.shape}>"


def payoffs(
    agents: Iterable[Any] | Mapping[str, Any],
    deals: int = 1000,
    seed: Seed = 0,
    *,
    rules: RulesLike = None,
    control_variate: bool = True,
    stream: str = EVALUATION,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
) -> Payoffs:
    """Score each place in the playing order, for every seating of the agents, on the same deals.

    Args:
        agents: A list of what `evaluate` scores, or a dict from the names to show.
        deals: How many. Each is played once for each seating.
        seed: Which deals. None draws a seed, and reports it.
        rules: The house rules: a `Rules`, a dict, or text like "players=3". By default, those that
            the agents learned under, or else the standard ones.
        control_variate: Subtract the luck of the stock, for a narrower interval.
        stream: Each name has its own deals for a seed. Tune on one and report another.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> payoffs(["greedy", "counter", "random"], deals=10)
    <Payoffs of greedy, counter, random: (4, 3, 3, 3, 3)>
    """
    schedule = Schedule("seating", deals, workers, ray, progress)
    # The seatings already put every agent in every place, so each plays a deal only once.
    deal_source = replace(Deals.of(seed, stream), rotates=False)
    control_variate = flag("control_variate", control_variate)
    entrants = entrants_of(agents)
    if not entrants:
        raise ValueError("agents is empty; give at least one")
    admission = Admission.of(rules, schedule.deals, [entrant.side for entrant in entrants])
    rules = admission.rules
    refuse_too_many(tables=len(entrants) ** rules.players)
    rows = named_rows(admission, entrants)
    sides = [admission.scored(row) for row in rows.values()]

    # A seating has the number of the agent in each place.
    seatings = list(product(range(len(sides)), repeat=rules.players))
    matches = []
    for seating in seatings:
        table = tuple(sides[agent] for agent in seating)
        matches.append(Match(table, rules, deal_source, control_variate, scores_all=True))
    pairings = pairings_for(matches, schedule.deals)
    ranker = Ranker(pairings, _rating_weights(seatings, len(sides)))
    schedule.run(pairings, ranker.add)

    mean, ci95 = _cells(pairings, rules.players, len(sides))
    cheats = [any(pairing.cheats(*side.members) for pairing in pairings) for side in sides]
    return Payoffs(
        mean=mean,
        ci95=ci95,
        standings=ranker.standings(list(rows), cheats),
        rules=rules,
        seed=deal_source.seed,
        stream=deal_source.stream,
        deals=schedule.deals,
        has_groups=any(match.groups for match in matches),
    )


def _rating_weights(seatings: list[tuple[int, ...]], agents: int) -> NDArray[np.float64]:
    """By seating, place and agent: weights that rate an agent by its mean wherever it sits."""
    is_seated = np.eye(agents)[np.array(seatings)]
    appearances = is_seated.sum(axis=(0, 1))
    return is_seated / appearances


def _cells(
    pairings: list[Pairing], places: int, agents: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The `mean` and the `ci95` of `Payoffs`, from a finished pairing for each seating."""
    column = score_column(pairings)
    mean = np.empty((places, len(pairings)))
    ci95 = np.empty((places, len(pairings)))
    for seating, pairing in enumerate(pairings):
        for place in range(places):
            cell = pairing.moments.estimate((place, column), score_width, pairing.by_run.values())
            mean[place, seating] = cell.mean
            ci95[place, seating] = cell.ci95
    axis_for_each_place = (agents,) * places
    shape = (places, *axis_for_each_place)
    return mean.reshape(shape), ci95.reshape(shape)
