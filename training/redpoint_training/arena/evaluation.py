"""An agent's strength against a line-up."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from redpoint_env import AgentLike, Rules
from redpoint_env.envs.starts import Position, checked_starts
from redpoint_env.game.rules import RulesLike
from redpoint_env.records.reader import spare_records
from redpoint_env.seats.labels import label, mix_name
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.seats.players import Player
from redpoint_env.util.checks import flag
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.arena import kernels as kernel
from redpoint_training.arena.deals import EVALUATION, Deals, deals_text, stream_text
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.admission import Admission, side_name
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.matches.pairing import Pairing, pairings_for, score_column
from redpoint_training.arena.matches.schedule import Schedule
from redpoint_training.results import reports
from redpoint_training.results.statistics import (
    Estimate,
    Width,
    estimate_of,
    fixed_width,
    score_width,
)

ORDINALS = ("1st", "2nd", "3rd", "4th")
FIGURES = (
    "mean",
    "ci95",
    "raw_mean",
    "raw_ci95",
    "win_rate",
    "double_red_five_rate",
    "no_points_rate",
)


@dataclass(frozen=True, repr=False)
class Evaluation(reports.Result):
    """What `evaluate` returns, in points a game. Print it for a report.

    Attributes:
        agent: The scored agent's name.
        vs: The name in each other seat, in playing order; for a mix, of each line-up in turn.
        shares: The share of deals that each line-up is drawn for.
        cheating: The names of those who see hidden cards.
        rules: The house rules.
        seed: Which deals were played.
        stream: The stream that they came from.
        deals: How many.
        mean: The agent's strength, net of the control variate.
        ci95: The half-width of its 95% interval.
        raw_mean: The mean of the true scores.
        raw_ci95: The half-width of that interval.
        control_variate: Whether `mean` is net of one.
        win_rate: The share of games with the top score. Ties are split.
        double_red_five_rate: The share of games with that bonus.
        no_points_rate: The share of games with that bonus.
        by_order: An `Estimate` for playing first, second and so on.
        seconds_per_decision: The agent's time for a move; NaN where every seat is scored.
        scores: If kept, each game's score, by deal and seat.
        orders: If kept, the agent's order of play in each game.
        adjusted: If kept, each deal's mean, net of the control variate.
        starts: How many chosen positions the deals took in turn; 0 for fresh deals.
        seats: If kept, the agent's seat in each game.
        mix: If the scored agent is a mix, each member's name and share of the deals.
        runs: With a group at the table, an `Evaluation` for each run. These hold the kept arrays.

    >>> evaluate("counter", deals=10).scores.shape
    (10, 4)
    """

    agent: str
    vs: tuple[str, ...]
    cheating: tuple[str, ...]
    rules: Rules
    seed: int
    stream: str
    deals: int
    mean: float
    ci95: float
    raw_mean: float
    raw_ci95: float
    control_variate: bool
    win_rate: float
    double_red_five_rate: float
    no_points_rate: float
    by_order: tuple[Estimate, ...]
    seconds_per_decision: float = field(compare=False)
    scores: np.ndarray | None = field(default=None, compare=False)
    orders: np.ndarray | None = field(default=None, compare=False)
    adjusted: np.ndarray | None = field(default=None, compare=False)
    shares: tuple[float, ...] = (1.0,)
    starts: int = 0
    seats: np.ndarray | None = field(default=None, compare=False)
    mix: tuple[tuple[str, float], ...] = ()
    runs: tuple["Evaluation", ...] = ()

    @property
    def games(self) -> int:
        """How many were played: each deal from every seat, or from its mover's alone."""
        seatings = 1 if self.starts else self.rules.players
        return sum(run.games for run in self.runs) or self.deals * seatings

    @property
    def setting(self) -> str:
        """Who played, and on which deals, as the report begins."""
        where = reports.counted(self.starts, "chosen position") if self.starts else "every seat"
        played = f"{deals_text(self, f'from {where}')}, {self.rules} rules"
        return f"{agent_label(self)} against {opponents_label(self)}\n{played}"

    def to_dict(self) -> dict[str, Any]:
        """Everything but the kept arrays, ready for `json.dumps`."""
        figures = {name: getattr(self, name) for name in (*FIGURES, "seconds_per_decision")}
        return {
            **reports.heading(
                "evaluation", rules=self.rules, seed=self.seed, stream=self.stream, deals=self.deals
            ),
            "agent": self.agent,
            "mix": [list(member) for member in self.mix],
            "vs": list(self.vs),
            "shares": list(self.shares),
            "cheating": list(self.cheating),
            "starts": self.starts,
            "games": self.games,
            "control_variate": self.control_variate,
            **{name: value if math.isfinite(value) else None for name, value in figures.items()},
            "by_order": [estimate.to_dict() for estimate in self.by_order],
            "runs": [run.to_dict() for run in self.runs],
        }

    def save_scores(self, path: StrPath) -> None:
        """Write each game's score as CSV, with its deal's number and the agent's seat and order."""
        if self.scores is None or self.orders is None or self.seats is None:
            advice = "each of its runs has its own" if self.runs else "give keep_scores=True"
            raise ValueError(f"this result holds no scores; {advice}")
        spare_records(path)
        deal, seat = np.indices(self.scores.shape)[0].ravel(), self.seats.ravel()
        columns = {"order": self.orders.ravel(), "score": self.scores.ravel()}
        save_table({"deal": deal, "seat": seat, **columns}, path)

    def __str__(self) -> str:
        sample = {0: "deals", 1: "plays of this position"}.get(self.starts, "positions")
        over = f" over runs and {sample}" if self.runs else f" over {sample}" * bool(self.starts)
        rows = [("Strength", str(estimate_of(self)), f"points a game, 95% interval{over}")]
        for run in self.runs:
            who = agent_label(run) if run.agent != self.agent else f"against {opponents_label(run)}"
            rows.append(("  one run", str(estimate_of(run)), who))
        if self.control_variate:
            raw = Estimate(self.raw_mean, self.raw_ci95)
            rows.append(("Raw mean", str(raw), "without the control variate"))
        rows += [(f"Playing {ORDINALS[n]}", str(e), "") for n, e in enumerate(self.by_order)]
        even = f"an even share is {1 / self.rules.players:.0%}"
        rows += [
            ("Wins", f"{self.win_rate:.1%}", even),
            ("Double red five", f"{self.double_red_five_rate:.1%}", ""),
            ("No-points bonus", f"{self.no_points_rate:.1%}", ""),
            ("Time a decision", reports.duration(self.seconds_per_decision), ""),
        ]
        return f"{self.setting}\n\n{reports.table(rows, '<><')}"

    def _rows(self) -> list[dict[str, Any]]:
        figures = {name: getattr(self, name) for name in ("deals", *FIGURES)}
        return [{"agent": agent_label(self), "vs": opponents_label(self), **figures}]

    def __repr__(self) -> str:
        result = (
            f"{estimate_of(self)} over {reports.counted(self.deals, 'deal')}{stream_text(self)}"
        )
        return f"<Evaluation of {agent_label(self)} against {opponents_label(self)}: {result}>"


