"""`evaluate`: an agent's strength against some opponents, and the `Evaluation` that reports it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redpoint_env import AgentLike, Rules
from redpoint_env.envs.starts import Position, checked_starts
from redpoint_env.game.rules import RulesLike
from redpoint_env.records.reader import refuse_to_overwrite_records
from redpoint_env.seats.labels import label, mix_name
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.seats.players import Player
from redpoint_env.util.checks import flag
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.arena import kernels
from redpoint_training.arena.captions import ORDINALS, deals_text, json_heading, stream_text
from redpoint_training.arena.deals import EVALUATION, Deals
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.admission import Admission
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.matches.pairing import Pairing, pairings_for, score_column
from redpoint_training.arena.matches.schedule import Schedule
from redpoint_training.arena.matches.sides import Side, side_name
from redpoint_training.results import reports
from redpoint_training.results.statistics import (
    Estimate,
    Width,
    estimate_of,
    fixed_width,
    score_width,
)

# The numbers of an `Evaluation` that its tables and its JSON hold.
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
    scores: NDArray[np.float64] | None = field(default=None, compare=False)
    orders: NDArray[np.int8] | None = field(default=None, compare=False)
    adjusted: NDArray[np.float64] | None = field(default=None, compare=False)
    shares: tuple[float, ...] = (1.0,)
    starts: int = 0
    seats: NDArray[np.int8] | None = field(default=None, compare=False)
    mix: tuple[tuple[str, float], ...] = ()
    runs: tuple["Evaluation", ...] = ()

    @property
    def games(self) -> int:
        """How many were played: each deal from every seat, or from its mover's alone."""
        if self.runs:
            return sum(run.games for run in self.runs)
        seatings = 1 if self.starts else self.rules.players
        return self.deals * seatings

    @property
    def setting(self) -> str:
        """Who played, and on which deals, as the report begins."""
        where = reports.counted(self.starts, "chosen position") if self.starts else "every seat"
        deals = deals_text(self, f"from {where}")
        return f"{agent_label(self)} against {opponents_label(self)}\n{deals}, {self.rules} rules"

    def to_dict(self) -> dict[str, Any]:
        """Everything but the kept arrays, ready for `json.dumps`."""
        figures = {}
        for name in (*FIGURES, "seconds_per_decision"):
            value = getattr(self, name)
            figures[name] = value if math.isfinite(value) else None
        return {
            **json_heading("evaluation", self),
            "agent": self.agent,
            "mix": [list(member) for member in self.mix],
            "vs": list(self.vs),
            "shares": list(self.shares),
            "cheating": list(self.cheating),
            "starts": self.starts,
            "games": self.games,
            "control_variate": self.control_variate,
            **figures,
            "by_order": [estimate.to_dict() for estimate in self.by_order],
            "runs": [run.to_dict() for run in self.runs],
        }

    def save_scores(self, path: StrPath) -> None:
        """Write each game's score as CSV, with its deal's number and the agent's seat and order."""
        if self.scores is None or self.orders is None or self.seats is None:
            advice = "each of its runs has its own" if self.runs else "give keep_scores=True"
            raise ValueError(f"this result holds no scores; {advice}")
        refuse_to_overwrite_records(path)
        deals, seatings = self.scores.shape
        columns = {
            "deal": np.arange(deals).repeat(seatings),
            "seat": self.seats.ravel(),
            "order": self.orders.ravel(),
            "score": self.scores.ravel(),
        }
        save_table(columns, path)

    def __str__(self) -> str:
        rows = [("Strength", str(estimate_of(self)), f"points a game, {self._interval_text()}")]
        for run in self.runs:
            is_scored_run = run.agent != self.agent  # If not, the group is among the opponents.
            who = agent_label(run) if is_scored_run else f"against {opponents_label(run)}"
            rows.append(("  one run", str(estimate_of(run)), who))
        if self.control_variate:
            raw = Estimate(self.raw_mean, self.raw_ci95)
            rows.append(("Raw mean", str(raw), "without the control variate"))
        for order, estimate in enumerate(self.by_order):
            rows.append((f"Playing {ORDINALS[order]}", str(estimate), ""))
        rows += [
            ("Wins", f"{self.win_rate:.1%}", f"an even share is {1 / self.rules.players:.0%}"),
            ("Double red five", f"{self.double_red_five_rate:.1%}", ""),
            ("No-points bonus", f"{self.no_points_rate:.1%}", ""),
            ("Time a decision", reports.duration(self.seconds_per_decision), ""),
        ]
        return f"{self.setting}\n\n{reports.table(rows, '<><')}"

    def _interval_text(self) -> str:
        """What the interval is taken over, unless that is only the deals."""
        if self.starts == 0:
            sample = "deals"
        elif self.starts == 1:
            sample = "plays of this position"
        else:
            sample = "positions"
        if self.runs:
            return f"95% interval over runs and {sample}"
        if self.starts:
            return f"95% interval over {sample}"
        return "95% interval"

    def _rows(self) -> list[dict[str, Any]]:
        figures = {name: getattr(self, name) for name in ("deals", *FIGURES)}
        return [{"agent": agent_label(self), "vs": opponents_label(self), **figures}]

    def __repr__(self) -> str:
        who = f"{agent_label(self)} against {opponents_label(self)}"
        deals = reports.counted(self.deals, "deal") + stream_text(self.stream)
        return f"<Evaluation of {who}: {estimate_of(self)} over {deals}>"


