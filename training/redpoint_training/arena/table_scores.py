"""`evaluate_table`: the score of every agent at one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from redpoint_env.game.rules import RulesLike
from redpoint_env.seats.lineup import is_agent_list
from redpoint_env.util.checks import flag, shown
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.captions import caption, json_heading
from redpoint_training.arena.deals import EVALUATION, Deals
from redpoint_training.arena.evaluation import FIGURES, Evaluation, agent_cheats, evaluation_of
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
        return {
            **json_heading("table", self.evaluations[0]),
            "standings": [standing.to_dict() for standing in self.standings],
            "evaluations": [evaluation.to_dict() for evaluation in self.evaluations],
        }

    def __str__(self) -> str:
        headings, *rows = standing_rows(self.standings, "Score")
        headings.append("Wins")
        for row, evaluation in zip(rows, self.evaluations, strict=True):
            row.append(f"{evaluation.win_rate:.1%}")
        table = reports.table([headings, *rows], "><>>>")
        first = self.evaluations[0]
        setting = caption(first, has_groups=bool(first.runs))
        return f"One table, in playing order\n{setting}\n\n{table}"

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for standing, evaluation in zip(self.standings, self.evaluations, strict=True):
            figures = {name: getattr(evaluation, name) for name in FIGURES}
            rows.append({"agent": standing.label, **figures})
        return rows

    def __repr__(self) -> str:
        scores = [f"{standing.label} {estimate_of(standing)}" for standing in self.standings]
        return f"<TableEvaluation: {', '.join(scores)}>"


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
    deal_source = Deals.of(seed, stream)
    control_variate = flag("control_variate", control_variate)
    # What is no list is refused below, once the rules say how many agents the message must ask for.
    listed_agents = agents if is_agent_list(agents) else ()
    admission = Admission.of(rules, schedule.deals, listed_agents)
    places = admission.rules.players
    if len(listed_agents) != places:
        raise ValueError(f"a table needs a list of {places} agents, not {shown(agents)}")
    match = Match(
        sides=tuple(admission.scored(agent) for agent in agents),
        rules=admission.rules,
        deals=deal_source,
        control_variate=control_variate,
        keep_games=record is not None,
        scores_all=True,
    )
    (pairing,) = pairings_for([match], schedule.deals, keep_scores)
    own_place = np.eye(places)  # Each agent is rated by the score of its own place.
    ranker = Ranker([pairing], np.array([own_place]))
    schedule.run([pairing], ranker.add, record)

    evaluations = tuple(evaluation_of(pairing, place) for place in range(places))
    names = [evaluation.agent for evaluation in evaluations]
    cheats = [agent_cheats(evaluation) for evaluation in evaluations]
    return TableEvaluation(evaluations, ranker.standings(names, cheats))
