"""The paired difference between two agents, two sets of rules, or two groups of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from redpoint_env import AgentLike
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import OpponentsLike, is_listed
from redpoint_env.util.checks import flag
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.deals import EVALUATION, Deals, deals_text, stream_text
from redpoint_training.arena.evaluation import (
    ORDINALS,
    Evaluation,
    agent_label,
    evaluation_of,
    opponents_label,
)
from redpoint_training.arena.group import Group
from redpoint_training.arena.kernels import ADJUSTED, BY_ORDER, RAW
from redpoint_training.arena.matches.admission import Admission
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.matches.pairing import Pairing, pairings_for, score_column, summed
from redpoint_training.arena.matches.schedule import Schedule
from redpoint_training.results import reports
from redpoint_training.results.statistics import (
    Estimate,
    Moments,
    Width,
    anytime_width,
    estimate_of,
    score_width,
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
        sides: An `Evaluation` for each side as a whole. A group's has its name and its mean.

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
    sides: tuple[Evaluation, Evaluation]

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
            "cheating": list(dict.fromkeys(name for e in self.a + self.b for name in e.cheating)),
            "method": self.method,
            "budget": self.budget,
            "by_order": [estimate.to_dict() for estimate in self.by_order],
            "a": [evaluation.to_dict() for evaluation in self.a],
            "b": [evaluation.to_dict() for evaluation in self.b],
            "sides": [{"agent": side.agent} | estimate_of(side).to_dict() for side in self.sides],
        }

    def __str__(self) -> str:
        first, rows = self.a[0], []
        is_about_rules = first.rules != self.b[0].rules
        for side, each in self._listed():
            rules = f", under {each.rules} rules" if is_about_rules else ""
            rows.append((side, str(estimate_of(each)), agent_label(each) + rules))
        interval = f"points a game, 95% interval, {_METHODS[self.method]}"
        rows.append(("A − B", str(estimate_of(self)), interval))
        if is_about_rules:
            rows += [(f"  playing {ORDINALS[n]}", str(e), "") for n, e in enumerate(self.by_order)]
        return f"{self._setting()}\n\n{reports.table(rows, '<><')}\n\n{self._verdict()}"

    def _listed(self) -> Iterator[tuple[str, Evaluation]]:
        """Each side after its letter, and then each run of a group."""
        for letter, side, runs in zip("AB", self.sides, (self.a, self.b), strict=True):
            yield letter, side
            if runs != (side,):
                yield from ((f"{letter}, one run", run) for run in runs)

    def _setting(self) -> str:
        first, other = self.a[0], self.b[0]
        against = " or ".join(dict.fromkeys(map(opponents_label, (first, other))))
        decks = (
            f"{first.rules} rules" if first.rules == other.rules else "decks that both rules allow"
        )
        return f"Against {against}\n{deals_text(first)}, {decks}"

    def _rows(self) -> list[dict[str, Any]]:
        rows = [
            {"side": side, "agent": agent_label(each), "rules": str(each.rules)}
            | estimate_of(each)._asdict()
            for side, each in self._listed()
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
    a: AgentLike | Group | Sequence[AgentLike],
    b: AgentLike | Group | Sequence[AgentLike] | None = None,
    vs: OpponentsLike | Group = "greedy",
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
        a: What `evaluate` scores. Here a plain list of runs is a `Group` too, whose interval
            includes the spread between the runs.
        b: The other side. With `rules_b` it may be left out, and is then `a` again.
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: How many: 1,000 by default, or a budget of 100,000 with `until_clear`.
        seed: Which deals. None draws a seed, and reports it.
        rules_b: Other rules for side B.
        until_clear: Stop as soon as the interval excludes zero.
        rules: The house rules: a `Rules`, a dict, or text like "players=3". By default, those that
            the agents learned under, or else the standard ones.
        control_variate: Subtract the luck of the stock, for a narrower interval.
        keep_scores: Keep each game's score in the result.
        stream: Each name has its own deals for a seed. Tune on one and report another.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> compare("counter", "greedy", until_clear=True).better
    'a'
    """
    until_clear, adjusts = (
        flag("until_clear", until_clear),
        flag("control_variate", control_variate),
    )
    deals = (_BUDGET if until_clear else _FIXED_DEALS) if deals is None else deals
    schedule = Schedule("comparing", deals, workers, ray, progress)
    # With rules of its own, side B has no say in those of side A.
    deciding = [a, vs] if b is None or rules_b is not None else [a, b, vs]
    admission = Admission.of(rules, schedule.deals, *deciding)
    both = (admission.rules, admission.rules if rules_b is None else as_rules(rules_b))
    if b is None and both[0] == both[1]:
        raise ValueError("there is nothing to compare: give a second agent, or other rules for B")
    source = Deals.of(seed, stream, None if both[0] == both[1] else both)
    matches = []
    side: Any
    for side, its_rules in zip((a, a if b is None else b), both, strict=True):
        admission = replace(admission, rules=its_rules)
        sides = admission.scored(Group(side) if is_listed(side) else side), admission.opponents(vs)
        matches.append(Match(sides, its_rules, source, adjusts))
    has_groups = any(len(runs) > 1 for match in matches for runs in match.groups)
    if has_groups and until_clear:
        raise ValueError("groups cannot be played until clear: more deals do not make more runs")
    likely = min(schedule.deals, _BUDGET) if until_clear else schedule.deals
    pairings, differences = pairings_for(matches, likely, keep_scores), Moments()
    width: Width = anytime_width if until_clear else score_width

    def add_round(outcomes: Iterator[np.ndarray]) -> bool:
        differences.add(np.subtract(*outcomes))
        mean, ci95 = differences.estimate((0, ADJUSTED), width)
        return until_clear and abs(mean) > ci95

    schedule.run(pairings, add_round)
    # The same runs on both sides are paired, and their own differences are what varies.
    by_run = summed([(pairings[0].by_run, 1), (pairings[1].by_run, -1)])

    def estimate(column: int) -> Estimate:
        return differences.estimate((0, column), width, by_run.values())

    orders = range(both[0].players if both[0].players == both[1].players else 0)
    side_a, side_b = (evaluation_of(pairing, 0, width) for pairing in pairings)
    return Comparison(
        *estimate(score_column(pairings)),
        *estimate(RAW),
        deals=differences.count,
        budget=schedule.deals,
        method="sequential" if until_clear else "groups" if has_groups else "paired",
        by_order=tuple(estimate(BY_ORDER + order) for order in orders),
        a=_each_run(side_a, pairings[0]),
        b=_each_run(side_b, pairings[1]),
        sides=(side_a, side_b),
    )


def _each_run(side: Evaluation, pairing: Pairing) -> tuple[Evaluation, ...]:
    is_group = isinstance(pairing.match.members[0], Group) and not side.mix
    return side.runs if is_group else (side,)