def agent_cheats(result: Evaluation) -> bool:
    return result.agent in result.cheating


def opponents_cheat(result: Evaluation) -> bool:
    """Whether any of them does."""
    return any(name in result.cheating for name in result.vs)


def agent_label(result: Evaluation) -> str:
    """The scored agent as a report names it, with a mark if it cheats."""
    return label(result.agent, agent_cheats(result))


def opponents_label(result: Evaluation) -> str:
    """The opponents as a report names them: "3 × greedy", a line-up, or a mix of those."""
    seats = result.rules.players - 1
    labels = [label(name, name in result.cheating) for name in result.vs]
    lineups = []
    for start in range(0, len(labels), seats):
        lineup = labels[start : start + seats]
        are_copies = seats > 1 and len(set(lineup)) == 1
        lineups.append(f"{seats} × {lineup[0]}" if are_copies else ", ".join(lineup))
    return mix_name(lineups, result.shares, opponents_cheat(result))


def evaluation_of(pairing: Pairing, place: int = 0, width: Width = score_width) -> Evaluation:
    """The result of one place at the table of a finished pairing. `width` gives its intervals."""
    match = pairing.match
    moments = pairing.moments
    starts = match.deals.starts
    scored, *others = match.sides[place:] + match.sides[:place]

    if match.scores_all:
        vs = tuple(side_name(side) for side in others)
        shares: tuple[float, ...] = (1.0,)
        cheating = _cheating_names(pairing, [scored, *others])
    else:
        (opponents,) = others
        vs = tuple(member.name for lineup in opponents.tables for member in lineup)
        shares = _shares(opponents)
        cheating = _cheating_names(pairing, [scored])

    plays_itself = match.deals.rotates and len(set(match.members)) == 1
    if plays_itself and width is score_width:
        width = fixed_width  # Its floor is for rare deals that break a tie, and here none can.

    def estimate(column: int) -> Estimate:
        return moments.estimate((place, column), width, pairing.by_run.values())

    score = estimate(score_column([pairing]))
    raw_score = estimate(kernels.RAW)
    orders = range(match.rules.players) if starts is None else ()
    was_reshuffled = any(played.reshuffles for played in pairing.matches)
    means = moments.means[place]
    kept = pairing.kept(place)
    return Evaluation(
        agent=side_name(scored),
        vs=vs,
        cheating=cheating,
        rules=match.rules,
        seed=match.deals.seed,
        stream=match.deals.stream,
        deals=moments.count,
        mean=score.mean,
        ci95=score.ci95,
        raw_mean=raw_score.mean,
        raw_ci95=raw_score.ci95,
        control_variate=was_reshuffled and not pairing.suspects,
        win_rate=float(means[kernels.WIN]),
        double_red_five_rate=float(means[kernels.DOUBLE_RED_FIVE]),
        no_points_rate=float(means[kernels.NO_POINTS]),
        by_order=tuple(estimate(kernels.BY_ORDER + order) for order in orders),
        seconds_per_decision=pairing.seconds / pairing.decisions if pairing.decisions else math.nan,
        scores=kept.scores,
        orders=kept.orders,
        adjusted=kept.adjusted,
        shares=shares,
        starts=0 if starts is None else min(len(starts), moments.count),
        seats=kept.seats,
        mix=_mix_of(scored),
        runs=tuple(evaluation_of(run, place, width) for run in pairing.runs),
    )


def _cheating_names(pairing: Pairing, named_sides: list[Side]) -> tuple[str, ...]:
    """The names of the members that cheat, and of those of these sides that hold one."""
    names = [member.name for member in pairing.match.members if pairing.cheats(member)]
    names += [side_name(side) for side in named_sides if pairing.cheats(*side.members)]
    return tuple(dict.fromkeys(names))


def _shares(side: Side) -> tuple[float, ...]:
    """The share of the deals that each line-up of a side is drawn for."""
    cumulative_shares = side.shares
    return tuple(np.diff(cumulative_shares, prepend=0).tolist())


def _mix_of(scored: Side) -> tuple[tuple[str, float], ...]:
    """The name and the share of each member of a scored side; or nothing, if it is no mix."""
    if len(scored.weights) == 1:
        return ()
    names = [member.name for (member,) in scored.tables]
    return tuple(zip(names, _shares(scored), strict=True))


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
    deal_source = Deals.of(seed, stream)
    control_variate = flag("control_variate", control_variate)
    admission = Admission.of(rules, schedule.deals, [agent, vs])
    if starts is not None:
        positions = checked_starts(starts, admission.rules)
        deal_source = replace(deal_source, starts=positions, rotates=False)
    match = Match(
        sides=(admission.scored(agent), admission.opponents(vs)),
        rules=admission.rules,
        deals=deal_source,
        control_variate=control_variate,
        keep_games=record is not None,
    )
    (pairing,) = pairings_for([match], schedule.deals, keep_scores)
    schedule.run([pairing], record=record)
    return evaluation_of(pairing)