def agent_label(result: Evaluation) -> str:
    return label(result.agent, result.agent in result.cheating)


def opponents_label(result: Evaluation) -> str:
    names, seats, tables = iter(result.vs), result.rules.players - 1, []
    for _ in result.shares:
        labels = [label(name, name in result.cheating) for name in islice(names, seats)]
        is_uniform = seats > 1 and len(set(labels)) == 1
        tables.append(f"{seats} × {labels[0]}" if is_uniform else ", ".join(labels))
    return mix_name(tables, result.shares, not set(result.vs).isdisjoint(result.cheating))


def evaluation_of(pairing: Pairing, place: int = 0, width: Width = score_width) -> Evaluation:
    """The result of one place at a pairing's table."""
    match, moments, starts = pairing.match, pairing.moments, pairing.match.deals.starts
    side, *others = match.sides[place:] + match.sides[:place]
    if match.scores_all:
        vs, shares = [side_name(other) for other in others], [1.0]
    else:
        vs, shares = [m.name for table in others[0].tables for m in table], _shares(others[0])
    cheats = [each.name for each in match.members if pairing.cheats(each)]
    cheats += [
        side_name(s)
        for s in (side, *others * match.scores_all)
        if any(map(pairing.cheats, s.members))
    ]
    if width is score_width and match.deals.rotates and len(set(match.members)) == 1:
        width = fixed_width  # Against itself, no deal can hold a surprise.

    def estimate(column: int) -> Estimate:
        return moments.estimate((place, column), width, pairing.by_run.values())

    orders = range(kernel.BY_ORDER, kernel.BY_ORDER + match.rules.players) if starts is None else ()
    mix = zip((member.name for (member,) in side.tables), _shares(side), strict=True)
    return Evaluation(
        side_name(side),
        tuple(vs),
        tuple(dict.fromkeys(cheats)),
        match.rules,
        match.deals.seed,
        match.deals.stream,
        moments.count,
        *estimate(score_column([pairing])),
        *estimate(kernel.RAW),
        control_variate=any(m.reshuffles for m in pairing.matches) and not pairing.suspects,
        win_rate=float(moments.means[place, kernel.WIN]),
        double_red_five_rate=float(moments.means[place, kernel.DOUBLE_RED_FIVE]),
        no_points_rate=float(moments.means[place, kernel.NO_POINTS]),
        by_order=tuple(map(estimate, orders)),
        seconds_per_decision=pairing.seconds / pairing.decisions if pairing.decisions else math.nan,
        shares=tuple(shares),
        starts=0 if starts is None else min(len(starts), moments.count),
        mix=tuple(mix) if len(side.weights) > 1 else (),
        runs=tuple(evaluation_of(run, place, width) for run in pairing.runs),
        **pairing.kept(place),
    )


