"""Playing several matches on the same deals, block by block, in an order that never varies."""

import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from redpoint_env.seats.players import Player
from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.files import StrPath
from redpoint_training.arena.deals import MOST_DEALS
from redpoint_training.arena.matches.match import ROUND, Block, Match
from redpoint_training.arena.matches.pairing import Pairing
from redpoint_training.arena.matches.recording import recorder
from redpoint_training.parallel.workers import Workers, checked_workers
from redpoint_training.results.progress import progress_bar

# It must read the outcomes of every pairing. If it returns True, play stops.
EachRound = Callable[[Iterator[np.ndarray]], object]


class Task(NamedTuple):
    """One block of a match, for a worker to play."""

    match: Match
    first: int
    deals: int

    def play(self) -> Block:
        return self.match.play(self.first, self.deals)


def _ignore(outcomes: Iterator[np.ndarray]) -> None:
    deque(outcomes, 0)


class Schedule:
    """How many deals are played, where and how visibly. Only the number changes a result."""

    def __init__(
        self, label: str, deals: int, workers: int | None, ray: str | None, progress: bool | None
    ) -> None:
        self.deals = whole_number("deals", deals, 1, MOST_DEALS)
        self.workers = checked_workers(workers, ray)
        self.ray = ray
        self._label = label
        self._progress = None if progress is None else flag("progress", progress)

    def tasks(self, matches: Sequence[Match]) -> Iterator[Task]:
        """Every block, a round of deals at a time."""
        sizes = [match.workload.block_size for match in matches]
        for start in range(0, self.deals, ROUND):
            stop = min(start + ROUND, self.deals)
            for match, size in zip(matches, sizes, strict=True):
                for first in range(start, stop, size):
                    yield Task(match, first, min(size, stop - first))

    def task_count(self, matches: Sequence[Match]) -> int:
        """How many `tasks` gives."""
        return sum(-(-self.deals // match.workload.block_size) for match in matches)

    def workers_for(self, matches: Sequence[Match]) -> Workers:
        """A pool, not yet open, that suits the players of these matches."""
        return Workers.for_players(players_at(matches), self.workers, self.ray)

    def progress_bar(self, matches: Sequence[Match]) -> tqdm:
        """A bar that counts the deals of these matches."""
        return progress_bar(self._label, self.deals * len(matches), self._progress, unit=" deals")

    def run(
        self,
        pairings: Sequence[Pairing],
        each_round: EachRound = _ignore,
        record: StrPath | None = None,
    ) -> None:
        """Play the deals, and add them to the pairings."""
        matches = matches_of(pairings)

        def play() -> Iterator[Block]:
            with self.workers_for(matches) as pool, self.progress_bar(matches) as bar:
                for block in pool.map(Task.play, self.tasks(matches), self.task_count(matches)):
                    bar.update(len(block.outcomes))
                    yield block

        with contextlib.closing(play()) as blocks:  # type: ignore[type-var]
            self.add_up(pairings, blocks, each_round, record)

    def add_up(
        self,
        pairings: Sequence[Pairing],
        blocks: Iterator[Block],
        each_round: EachRound,
        record: StrPath | None,
    ) -> None:
        """Add a block for each of the pairings' `tasks` to them, and its games to a record."""
        with recorder(record) as write:

            def next_block(task: Task) -> Block:
                block = next(blocks)
                write(task.match, block)
                return block

            rounds = itertools.groupby(self.tasks(matches_of(pairings)), _round_of_match)
            joined = (_joined(map(next_block, tasks)) for _, tasks in rounds)
            for _ in range(0, self.deals, ROUND):
                if each_round(pairing.add(joined) for pairing in pairings):
                    return


def matches_of(pairings: Iterable[Pairing]) -> list[Match]:
    """The matches that must be played for these pairings."""
    return [match for pairing in pairings for match in pairing.matches]


def players_at(matches: Iterable[Match]) -> set[Player]:
    """Everyone who has a seat in any of these matches."""
    return {player for match in matches for player in match.members}


def _round_of_match(task: Task) -> tuple[int, Match]:
    return task.first // ROUND, task.match


def _joined(blocks: Iterable[Block]) -> Block:
    firsts, outcomes, seconds, decisions, _ = zip(*blocks, strict=True)
    return Block(firsts[0], np.concatenate(outcomes), sum(seconds), sum(decisions), None)
