"""An agent's strength against a line-up."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from redpoint_env import AgentLike, Rules
from redpoint_env.envs.starts import Position, checked_starts
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.records.reader import spare_records
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.arena import kernels as kernel
from redpoint_training.arena.deals import EVALUATION, MOST_DEALS, Deals, seed_text, stream_text
from redpoint_training.arena.entrants import Entrant, label
from redpoint_training.arena.match import Block, Match
from redpoint_training.arena.recording import recorder
from redpoint_training.arena.schedule import Schedule
from redpoint_training.arena.screening import screened, warn_of_memory
from redpoint_training.results import reports
from redpoint_training.results.statistics import Estimate, Moments, Width, estimate_of, fixed_width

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
_DEALS_TO_JUDGE_LUCK, _TOO_LUCKY = 100, 2.6  # In half-widths: five standard errors.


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
        seconds_per_decision: The agent's time for a move.
        scores: If kept, each game's score, by deal and seat.
        orders: If kept, the agent's order of play in each game.
        adjusted: If kept, each deal's mean, net of the control variate.
        starts: How many chosen positions the deals took in turn; 0 for fresh deals.
        seats: If kept, the agent's seat in each game.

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

    @property
    def games(self) -> int:
        """How many were played: each deal from every seat, or from its mover's alone."""
        return self.deals * (1 if self.starts else self.rules.players)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the kept arrays, ready for `json.dumps`."""
        raw = Estimate(self.raw_mean, self.raw_ci95).to_dict()
        return {
            **reports.heading(
                "evaluation", rules=self.rules, seed=self.seed, stream=self.stream, deals=self.deals
            ),
            "agent": self.agent,
            "vs": list(self.vs),
            "shares": list(self.shares),
            "cheating": list(self.cheating),
            "starts": self.starts,
            "games": self.games,
            **estimate_of(self).to_dict(),
            "raw_mean": raw["mean"],
            "raw_ci95": raw["ci95"],
            "control_variate": self.control_variate,
            "win_rate": self.win_rate,
            "double_red_five_rate": self.double_red_five_rate,
            "no_points_rate": self.no_points_rate,
            "by_order": [estimate.to_dict() for estimate in self.by_order],
            "seconds_per_decision": self.seconds_per_decision,
        }

    def save_scores(self, path: StrPath) -> None:
        """Write each game's score as CSV, with its deal's number and the agent's seat and order."""
        if self.scores is None or self.orders is None or self.seats is None:
            raise ValueError("the scores were not kept; evaluate with keep_scores=True")
        spare_records(path)
        deal, seat = np.indices(self.scores.shape)[0].ravel(), self.seats.ravel()
        columns = {"order": self.orders.ravel(), "score": self.scores.ravel()}
        save_table({"deal": deal, "seat": seat, **columns}, path)

    def __str__(self) -> str:
        rows = [("Strength", str(estimate_of(self)), "points a game, 95% interval")]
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
        return f"{self._caption()}\n\n{reports.table(rows, '<><')}"

    def _caption(self) -> str:
        where = reports.counted(self.starts, "chosen position") if self.starts else "every seat"
        return (
            f"{agent_label(self)} against {opponents_label(self)}\n"
            f"{reports.counted(self.deals, 'deal')} from {where}, {seed_text(self)}, "
            f"{self.rules} rules"
        )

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
    for share in result.shares:
        labels = [label(name, name in result.cheating) for name in islice(names, seats)]
        is_uniform = seats > 1 and len(set(labels)) == 1
        table = f"{seats} × {labels[0]}" if is_uniform else ", ".join(labels)
        tables.append(f"{table} ({share:.0%})" if len(result.shares) > 1 else table)
    return " or ".join(tables)


