"""Playing several matches on the same deals, block by block, in an order that never varies."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import NamedTuple, Protocol

import numpy as np
from tqdm import tqdm

from redpoint_env.util.checks import flag
from redpoint_env.util.threads import available_cores, thread_count
from redpoint_training.arena.match import ROUND, Block, Match
from redpoint_training.parallel.packing import pack
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.progress import progress_bar

_WORTH_PROCESSES = 6.0  # Seconds of work left. Starting a process takes about two.
_TRIAL_SECONDS = 0.5


class Task(NamedTuple):
    match: int
    first: int
    deals: int


class Memory(Protocol):
    """Blocks that need not be played again."""

    def holds(self, task: Task) -> bool: ...
    def load(self, task: Task, match: Match) -> Block: ...
    def save(self, task: Task, block: Block) -> None: ...


class Schedule:
    """Where and how visibly matches are played. Nothing here changes a result."""

    def __init__(
        self, label: str, workers: int | None, ray: str | None, progress: bool | None
    ) -> None:
        self._workers = None if workers is None else thread_count(workers, "workers")
        self._label, self._ray = label, ray
        self._progress = None if progress is None else flag("progress", progress)

    @contextlib.contextmanager
    def rounds(
        self, matches: Sequence[Match], deals: int, memory: Memory | None = None
    ) -> Iterator[Iterator[list[Block]]]:
        """For each round of deals in turn, a block for each match."""
        with contextlib.ExitStack() as stack:
            to_play = (t for t in _tasks(matches, deals) if memory is None or not memory.holds(t))
            played = self._play(matches, deals, to_play, stack)
            with progress_bar(
                self._label, deals * len(matches), self._progress, unit=" deals"
            ) as bar:
                yield _gather(matches, deals, played, memory, bar)

    def _play(
        self,
        matches: Sequence[Match],
        deals: int,
        tasks: Iterator[Task],
        stack: contextlib.ExitStack,
    ) -> Iterator[Block]:
        is_compiled = all(match.is_compiled for match in matches)
        workers = self._workers
        if workers is None and self._ray is None and not is_compiled:
            if _may_spread(matches):
                yield from _play_while_quick(matches, tasks, deals * len(matches))
            else:
                workers = 1
        first = next(tasks, None)
        if first is not None:
            pool = stack.enter_context(Workers(workers, self._ray, processes=not is_compiled))
            jobs = ((matches[t.match], t.first, t.deals) for t in itertools.chain([first], tasks))
            yield from pool.map(_play_block, jobs)


def _play_block(job: tuple[Match, int, int]) -> Block:
    match, first, count = job
    return match.play(first, count)


def _tasks(matches: Sequence[Match], deals: int) -> Iterator[Task]:
    sizes = [match.block_size for match in matches]
    for start in range(0, deals, ROUND):
        stop = min(start + ROUND, deals)
        for index, size in enumerate(sizes):
            for first in range(start, stop, size):
                yield Task(index, first, min(size, stop - first))


def _may_spread(matches: Sequence[Match]) -> bool:
    """Whether to use processes unasked. An object stays where its owner can watch it."""
    entrants = {entrant for match in matches for entrant in match.entrants}
    if available_cores() == 1 or not all(e.is_compiled or e.spec for e in entrants):
        return False
    try:
        pack([entrant.agent for entrant in entrants])
    except TypeError:
        return False
    return True


def _play_while_quick(
    matches: Sequence[Match], tasks: Iterator[Task], total: int
) -> Iterator[Block]:
    """Play here until the rest looks long enough to pay for starting processes."""
    seconds, done = 0.0, 0
    for index, task in enumerate(tasks):
        began = perf_counter()
        block = matches[task.match].play(task.first, task.deals)
        spent = perf_counter() - began
        yield block
        if index:  # The first block also loads compiled code.
            seconds, done = seconds + spent, done + task.deals
            if seconds > _TRIAL_SECONDS and seconds * (total / done - 1) > _WORTH_PROCESSES:
                return


def _gather(
    matches: Sequence[Match], deals: int, played: Iterator[Block], memory: Memory | None, bar: tqdm
) -> Iterator[list[Block]]:
    for _, tasks in itertools.groupby(_tasks(matches, deals), lambda task: task.first // ROUND):
        parts: list[list[Block]] = [[] for _ in matches]
        for task in tasks:
            if memory is not None and memory.holds(task):
                block = memory.load(task, matches[task.match])
            else:
                block = next(played)
                if memory is not None:
                    memory.save(task, block)
            parts[task.match].append(block)
            bar.update(task.deals)
        yield [_joined(blocks) for blocks in parts]


def _joined(blocks: list[Block]) -> Block:
    firsts, outcomes, seconds, decisions, games = zip(*blocks, strict=True)
    kept = None if any(each is None for each in games) else np.concatenate(games)
    return Block(firsts[0], np.concatenate(outcomes), sum(seconds), sum(decisions), kept)
