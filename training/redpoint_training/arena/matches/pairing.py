"""Adding up the outcomes of a match as its deals are played."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from redpoint_env.seats.players import Player
from redpoint_env.util.checks import flag
from redpoint_training.arena.kernels import ADJUSTED, RAW
from redpoint_training.arena.matches.kept_scores import KeptArrays, KeptScores
from redpoint_training.arena.matches.match import Block, Match, Outcomes, Runs
from redpoint_training.arena.matches.screening import warn_of_memory
from redpoint_training.arena.matches.sides import Member, players_in
from redpoint_training.results.statistics import Clusters, Estimate, Floats, Moments, score_width

# How some figures depend on the runs of each group: an array with a row of them for each run. Only
# the spread between the rows is used, so a term that is the same for every run may be left out.
ByRun = dict[Runs, Floats]

_MOST_MATCHES = 20_000
_MOST_GAMES = 10**10
_MOST_KEPT_GAMES = 10**8
_FEWEST_DEALS_TO_JUDGE_LUCK = 100
_IMPOSSIBLE_LUCK = 2.6  # In half-widths of the 95% interval: five standard errors.


class Pairing:
    """A match and the running sums of its outcomes.

    A match with a group at the table cannot be played as it is. Its pairing holds another for each
    run of that group, and its outcomes are their mean. Those split again at the next group, so
    every combination of runs is played.

    Attributes:
        match: The match, with any groups still in it.
        runs: A pairing for each run of the match's first group, or none without a group.
        matches: The matches that must be played for it, in the order in which `add` takes them.
        moments: The mean and variance of its outcomes, by scored place and column.
        seconds: The time spent in the scored side's decisions.
        decisions: How many those were.
    """

    def __init__(
        self, match: Match, keep_scores: bool = False, clusters: NDArray[np.int64] | None = None
    ) -> None:
        self.match = match
        groups = match.groups
        self._group: Runs = groups[0] if groups else ()
        self.runs: list[Pairing] = [
            Pairing(match.with_run(self._group, run), keep_scores, clusters) for run in self._group
        ]
        if self.runs:
            self.matches: list[Match] = matches_of(self.runs)
        else:
            self.matches = [match]
            for player in match.players:
                player.check_rules(match.rules)
        self.moments = Moments() if clusters is None else Clusters(clusters)
        self.seconds = 0.0
        self.decisions = 0
        self._luck = Moments()  # What the control variate subtracted, by scored place.
        self._kept = KeptScores(match) if keep_scores and not self.runs else None

    def add(self, blocks: Iterator[Block]) -> Outcomes:
        """Take the next block for each of its `matches`, and return their mean outcomes."""
        outcomes = self._add_to_runs(blocks) if self.runs else self._add_block(next(blocks))
        self.moments.add(outcomes)
        return outcomes

    def _add_to_runs(self, blocks: Iterator[Block]) -> Outcomes:
        outcomes_by_run = [run.add(blocks) for run in self.runs]
        self.seconds = sum(run.seconds for run in self.runs)
        self.decisions = sum(run.decisions for run in self.runs)
        return np.mean(outcomes_by_run, axis=0)

    def _add_block(self, block: Block) -> Outcomes:
        self.seconds += block.seconds
        self.decisions += block.decisions
        self._luck.add(block.outcomes[..., RAW] - block.outcomes[..., ADJUSTED])
        if self._kept is not None:
            self._kept.add(block)
        return block.outcomes

    # The members below are for when every block has been added.

    def kept(self, place: int) -> KeptArrays:
        """A place's score in each game, if that was kept. With a group, only the `runs` keep it."""
        return KeptArrays() if self._kept is None else self._kept.of_place(place)

    @cached_property
    def by_run(self) -> ByRun:
        """For each group at the table, the mean outcomes with each of its runs."""
        if not self.runs:
            return {}
        share = 1 / len(self.runs)
        by_run = weighted_sum((run.by_run, share) for run in self.runs)  # For the later groups.
        by_run[self._group] = np.array([run.moments.means for run in self.runs])
        return by_run

    @cached_property
    def suspects(self) -> set[Player]:
        """The players that the stock favoured beyond all chance. It warns of each, once.

        The luck that the control variate subtracts has mean zero for all who cannot know the stock.
        """
        if self.runs:
            return {player for run in self.runs for player in run.suspects}
        if self._luck.count < _FEWEST_DEALS_TO_JUDGE_LUCK:
            return set()
        suspects = set()
        for number, side in enumerate(self.match.sides):
            luck = self._luck_of_side(number)
            if luck.mean <= _IMPOSSIBLE_LUCK * luck.ci95:
                continue
            for player in players_in(*side.members):
                if not player.is_trusted:
                    evidence = f"the stock favoured it beyond all chance, by {luck.mean:.1f}"
                    warn_of_memory(player, evidence)
                    suspects.add(player)
        return suspects

    def _luck_of_side(self, number: int) -> Estimate:
        if self.match.scores_all or number == 0:
            return self._luck.estimate(number, score_width)
        # The opponents are not scored, but between them they lose what place 0 wins.
        scored = self._luck.estimate(0, score_width)
        return Estimate(-scored.mean, scored.ci95)

    def cheats(self, *members: Member) -> bool:
        """Whether any player among these members is known to cheat, or is suspected of it here."""
        return any(player.cheats or player in self.suspects for player in players_in(*members))


def pairings_for(matches: Sequence[Match], deals: int, keep_scores: bool = False) -> list[Pairing]:
    """A pairing for each of some matches on the same deals. It refuses too large a request."""
    tables = 0
    games = 0
    for match in matches:
        combinations_of_runs = math.prod(len(group) for group in match.groups)
        tables += combinations_of_runs
        games += combinations_of_runs * match.seatings * deals
    refuse_too_many(tables, games)
    if flag("keep_scores", keep_scores) and games > _MOST_KEPT_GAMES:
        raise ValueError(
            f"{games:,} games' scores are too many to keep (at most {_MOST_KEPT_GAMES:,}); "
            "play fewer deals, or keep no scores"
        )
    clusters = matches[0].deals.clusters(deals)
    return [Pairing(match, keep_scores, clusters) for match in matches]


def refuse_too_many(tables: int, games: int = 0) -> None:
    """Raise if one call would play too many different tables, or too many games."""
    for count, limit, noun in ((tables, _MOST_MATCHES, "tables"), (games, _MOST_GAMES, "games")):
        if count > limit:
            advice = "ask for fewer agents, runs or deals"
            raise ValueError(f"that is {count:,} {noun}, and the limit is {limit:,}; {advice}")


def matches_of(pairings: Iterable[Pairing]) -> list[Match]:
    """The matches that must be played for these pairings."""
    return [match for pairing in pairings for match in pairing.matches]


def score_column(pairings: Iterable[Pairing]) -> int:
    """The column of the outcomes to report as the score: net of luck, unless anyone is suspected.

    For an agent that knows the stock, luck cannot be told from skill.
    """
    return RAW if any(pairing.suspects for pairing in pairings) else ADJUSTED


def weighted_sum(terms: Iterable[tuple[ByRun, float]]) -> ByRun:
    """How a weighted sum of figures depends on the runs. A term is a `ByRun` and its weight."""
    total: ByRun = {}
    for by_run, weight in terms:
        for group, figures in by_run.items():
            total[group] = total.get(group, 0) + weight * figures
    return total
