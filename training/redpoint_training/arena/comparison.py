"""`compare`: the paired difference between two agents, two sets of rules, or two groups of runs.

Each side plays its own match, against the same opponents and on the same deals. The difference is
taken deal by deal, so the luck that both sides share cancels.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from redpoint_env import AgentLike
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import OpponentsLike, is_agent_list
from redpoint_env.util.checks import flag
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.captions import ORDINALS, deals_text, json_heading, stream_text
from redpoint_training.arena.deals import EVALUATION, Deals
from redpoint_training.arena.evaluation import (
    Evaluation,
    agent_label,
    evaluation_of,
    opponents_label,
)
from redpoint_training.arena.group import Group
from redpoint_training.arena.kernels import ADJUSTED, BY_ORDER, RAW
from redpoint_training.arena.matches.admission import Admission
from redpoint_training.arena.matches.match import Match, Outcomes
from redpoint_training.arena.matches.pairing import (
    Pairing,
    pairings_for,
    score_column,
    weighted_sum,
)
from redpoint_training.arena.matches.schedule import Schedule
from redpoint_training.arena.matches.sides import SideLike
from redpoint_training.results import reports
from redpoint_training.results.statistics import (
    Estimate,
    Moments,
    Width,
    anytime_width,
    estimate_of,
    score_width,
)

_DEFAULT_DEALS = 1000
_DEFAULT_BUDGET = 100_000  # With `until_clear`.
_SCORED_PLACE = 0
# How a report words each `method`.
_METHOD_TEXTS = {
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
        if abs(self.mean) <= self.ci95:
            return None
        return "a" if self.mean > 0 else "b"

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        raw = Estimate(self.raw_mean, self.raw_ci95).to_dict()
        cheating = [name for evaluation in self.a + self.b for name in evaluation.cheating]
        return {
            **json_heading("comparison", self.a[0]),
            **estimate_of(self).to_dict(),
            "raw_mean": raw["mean"],
            "raw_ci95": raw["ci95"],
            "better": self.better,
            "cheating": list(dict.fromkeys(cheating)),
            "method": self.method,
            "budget": self.budget,
            "by_order": [estimate.to_dict() for estimate in self.by_order],
            "a": [evaluation.to_dict() for evaluation in self.a],
            "b": [evaluation.to_dict() for evaluation in self.b],
            "sides": [{"agent": side.agent} | estimate_of(side).to_dict() for side in self.sides],
        }

    def __str__(self) -> str:
        rows = []
        for heading, evaluation in self._headed_evaluations():
            who = agent_label(evaluation)
            if self._compares_rules():
                who += f", under {evaluation.rules} rules"
            rows.append((heading, str(estimate_of(evaluation)), who))
        unit = f"points a game, 95% interval, {_METHOD_TEXTS[self.method]}"
        rows.append(("A − B", str(estimate_of(self)), unit))
        if self._compares_rules():
            for order, estimate in enumerate(self.by_order):
                rows.append((f"  playing {ORDINALS[order]}", str(estimate), ""))
        return f"{self._setting()}\n\n{reports.table(rows, '<><')}\n\n{self._verdict()}"

    def _compares_rules(self) -> bool:
        return self.a[0].rules != self.b[0].rules

    def _headed_evaluations(self) -> Iterator[tuple[str, Evaluation]]:
        """Each side and then each of its runs, with the heading of its row in a table."""
        for letter, side, runs in zip("AB", self.sides, (self.a, self.b), strict=True):
            yield letter, side
            is_group = runs != (side,)
            if is_group:
                for run in runs:
                    yield f"{letter}, one run", run

    def _setting(self) -> str:
        """The opponents and the deals, as the report begins."""
        opponents = opponents_label(self.a[0])
        opponents_of_b = opponents_label(self.b[0])
        if opponents_of_b != opponents:
            opponents += f" or {opponents_of_b}"
        if self._compares_rules():
            rules = "decks that both rules allow"
        else:
            rules = f"{self.a[0].rules} rules"
        return f"Against {opponents}\n{deals_text(self.a[0])}, {rules}"

    def _verdict(self) -> str:
        if self.better is not None:
            return f"{self.better.upper()} scores more."
        if self.method == "sequential":
            return "The budget is spent, and the difference is not clear."
        return "The difference is not clear: its interval includes zero."

    def _rows(self) -> list[dict[str, Any]]:
        rows = [
            {
                "side": heading,
                "agent": agent_label(evaluation),
                "rules": str(evaluation.rules),
                "mean": evaluation.mean,
                "ci95": evaluation.ci95,
            }
            for heading, evaluation in self._headed_evaluations()
        ]
        rows.append(
            {"side": "A - B", "agent": "", "rules": "", "mean": self.mean, "ci95": self.ci95}
        )
        return rows

    def __repr__(self) -> str:
        deals = reports.counted(self.deals, "deal") + stream_text(self.a[0].stream)
        return f"<Comparison: A − B is {estimate_of(self)} over {deals}>"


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
    until_clear = flag("until_clear", until_clear)
    control_variate = flag("control_variate", control_variate)
    if deals is None:
        deals = _DEFAULT_BUDGET if until_clear else _DEFAULT_DEALS
    schedule = Schedule("comparing", deals, workers, ray, progress)

    # With rules of its own, side B has no say in those of side A.
    under_rules_a: list[SideLike] = [a, vs] if b is None or rules_b is not None else [a, b, vs]
    admission_a = Admission.of(rules, schedule.deals, under_rules_a)
    # This copy shares the other's players, so that no agent is loaded or screened twice.
    admission_b = admission_a if rules_b is None else replace(admission_a, rules=as_rules(rules_b))
    compares_rules = admission_a.rules != admission_b.rules
    if b is None:
        if not compares_rules:
            advice = "give a second agent, or other rules for B"
            raise ValueError(f"there is nothing to compare: {advice}")
        b = a

    both_rules = (admission_a.rules, admission_b.rules) if compares_rules else None
    deal_source = Deals.of(seed, stream, both_rules)
    matches = [
        _match_of(a, vs, admission_a, deal_source, control_variate),
        _match_of(b, vs, admission_b, deal_source, control_variate),
    ]
    method = _method_for(matches, until_clear)
    # Such a run seldom spends its budget, so a huge one is not held against the limits on size.
    likely_deals = min(schedule.deals, _DEFAULT_BUDGET) if until_clear else schedule.deals
    pairing_a, pairing_b = pairings_for(matches, likely_deals, keep_scores)
    difference = _Difference(pairing_a, pairing_b, method)
    schedule.run([pairing_a, pairing_b], difference.add)
    return difference.comparison(budget=schedule.deals)


def _match_of(
    side: Any, vs: SideLike, admission: Admission, deals: Deals, control_variate: bool
) -> Match:
    """The match of one side as the user gave it, where a plain list is a group of runs."""
    scored = admission.scored(Group(side) if is_agent_list(side) else side)
    return Match((scored, admission.opponents(vs)), admission.rules, deals, control_variate)


def _method_for(matches: list[Match], until_clear: bool) -> str:
    """The `method` of a comparison of these matches."""
    has_groups = any(len(runs) > 1 for match in matches for runs in match.groups)
    if has_groups and until_clear:
        raise ValueError("groups cannot be played until clear: more deals do not make more runs")
    if until_clear:
        return "sequential"
    return "groups" if has_groups else "paired"


class _Difference:
    """Adds up one pairing's outcomes less another's, deal by deal."""

    def __init__(self, a: Pairing, b: Pairing, method: str) -> None:
        self._a = a
        self._b = b
        self._method = method
        self._stops_when_clear = method == "sequential"
        self._width: Width = anytime_width if self._stops_when_clear else score_width
        self._moments = Moments()

    def add(self, outcomes: Iterator[Outcomes]) -> bool:
        """Add both sides' outcomes on some deals, and return whether play may stop."""
        outcomes_a, outcomes_b = outcomes
        self._moments.add(outcomes_a - outcomes_b)
        if not self._stops_when_clear:
            return False
        so_far = self._moments.estimate((_SCORED_PLACE, ADJUSTED), self._width)
        return abs(so_far.mean) > so_far.ci95

    def comparison(self, budget: int) -> Comparison:
        """The result, once play is over."""
        side_a = evaluation_of(self._a, _SCORED_PLACE, self._width)
        side_b = evaluation_of(self._b, _SCORED_PLACE, self._width)
        score = self._estimate(score_column([self._a, self._b]))
        raw_score = self._estimate(RAW)
        has_same_orders = side_a.rules.players == side_b.rules.players
        orders = range(side_a.rules.players) if has_same_orders else ()
        return Comparison(
            mean=score.mean,
            ci95=score.ci95,
            raw_mean=raw_score.mean,
            raw_ci95=raw_score.ci95,
            deals=self._moments.count,
            budget=budget,
            method=self._method,
            by_order=tuple(self._estimate(BY_ORDER + order) for order in orders),
            a=_each_agent(side_a, self._a.match),
            b=_each_agent(side_b, self._b.match),
            sides=(side_a, side_b),
        )

    def _estimate(self, column: int) -> Estimate:
        # A group that is in both matches is paired: what varies is each run's own difference.
        by_run = weighted_sum([(self._a.by_run, 1), (self._b.by_run, -1)])
        return self._moments.estimate((_SCORED_PLACE, column), self._width, by_run.values())


def _each_agent(side: Evaluation, match: Match) -> tuple[Evaluation, ...]:
    """The evaluation of each run, if the scored side is a group; or else only the side's own."""
    is_group = isinstance(match.members[0], Group) and not side.mix
    return side.runs if is_group else (side,)
