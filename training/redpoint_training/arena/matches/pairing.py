"""Adding up a match as its deals are played, over each run of any groups at the table."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from redpoint_env.seats.players import Player
from redpoint_env.util.checks import flag
from redpoint_training.arena.kernels import ADJUSTED, BY_ORDER, LEADER, RAW
from redpoint_training.arena.matches.match import Block, Match
from redpoint_training.arena.matches.screening import warn_of_memory
from redpoint_training.results.statistics import Clusters, Moments, score_width

# For each group, what a figure is with each of its runs, give or take a constant.
ByRun = dict[tuple[Player, ...], np.ndarray]

_MOST_MATCHES, _MOST_GAMES, _MOST_KEPT = 20_000, 10**10, 10**8
_DEALS_TO_JUDGE_LUCK, _TOO_LUCKY = 100, 2.6  # In half-widths: five standard errors.
_KEPT = {"scores": np.float64, "orders": np.int8, "seats": np.int8, "adjusted": np.float64}


class Pairing:
    """A match and its sums. With a group at the table, it is the mean of a pairing for each run."""

    def __init__(self, match: Match, keeps: bool = False, sources: Any = None) -> None:
        self.match, self._group = match, next(iter(match.groups), ())
        self.runs = [Pairing(match.with_run(self._group, r), keeps, sources) for r in self._group]
        self.matches: list[Match] = [m for run in self.runs for m in run.matches] or [match]
        for player in () if self.runs else match.members:
            player.check_rules(match.rules)
        self.moments, self._luck = Moments() if sources is None else Clusters(sources), Moments()
        self.seconds, self.decisions = 0.0, 0
        # A bytearray grows in place, so the kept scores are never in memory twice.
        self._kept = {name: bytearray() for name in _KEPT if keeps and not self.runs}

    def add(self, blocks: Iterator[Block]) -> np.ndarray:
        """Take the next block for each of its matches, and return their mean outcomes."""
        if self.runs:
            outcomes = np.mean([run.add(blocks) for run in self.runs], axis=0)
            self.seconds = sum(run.seconds for run in self.runs)
            self.decisions = sum(run.decisions for run in self.runs)
        else:
            first, outcomes, seconds, decisions, _ = next(blocks)
            self.seconds += seconds
            self.decisions += decisions
            self._luck.add(outcomes[..., RAW] - outcomes[..., ADJUSTED])
            if self._kept:
                self._keep(first, outcomes)
        self.moments.add(outcomes)
        return outcomes

    def _keep(self, first: int, outcomes: np.ndarray) -> None:
        rules, places = self.match.rules, np.arange(outcomes.shape[1])[:, None]
        seats = (
            self.match.deals.seats(rules, first, len(outcomes))[:, None] + places
        ) % rules.players
        orders = (seats - outcomes[..., [LEADER]].astype(int)) % rules.players
        scores = np.take_along_axis(outcomes, BY_ORDER + orders, -1)
        for name, array in zip(
            _KEPT, (scores, orders, seats, outcomes[..., ADJUSTED]), strict=True
        ):
            self._kept[name] += array.astype(_KEPT[name]).tobytes()

    def kept(self, place: int) -> dict[str, Any]:
        """A place's figures for each game, or for `adjusted`, for each deal."""
        shape, arrays = (self.moments.count, len(self.moments.means), -1), {}
        for name, content in self._kept.items():
            array = np.frombuffer(content, _KEPT[name]).reshape(shape)[:, place]
            arrays[name] = array[:, 0] if name == "adjusted" else array
        return arrays

    @cached_property
    def by_run(self) -> ByRun:
        """Its mean outcomes, with each run of each group."""
        if not self.runs:
            return {}
        others = summed((run.by_run, 1 / len(self.runs)) for run in self.runs)
        return others | {self._group: np.array([run.moments.means for run in self.runs])}

    @cached_property
    def suspects(self) -> set[Player]:
        """Those with impossible luck. It has mean zero for all who cannot know the stock."""
        if self.runs or self._luck.count < _DEALS_TO_JUDGE_LUCK:
            return {each for run in self.runs for each in run.suspects}
        suspects = set()
        for place, side in enumerate(self.match.sides):
            luck, ci95 = self._luck.estimate(place * self.match.scores_all, score_width)
            luck *= 1 if self.match.scores_all or not place else -1  # The opponents' is the rest.
            for each in side.members if luck > _TOO_LUCKY * ci95 else ():
                if isinstance(each, Player) and not each.is_trusted:
                    warn_of_memory(each, f"the stock favoured it beyond all chance, by {luck:.1f}")
                    suspects.add(each)
        return suspects

    def cheats(self, member: Any) -> bool:
        """Whether a player does, or any run of a group."""
        return any(
            each.cheats or each in self.suspects for each in getattr(member, "runs", [member])
        )


def pairings_for(matches: Sequence[Match], deals: int, keep_scores: bool = False) -> list[Pairing]:
    """A pairing for each of some matches on the same deals, unless that is too much to play."""
    sizes = [math.prod(map(len, match.groups)) for match in matches]
    games = deals * sum(size * match.seatings for size, match in zip(sizes, matches, strict=True))
    refuse_too_many(sum(sizes), games)
    if flag("keep_scores", keep_scores) and games > _MOST_KEPT:
        advice = "play fewer deals, or keep no scores"
        raise ValueError(
            f"{games:,} games' scores are too many to keep (at most {_MOST_KEPT:,}); {advice}"
        )
    sources = matches[0].deals.sources(deals)
    return [Pairing(match, keep_scores, sources) for match in matches]


def refuse_too_many(matches: int, games: int = 0) -> None:
    for size, most, what in ((matches, _MOST_MATCHES, "tables"), (games, _MOST_GAMES, "games")):
        if size > most:
            advice = "ask for fewer agents, runs or deals"
            raise ValueError(f"that is {size:,} {what}, and the limit is {most:,}; {advice}")


def score_column(pairings: Iterable[Pairing]) -> int:
    """Luck cannot be told from skill for an agent that knows the stock."""
    return RAW if any(pairing.suspects for pairing in pairings) else ADJUSTED


def summed(terms: Iterable[tuple[ByRun, float]]) -> ByRun:
    """How a weighted sum of figures depends on the runs."""
    total: ByRun = {}
    for by_run, weight in terms:
        for group, values in by_run.items():
            total[group] = total.get(group, 0) + weight * values
    return total
