"""The score of each agent at one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from redpoint_env.game.rules import RulesLike
from redpoint_env.seats.lineup import is_listed
from redpoint_env.util.checks import flag, shown
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.deals import EVALUATION, Deals, caption
from redpoint_training.arena.evaluation import FIGURES, Evaluation, evaluation_of
from redpoint_training.arena.matches.admission import Admission
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.matches.pairing import pairings_for
from redpoint_training.arena.matches.schedule import Schedule
from redpoint_training.arena.ranking import Ranker, Standing, standing_rows
from redpoint_training.results import reports
from redpoint_training.results.statistics import estimate_of


@dataclass(frozen=True, repr=False)
class TableEvaluation(reports.Result):
    """What `evaluate_table` returns. Print it for a report.

    Attributes:
        evaluations: An `Evaluation` for each agent, in playing order. Their means sum to zero.
        standings: A `Standing` for each, in the same order.

    >>> evaluate_table(["greedy", "random"], deals=100, rules="players=2").standings[1].rank
    2
    """

    evaluations: tuple[Evaluation, ...]
    standings: tuple[Standing, ...]

    def to_dict(self) -> dict[str, Any]:
        """Everything but the kept arrays, ready for `json.dumps`."""
        origin = {k: getattr(self.evaluations[0], k) for k in ("rules", "seed", "stream", "deals")}
        return reports.heading("table", **origin) | {
            "standings": [standing.to_dict() for standing in self.standings],
            "evaluations": [evaluation.to_dict() for evaluation in self.evaluations],
        }

    def __str__(self) -> str:
        first, wins = (
            self.evaluations[0],
            ["Wins", *(f"{e.win_rate:.1%}" for e in self.evaluations)],
        )
        rows = [(*r, w) for r, w in zip(standing_rows(self.standings, "Score"), wins, strict=True)]
        played = caption(first, bool(first.runs))
        return f"One table, in playing order\n{played}\n\n{reports.table(rows, '><>>>')}"

    def _rows(self) -> list[dict[str, Any]]:
        pairs = zip(self.standings, self.evaluations, strict=True)
        return [{"agent": s.label} | {name: getattr(e, name) for name in FIGURES} for s, e in pairs]

    def __repr__(self) -> str:
        scores = ", ".join(f"{each.label} {estimate_of(each)}" for each in self.standings)
        return f"<TableEvaluation: {scores}>"


def evaluate_table(
    agents: Sequence[Any],
    deals: int = 1000,
    seed: Seed = 0,
    *,
    rules: RulesLike = None,
    control_variate: bool = True,
    keep_scores: bool = True,
    record: StrPath | None = None,
    stream: str = EVALUATION,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
) -> TableEvaluation:
    """Score every agent at one table. They keep their order, and play each deal from every seat.

    Args:
        agents: One for each seat, in playing order. Each may be whatever `evaluate` scores.
        deals: How many.
        seed: Which deals. None draws a seed, and reports it.
        rules: The house rules: a `Rules`, a dict, or text like "players=3". By default, those that
            the agents learned under, or else the standard ones.
        control_variate: Subtract the luck of the stock, for a narrower interval.
        keep_scores: Keep each game's score in the result.
        record: A file to add the games to, unless it has them already.
        stream: Each name has its own deals for a seed. Tune on one and report another.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> table = evaluate_table(["counter", "greedy", "random", "greedy"], deals=200)
    >>> abs(sum(each.mean for each in table.evaluations)) < 1e-9
    True
    """
    schedule = Schedule("scoring", deals, workers, ray, progress)
    source, adjusts = Deals.of(seed, stream), flag("control_variate", control_variate)
    admission = Admission.of(rules, schedule.deals, *agents if is_listed(agents) else ())
    rules = admission.rules
    if not is_listed(agents) or len(agents) != rules.players:
        raise ValueError(f"a table needs a list of {rules.players} agents, not {shown(agents)}")
    sides = tuple(map(admission.scored, agents))
    match = Match(sides, rules, source, adjusts, record is not None, scores_all=True)
    pairings = pairings_for([match], schedule.deals, keep_scores)
    ranker = Ranker(pairings, np.eye(rules.players)[None])
    schedule.run(pairings, ranker.add, record)
    results = tuple(evaluation_of(pairings[0], place) for place in range(rules.players))
    names, cheats = [e.agent for e in results], [e.agent in e.cheating for e in results]
    return TableEvaluation(results, ranker.standings(names, cheats))
