"""Playing several matches on the same deals, and adding them up in an order that never varies.

The deals are cut into *chunks* of 256. Each match cuts a chunk into *blocks*, of a size that suits
its players, and a worker plays one block at a time. Blocks come back in order, and are joined into
chunks again before they are added up. So no result depends on the number of workers.
"""

import contextlib
import itertools
import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from redpoint_env.seats.players import Player
from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.files import StrPath
from redpoint_training.arena.deals import MOST_DEALS
from redpoint_training.arena.matches.match import CHUNK_DEALS, Block, Match, Outcomes
from redpoint_training.arena.matches.pairing import Pairing, matches_of
from redpoint_training.arena.matches.recording import WriteGames, recorder
from redpoint_training.parallel.workers import Workers, checked_workers
from redpoint_training.results.progress import progress_bar

# Called for each chunk of deals, with the outcomes of each pairing in turn. They are added to their
# pairings only as they are read, so it must read them all. If it returns True, play stops.
OnChunk = Callable[[Iterator[Outcomes]], bool | None]


class Task(NamedTuple):
    """One block of a match, for a worker to play."""

    match: Match
    first: int  # The number of its first deal.
    deals: int

    def play(self) -> Block:
        return self.match.play(self.first, self.deals)


def _read_all(outcomes: Iterator[Outcomes]) -> None:
    """The `OnChunk` of a caller that needs only the pairings' own sums."""
    for _ in outcomes:
        pass


class Schedule:
    """How many deals to play, on which workers, and whether to show a progress bar.

    It checks these arguments, which come from a user. Only the number of deals changes a result.
    """

    def __init__(
        self, label: str, deals: int, workers: int | None, ray: str | None, progress: bool | None
    ) -> None:
        self.deals = whole_number("deals", deals, 1, MOST_DEALS)
        self.workers = checked_workers(workers, ray)
        self.ray = ray
        self._label = label  # Of the progress bar.
        self._progress = None if progress is None else flag("progress", progress)

    def tasks(self, matches: Sequence[Match]) -> Iterator[Task]:
        """Every block to play: by chunk, then by match, then by deal."""
        block_sizes = [match.workload.block_size for match in matches]
        for start in range(0, self.deals, CHUNK_DEALS):
            stop = min(start + CHUNK_DEALS, self.deals)
            for match, block_size in zip(matches, block_sizes, strict=True):
                for first in range(start, stop, block_size):
                    yield Task(match, first, min(block_size, stop - first))

    def task_count(self, matches: Sequence[Match]) -> int:
        """How many `tasks` gives."""
        return sum(math.ceil(self.deals / match.workload.block_size) for match in matches)

    def workers_for(self, matches: Sequence[Match]) -> Workers:
        """A pool, not yet open, that suits the players of these matches."""
        return Workers.for_players(players_at(matches), self.workers, self.ray)

    def progress_bar(self, matches: Sequence[Match]) -> tqdm:
        """A bar that counts the deals of these matches."""
        return progress_bar(self._label, self.deals * len(matches), self._progress, unit=" deals")

    def run(
        self,
        pairings: Sequence[Pairing],
        on_chunk: OnChunk = _read_all,
        record: StrPath | None = None,
    ) -> None:
        """Play the deals and add them to the pairings, and to a file of records if one is given."""
        # Closing the generator closes its pool, if play stops early.
        with contextlib.closing(self._play(matches_of(pairings))) as blocks:
            self.add_up(pairings, blocks, on_chunk, record)

    def _play(self, matches: Sequence[Match]) -> Generator[Block, None, None]:
        with self.workers_for(matches) as pool, self.progress_bar(matches) as bar:
            for block in pool.map(Task.play, self.tasks(matches), self.task_count(matches)):
                bar.update(len(block.outcomes))
                yield block

    def add_up(
        self,
        pairings: Sequence[Pairing],
        blocks: Iterator[Block],
        on_chunk: OnChunk,
        record: StrPath | None,
    ) -> None:
        """As `run`, with blocks from elsewhere: one for each of the pairings' `tasks`, in order."""
        tasks = self.tasks(matches_of(pairings))
        with recorder(record) as write_games:
            chunks = _chunks(tasks, blocks, write_games)
            for _ in range(0, self.deals, CHUNK_DEALS):
                # A generator, so that the outcomes of thousands of pairings are never held at once.
                outcomes = (pairing.add(chunks) for pairing in pairings)
                should_stop = on_chunk(outcomes)
                if should_stop:
                    return


def players_at(matches: Iterable[Match]) -> set[Player]:
    """Everyone who has a seat in any of these matches."""
    return {player for match in matches for player in match.players}


def _chunks(
    tasks: Iterable[Task], blocks: Iterator[Block], write_games: WriteGames
) -> Iterator[Block]:
    """Join the blocks that each match has in each chunk, and record their games on the way."""
    for _, tasks_of_chunk in itertools.groupby(tasks, _chunk_and_match):
        parts = []
        for task in tasks_of_chunk:
            block = next(blocks)
            write_games(task.match, block)
            parts.append(block)
        yield _joined(parts)


def _chunk_and_match(task: Task) -> tuple[int, Match]:
    return task.first // CHUNK_DEALS, task.match


def _joined(blocks: Sequence[Block]) -> Block:
    """Consecutive blocks as one, without their games."""
    return Block(
        first=blocks[0].first,
        outcomes=np.concatenate([block.outcomes for block in blocks]),
        seconds=sum(block.seconds for block in blocks),
        decisions=sum(block.decisions for block in blocks),
        games=None,
    )
