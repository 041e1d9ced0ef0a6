"""The payoffs of the game whose strategies are agents: every way of seating some."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from redpoint_env import Rules
from redpoint_env.game.rules import RulesLike
from redpoint_env.util.checks import flag
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.deals import EVALUATION, Deals, caption
from redpoint_training.arena.evaluation import ORDINALS
from redpoint_training.arena.matches.admission import Admission
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.matches.naming import listing_of, named_rows
from redpoint_training.arena.matches.pairing import pairings_for, refuse_too_many, score_column
from redpoint_training.arena.matches.schedule import Schedule
from redpoint_training.arena.ranking import Ranker, Standing, best_first, standing_rows
from redpoint_training.results import reports
from redpoint_training.results.statistics import score_width


@dataclass(frozen=True, repr=False)
class Payoffs(reports.Result):
    """What `payoffs` returns. It stands for its `mean`, as OpenSpiel's alpha-rank takes it.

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

    mean: np.ndarray = field(compare=False)
    ci95: np.ndarray = field(compare=False)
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

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.mean, dtype)

    def __len__(self) -> int:
        return len(self.mean)

    def __getitem__(self, index: Any) -> Any:
        return self.mean[index]

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        origin = {
            key: getattr(self, key) for key in ("rules", "seed", "stream", "deals", "has_groups")
        }
        return reports.heading("payoffs", **origin) | {
            "standings": [standing.to_dict() for standing in self.standings],
            "mean": self.mean.tolist(),
            "ci95": self.ci95.tolist() if np.isfinite(self.ci95).all() else None,
        }

    def __str__(self) -> str:
        rows = standing_rows(best_first(self.standings), "Mean over the seatings")
        how = f"for each of {reports.counted(self.mean[0].size, 'seating')}"
        return f"{caption(self, self.has_groups, how)}\n\n{reports.table(rows, '><>>')}"

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for *seating, place in np.ndindex(*self.mean.shape[1:], len(self)):
            table = {ORDINALS[n]: self.standings[agent].label for n, agent in enumerate(seating)}
            cell = {"mean": self.mean[place, *seating], "ci95": self.ci95[place, *seating]}
            rows.append(table | {"place": ORDINALS[place]} | cell)
        return rows

    def __repr__(self) -> str:
        return f"<Payoffs of {', '.join(s.label for s in self.standings)}: {self.mean.shape}>"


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
    source = replace(Deals.of(seed, stream), rotates=False)
    adjusts = flag("control_variate", control_variate)
    if not (listing := listing_of(agents)):
        raise ValueError("agents is empty; give at least one")
    admission = Admission.of(rules, schedule.deals, *(agent for _, agent in listing))
    rules = admission.rules
    size = len(listing)
    players = rules.players
    refuse_too_many(size**players)
    named = named_rows(admission, listing)
    sides = [admission.scored(agent) for agent in named.values()]
    tables = product(sides, repeat=players)
    matches = [Match(table, rules, source, adjusts, scores_all=True) for table in tables]
    pairings = pairings_for(matches, schedule.deals)
    is_seated = np.eye(size)[np.array(list(product(range(size), repeat=players)))]
    ranker = Ranker(pairings, is_seated / (players * size ** (players - 1)))
    schedule.run(pairings, ranker.add)
    column = score_column(pairings)
    cells = [
        [p.moments.estimate((place, column), score_width, p.by_run.values()) for p in pairings]
        for place in range(players)
    ]
    mean, ci95 = np.moveaxis(np.array(cells), -1, 0).reshape(2, players, *[size] * players)
    cheats = [any(p.cheats(m) for p in pairings for m in side.members) for side in sides]
    standings = ranker.standings(list(named), cheats)
    origin = rules, source.seed, source.stream, schedule.deals
    return Payoffs(mean, ci95, standings, *origin, any(match.groups for match in matches))