class Tally:
    """Adds up the blocks of one match."""

    def __init__(self, match: Match, keep_scores: bool = False) -> None:
        self._match, self.moments, self._luck = match, Moments(), Moments()
        self._seconds, self._decisions = 0.0, 0
        self._keeps = flag("keep_scores", keep_scores)
        # A bytearray grows in place, so the kept scores are never in memory twice.
        self._scores, self._orders, self._seats, self._adjusted = (bytearray() for _ in range(4))

    def add(self, block: Block) -> None:
        self.moments.add(block.outcomes)
        self._luck.add(block.outcomes[:, [kernel.RAW]] - block.outcomes[:, [kernel.ADJUSTED]])
        self._seconds += block.seconds
        self._decisions += block.decisions
        if self._keeps:
            outcomes, players = block.outcomes, self._match.rules.players
            seats = self._match.deals.seats(self._match.rules, block.first, len(outcomes))
            orders = (seats - outcomes[:, [kernel.LEADER]].astype(int)) % players
            self._scores += np.take_along_axis(outcomes, kernel.BY_ORDER + orders, 1).tobytes()
            self._orders += orders.astype(np.int8).tobytes()
            self._seats += seats.astype(np.int8).tobytes()
            self._adjusted += outcomes[:, kernel.ADJUSTED].tobytes()

    def _too_lucky(self) -> list[Entrant]:
        """The stock's luck has mean zero for all who cannot know its order."""
        luck, match = self._luck.estimate(0), self._match
        if self._luck.count < _DEALS_TO_JUDGE_LUCK or abs(luck.mean) <= _TOO_LUCKY * luck.ci95:
            return []
        side = [match.agent] if luck.mean > 0 else match.opponents.members
        suspects = [each for each in side if not each.is_compiled]
        for each in suspects:
            warn_of_memory(
                each.label, f"the stock favoured it beyond all chance, by {abs(luck.mean):.1f}"
            )
        return suspects

    def result(self, width: Width = fixed_width) -> Evaluation:
        match, moments, suspects = self._match, self.moments, self._too_lucky()
        raw = moments.estimate(kernel.RAW, width)
        adjusted = raw if suspects else moments.estimate(kernel.ADJUSTED, width)
        cheats = (each.name for each in match.entrants if each.cheats or each in suspects)
        starts = 0 if match.deals.starts is None else min(len(match.deals.starts), moments.count)
        orders = () if starts else range(kernel.BY_ORDER, kernel.BY_ORDER + match.rules.players)
        return Evaluation(
            agent=match.agent.name,
            vs=tuple(each.name for table in match.opponents.tables for each in table),
            shares=tuple(np.diff(match.opponents.shares, prepend=0).tolist()),
            cheating=tuple(dict.fromkeys(cheats)),
            rules=match.rules,
            seed=match.deals.seed,
            stream=match.deals.stream,
            deals=moments.count,
            mean=adjusted.mean,
            ci95=adjusted.ci95,
            raw_mean=raw.mean,
            raw_ci95=raw.ci95,
            control_variate=match.reshuffles > 0 and not suspects,
            win_rate=float(moments.means[kernel.WIN]),
            double_red_five_rate=float(moments.means[kernel.DOUBLE_RED_FIVE]),
            no_points_rate=float(moments.means[kernel.NO_POINTS]),
            by_order=tuple(moments.estimate(column, width) for column in orders),
            seconds_per_decision=self._seconds / max(self._decisions, 1),
            starts=starts,
            **self._arrays(),
        )

    def _arrays(self) -> dict[str, np.ndarray]:
        if not self._keeps:
            return {}
        return {
            "scores": np.frombuffer(self._scores).reshape(self.moments.count, -1),
            "orders": np.frombuffer(self._orders, np.int8).reshape(self.moments.count, -1),
            "seats": np.frombuffer(self._seats, np.int8).reshape(self.moments.count, -1),
            "adjusted": np.frombuffer(self._adjusted),
        }


def evaluate(
    agent: AgentLike,
    vs: OpponentsLike = "greedy",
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
        agent: An agent, its class, its name, or the path of a stored one.
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: How many.
        seed: Which deals. None draws a seed, and reports it.
        record: A file to add the games to.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        control_variate: Subtract the luck of the stock, for a narrower interval.
        keep_scores: Keep each game's score in the result.
        stream: Each name has its own deals for a seed. Tune on one and report another.
        starts: Positions that the deals take in turn, with the agent in the mover's seat alone.
            A `Game` is played as it is, and a `View` or its text gets hidden cards afresh.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> evaluate("counter", vs="greedy", deals=1000)
    <Evaluation of counter against 3 × greedy: +2... ± 0... over 1,000 deals>
    """
    rules, schedule = as_rules(rules), Schedule("scoring", workers, ray, progress)
    deals, source = whole_number("deals", deals, 1, MOST_DEALS), Deals.of(seed, stream)
    adjusts = flag("control_variate", control_variate)
    if starts is not None:
        source = replace(source, starts=checked_starts(starts, rules))
    admit = partial(screened, rules=rules, deals=deals)
    match = Match(
        admit(agent), Lineup(vs, rules, admit), rules, source, adjusts, record is not None
    )
    tally = Tally(match, keep_scores)
    with recorder(record) as write, schedule.rounds([match], deals) as rounds:
        for (block,) in rounds:
            tally.add(block)
            write(match, block)
    return tally.result()
