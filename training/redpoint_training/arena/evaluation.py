"""An agent's strength against a line-up."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from redpoint_env import Rules
from redpoint_env.checks import flag, whole_number
from redpoint_env.files import StrPath, open_atomically
from redpoint_env.rules import RulesLike, as_rules
from redpoint_env.seeding import Seed
from redpoint_training.arena import reports
from redpoint_training.arena.deals import EVALUATION, MOST_DEALS, Deals
from redpoint_training.arena.entrants import enter, label, line_up
from redpoint_training.arena.match import Block, Match
from redpoint_training.arena.recording import recorder
from redpoint_training.arena.schedule import Schedule
from redpoint_training.arena.statistics import Estimate, Moments, Width, fixed_width
from redpoint_training.kernels import arena as kernel

ORDINALS = ("1st", "2nd", "3rd", "4th")


@dataclass(frozen=True, repr=False)
class Evaluation:
    """An agent's result, in settlement points per game.

    `mean` and `ci95` are net of the control variate, and all else is of the true scores. If
    kept, `scores[deal, seat]` is the agent's score from that seat, `orders[deal, seat]` its order
    of play there, and `adjusted[deal]` the deal's mean net of the control variate.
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

    @property
    def games(self) -> int:
        return self.deals * self.rules.players

    def to_dict(self) -> dict[str, Any]:
        """Everything but the kept arrays, ready for `json.dumps`."""
        raw = Estimate(self.raw_mean, self.raw_ci95).to_dict()
        return {
            **reports.heading("evaluation", self.rules, self.seed, self.stream, self.deals),
            "agent": self.agent,
            "vs": list(self.vs),
            "cheating": list(self.cheating),
            "games": self.games,
            **Estimate(self.mean, self.ci95).to_dict(),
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
        if self.scores is None or self.orders is None:
            raise ValueError("the scores were not kept; evaluate with keep_scores=True")
        with open_atomically(path) as file:
            file.write(b"deal,seat,order,score\n")
            for deal, (orders, scores) in enumerate(zip(self.orders, self.scores, strict=True)):
                games = enumerate(zip(orders.tolist(), scores.tolist(), strict=True))
                lines = (f"{deal},{seat},{order},{score}\n" for seat, (order, score) in games)
                file.write("".join(lines).encode())

    def __str__(self) -> str:
        rows = [("Strength", str(Estimate(self.mean, self.ci95)), "points a game, 95% interval")]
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
        played = f"{reports.counted(self.deals, 'deal')} from every seat"
        return (
            f"{agent_label(self)} against {opponents_label(self)}\n"
            f"{played}, seed {self.seed}, {self.rules} rules\n\n{reports.table(rows, '<><')}"
        )

    def __repr__(self) -> str:
        result = f"{Estimate(self.mean, self.ci95)} over {reports.counted(self.deals, 'deal')}"
        return f"<Evaluation of {agent_label(self)} against {opponents_label(self)}: {result}>"


def agent_label(result: Evaluation) -> str:
    return label(result.agent, result.agent in result.cheating)


def opponents_label(result: Evaluation) -> str:
    labels = [label(name, name in result.cheating) for name in result.vs]
    is_uniform = len(labels) > 1 and len(set(labels)) == 1
    return f"{len(labels)} × {labels[0]}" if is_uniform else ", ".join(labels)


class Tally:
    """Adds up the blocks of one match."""

    def __init__(self, match: Match, keep_scores: bool = False) -> None:
        self._match, self.moments = match, Moments()
        self._seconds, self._decisions = 0.0, 0
        self._keeps = flag("keep_scores", keep_scores)
        # A bytearray grows in place, so the kept scores are never in memory twice.
        self._scores, self._orders, self._adjusted = bytearray(), bytearray(), bytearray()

    def add(self, block: Block) -> None:
        self.moments.add(block.outcomes)
        self._seconds += block.seconds
        self._decisions += block.decisions
        if self._keeps:
            outcomes, players = block.outcomes, self._match.rules.players
            orders = (np.arange(players) - outcomes[:, [kernel.LEADER]].astype(int)) % players
            self._scores += np.take_along_axis(outcomes, kernel.BY_ORDER + orders, 1).tobytes()
            self._orders += orders.astype(np.int8).tobytes()
            self._adjusted += outcomes[:, kernel.ADJUSTED].tobytes()

    def result(self, width: Width = fixed_width) -> Evaluation:
        match, moments = self._match, self.moments
        adjusted, raw = (moments.estimate(c, width) for c in (kernel.ADJUSTED, kernel.RAW))
        orders = range(kernel.BY_ORDER, kernel.BY_ORDER + match.rules.players)
        return Evaluation(
            agent=match.agent.name,
            vs=tuple(opponent.name for opponent in match.opponents),
            cheating=tuple(dict.fromkeys(each.name for each in match.entrants if each.cheats)),
            rules=match.rules,
            seed=match.deals.seed,
            stream=match.deals.stream,
            deals=moments.count,
            mean=adjusted.mean,
            ci95=adjusted.ci95,
            raw_mean=raw.mean,
            raw_ci95=raw.ci95,
            control_variate=match.reshuffles > 0,
            win_rate=float(moments.means[kernel.WIN]),
            double_red_five_rate=float(moments.means[kernel.DOUBLE_RED_FIVE]),
            no_points_rate=float(moments.means[kernel.NO_POINTS]),
            by_order=tuple(moments.estimate(column, width) for column in orders),
            seconds_per_decision=self._seconds / max(self._decisions, 1),
            **self._arrays(),
        )

    def _arrays(self) -> dict[str, np.ndarray]:
        if not self._keeps:
            return {}
        return {
            "scores": np.frombuffer(self._scores).reshape(self.moments.count, -1),
            "orders": np.frombuffer(self._orders, np.int8).reshape(self.moments.count, -1),
            "adjusted": np.frombuffer(self._adjusted),
        }


def evaluate(
    agent: Any,
    vs: Any = "greedy",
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
) -> Evaluation:
    """Score an agent against `vs`, playing each of `deals` deals once from every seat.

    `vs` is one opponent, copied into every other seat, or a list with one for each seat after
    the agent's. `record` names a file for the games. Each `stream` has its own deals for a seed.
    `workers` and `ray` change how long it takes and nothing else. docs/arena.md has the rest.
    """
    rules, schedule = as_rules(rules), Schedule(workers, ray, progress)
    deals, source = whole_number("deals", deals, 1, MOST_DEALS), Deals.of(seed, stream)
    adjusts = flag("control_variate", control_variate)
    match = Match(enter(agent), line_up(vs, rules), rules, source, adjusts, record is not None)
    tally = Tally(match, keep_scores)
    with recorder(record) as write, schedule.rounds([match], deals) as rounds:
        for (block,) in rounds:
            tally.add(block)
            write(match, block)
    return tally.result()