def _shares(side: Any) -> list[float]:
    return np.diff(side.shares, prepend=0).tolist()


def evaluate(
    agent: AgentLike | Player | Group | Mapping[Any, float],
    vs: OpponentsLike | Group = "greedy",
    deals: int = 1000,
    seed: Seed = 0,
    *,
    rules: RulesLike = None,
    control_variate: bool = True,
    keep_scores: bool = True,
    record: StrPath | None = None,
    stream: str = EVALUATION,
    starts: Iterable[Position] | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Score an agent against opponents, playing each deal once from every seat.

    Args:
        agent: An agent, its class, its name, or the path of a stored one; a `Group` of runs; or a
            dict of weights from which one is drawn for each deal.
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: How many.
        seed: Which deals. None draws a seed, and reports it.
        record: A file to add the games to, unless it has them already.
        rules: The house rules: a `Rules`, a dict, or text like "players=3". By default, those that
            the agents learned under, or else the standard ones.
        control_variate: Subtract the luck of the stock, for a narrower interval.
        keep_scores: Keep each game's score in the result.
        stream: Each name has its own deals for a seed. Tune on one and report another.
        starts: Positions that the deals take in turn, with the agent in the mover's seat alone.
            A `Game` is played as it is, and a `View` or its text gets hidden cards afresh.
            Several count as a sample: playing each more often does not make it a larger one.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> evaluate("counter", vs="greedy", deals=1000)
    <Evaluation of counter against 3 × greedy: +2... ± 0... over 1,000 deals>
    """
    schedule = Schedule("scoring", deals, workers, ray, progress)
    source, adjusts = Deals.of(seed, stream), flag("control_variate", control_variate)
    admission = Admission.of(rules, schedule.deals, agent, vs)
    rules = admission.rules
    if starts is not None:
        source = replace(source, starts=checked_starts(starts, rules), rotates=False)
    sides = admission.scored(agent), admission.opponents(vs)
    match = Match(sides, rules, source, adjusts, record is not None)
    pairings = pairings_for([match], schedule.deals, keep_scores)
    schedule.run(pairings, record=record)
    return evaluation_of(pairings[0])
