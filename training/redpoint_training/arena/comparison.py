"""The paired difference between two agents, two sets of rules, or two groups of runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from redpoint_env import AgentLike
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import Lineup, OpponentsLike, is_listed
from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.deals import EVALUATION, MOST_DEALS, Deals, seed_text, stream_text
from redpoint_training.arena.entrants import Entrant, enter
from redpoint_training.arena.evaluation import (
    ORDINALS,
    Evaluation,
    Tally,
    agent_label,
    opponents_label,
)
from redpoint_training.arena.kernels import ADJUSTED, BY_ORDER, RAW
from redpoint_training.arena.match import Match
from redpoint_training.arena.schedule import Schedule
from redpoint_training.arena.screening import screened
from redpoint_training.results import reports
from redpoint_training.results.statistics import (
    Estimate,
    Moments,
    Width,
    anytime_width,
    estimate_of,
    fixed_width,
    group_width,
)

_FIXED_DEALS, _BUDGET = 1000, 100_000
_METHODS = {
    "paired": "paired over deals",
    "sequential": "valid under repeated looks",
    "groups": "over runs and deals",
}


@dataclass(frozen=True, repr=False)
class Comparison(reports.Result):
    """What `compare` returns: side A's strength less side B's. Print it for a report.

    Attributes:
        mean: The difference, net of the control variate.
        ci95: The half-width of its 95% interval.
        raw_mean: The difference of the true scores.
        raw_ci95: The half-width of that interval.
        deals: How many were played.
        budget: How many were allowed.
        method: "paired", "sequential" or "groups".
        by_order: The difference in each order of play, if both sides have as many players.
        a: An `Evaluation` for each agent of side A.
        b: The same for side B.

    >>> compare("greedy", "greedy", deals=10).mean
    0.0
    """

    mean: float
    ci95: float
    raw_mean: float
    raw_ci95: float
    deals: int
    budget: int = field(compare=False)
    method: str
    by_order: tuple[Estimate, ...]
    a: tuple[Evaluation, ...]
    b: tuple[Evaluation, ...]

    @property
    def better(self) -> str | None:
        """`"a"` or `"b"` if the interval excludes zero, else None."""
        return None if abs(self.mean) <= self.ci95 else "a" if self.mean > 0 else "b"

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        first, raw = self.a[0], Estimate(self.raw_mean, self.raw_ci95).to_dict()
        return {
            **reports.heading(
                "comparison",
                rules=first.rules,
                seed=first.seed,
                stream=first.stream,
                deals=self.deals,
            ),
            **estimate_of(self).to_dict(),
            "raw_mean": raw["mean"],
            "raw_ci95": raw["ci95"],
            "better": self.better,
            "method": self.method,
            "budget": self.budget,
            "by_order": [estimate.to_dict() for estimate in self.by_order],
            "a": [evaluation.to_dict() for evaluation in self.a],
            "b": [evaluation.to_dict() for evaluation in self.b],
        }

    def __str__(self) -> str:
        first, rows = self.a[0], []
        is_about_rules = first.rules != self.b[0].rules
        for side, evaluations in (("A", self.a), ("B", self.b)):
            for each in evaluations:
                rules = f", under {each.rules} rules" * is_about_rules
                rows.append((side, str(estimate_of(each)), agent_label(each) + rules))
        interval = f"points a game, 95% interval, {_METHODS[self.method]}"
        rows.append(("A − B", str(estimate_of(self)), interval))
        if is_about_rules:
            rows += [(f"  playing {ORDINALS[n]}", str(e), "") for n, e in enumerate(self.by_order)]
        return f"{self._setting()}\n\n{reports.table(rows, '<><')}\n\n{self._verdict()}"

    def _setting(self) -> str:
        first, other = self.a[0], self.b[0]
        against = " or ".join(dict.fromkeys(map(opponents_label, (first, other))))
        decks = (
            f"{first.rules} rules" if first.rules == other.rules else "decks that both rules allow"
        )
        played = f"{reports.counted(self.deals, 'deal')} from every seat"
        return f"Against {against}\n{played}, {seed_text(first)}, {decks}"

    def _caption(self) -> str:
        return f"{self._setting()}\n95% intervals, {_METHODS[self.method]}. {self._verdict()}"

    def _rows(self) -> list[dict[str, Any]]:
        rows = [
            {"side": side, "agent": agent_label(each), "rules": str(each.rules)}
            | estimate_of(each)._asdict()
            for side, evaluations in (("A", self.a), ("B", self.b))
            for each in evaluations
        ]
        return [*rows, {"side": "A - B", "agent": "", "rules": ""} | estimate_of(self)._asdict()]

    def _verdict(self) -> str:
        if self.better is not None:
            return f"{self.better.upper()} scores more."
        if self.method == "sequential":
            return "The budget is spent, and the difference is not clear."
        return "The difference is not clear: its interval includes zero."

    def __repr__(self) -> str:
        difference = estimate_of(self)
        played = reports.counted(self.deals, "deal") + stream_text(self.a[0])
        return f"<Comparison: A − B is {difference} over {played}>"


def compare(
    a: AgentLike | Sequence[AgentLike],
    b: AgentLike | Sequence[AgentLike] | None = None,
    vs: OpponentsLike = "greedy",
    deals: int | None = None,
    seed: Seed = 0,
    *,
    rules: RulesLike = None,
    rules_b: RulesLike = None,
    until_clear: bool = False,
    control_variate: bool = True,
    keep_scores: bool = True,
    stream: str = EVALUATION,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Score two sides on the same deals, and estimate the difference.

    Args:
        a: An agent, or a list of training runs. With a list, the interval includes the spread
            between the runs.
        b: The other side. With `rules_b` it may be left out, and is then `a` again.
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: How many: 1,000 by default, or a budget of 100,000 with `until_clear`.
        seed: Which deals. None draws a seed, and reports it.
        rules_b: Other rules for side B.
        until_clear: Stop as soon as the interval excludes zero.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        control_variate: Subtract the luck of the stock, for a narrower interval.
        keep_scores: Keep each game's score in the result.
        stream: Each name has its own deals for a seed. Tune on one and report another.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> compare("counter", "greedy", until_clear=True).better
    'a'
    """
    until_clear, schedule = (
        flag("until_clear", until_clear),
        Schedule("comparing", workers, ray, progress),
    )
    deals = (_BUDGET if until_clear else _FIXED_DEALS) if deals is None else deals
    deals, adjusts = (
        whole_number("deals", deals, 1, MOST_DEALS),
        flag("control_variate", control_variate),
    )
    first_rules = as_rules(rules)
    both = (first_rules, first_rules if rules_b is None else as_rules(rules_b))
    if b is None and both[0] == both[1]:
        raise ValueError("there is nothing to compare: give a second agent, or other rules for B")
    source, side_a = Deals.of(seed, stream, None if both[0] == both[1] else both), _side(a)
    sides = (side_a, side_a if b is None else _side(b))
    has_groups = max(map(len, sides)) > 1
    if has_groups and until_clear:
        raise ValueError("groups cannot be played until clear: more deals do not make more runs")
    matches = []
    for side, its_rules in zip(sides, both, strict=True):
        admit = partial(screened, rules=its_rules, deals=deals)
        opponents = Lineup(vs, its_rules, admit)
        matches += [
            Match(admit(entrant), opponents, its_rules, source, adjusts) for entrant in side
        ]

    tallies, differences = [Tally(match, keep_scores) for match in matches], Moments()
    width: Width = anytime_width if until_clear else fixed_width
    split = len(side_a)
    with schedule.rounds(matches, deals) as rounds:
        for blocks in rounds:
            for tally, block in zip(tallies, blocks, strict=True):
                tally.add(block)
            outcomes = np.array([block.outcomes for block in blocks])
            differences.add(outcomes[:split].mean(axis=0) - outcomes[split:].mean(axis=0))
            if until_clear and _is_clear(differences.estimate(ADJUSTED, width)):
                break

    def estimate(column: int) -> Estimate:
        if not has_groups:
            return differences.estimate(column, width)
        runs = np.array([tally.moments.means[column] for tally in tallies])
        # The same runs on both sides are paired, and their own differences are what varies.
        groups = (runs[:split] - runs[split:],) if b is None else (runs[:split], runs[split:])
        return differences.estimate(column, lambda *over_deals: group_width(groups, *over_deals))

    orders = range(both[0].players if both[0].players == both[1].players else 0)
    results = tuple(tally.result(width) for tally in tallies)
    return Comparison(
        *estimate(ADJUSTED),
        *estimate(RAW),
        deals=differences.count,
        budget=deals,
        method="sequential" if until_clear else "groups" if has_groups else "paired",
        by_order=tuple(estimate(BY_ORDER + order) for order in orders),
        a=results[:split],
        b=results[split:],
    )


def _is_clear(difference: Estimate) -> bool:
    return abs(difference.mean) > difference.ci95


def _side(agents: Any) -> list[Entrant]:
    if is_listed(agents) and not agents:
        raise ValueError("a group of runs is empty; give each side at least one agent")
    return [enter(agent) for agent in (agents if is_listed(agents) else [agents])]
