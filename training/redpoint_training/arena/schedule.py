"""Playing several matches on the same deals, block by block, in an order that never varies."""

import contextlib
import itertools
import sys
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any, NamedTuple, Protocol

import numpy as np
from tqdm import tqdm

from redpoint_env.util.checks import flag
from redpoint_env.util.threads import available_cores, thread_count
from redpoint_training.arena.match import ROUND, Block, Match
from redpoint_training.parallel.packing import pack
from redpoint_training.parallel.workers import Workers

_WORTH_PROCESSES = 6.0  # Seconds of work left. Starting a process takes about two.
_TRIAL_SECONDS = 0.5
_QUIET_SECONDS = 2.0  # A shorter run shows no progress.
_LOG_SECONDS = 60.0  # The longest gap between updates where stderr is no terminal.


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

    def __init__(self, workers: int | None, ray: str | None, progress: bool | None) -> None:
        self._workers = None if workers is None else thread_count(workers, "workers")
        self._ray = ray
        self._progress = None if progress is None else flag("progress", progress)

    @contextlib.contextmanager
    def rounds(
        self, matches: Sequence[Match], deals: int, memory: Memory | None = None
    ) -> Iterator[Iterator[list[Block]]]:
        """For each round of deals in turn, a block for each match."""
        with contextlib.ExitStack() as stack:
            to_play = (t for t in _tasks(matches, deals) if memory is None or not memory.holds(t))
            played = self._play(matches, deals, to_play, stack)
            bar = stack.enter_context(self._bar(deals * len(matches)))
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

    def _bar(self, total: int) -> tqdm:
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        is_watched = is_terminal or "ipykernel" in sys.modules
        return (tqdm if is_watched else _LoggedBar)(
            total=total,
            unit=" deals",
            disable=self._progress is False or sys.stderr is None,
            delay=0 if self._progress else _QUIET_SECONDS,
            mininterval=0.2 if is_watched else _QUIET_SECONDS,
            maxinterval=_LOG_SECONDS,
            miniters=1,
            leave=not is_watched,
            smoothing=0,
        )


class _LoggedBar(tqdm):
    """Shows early that the run has begun, and then ever more rarely, to keep a log short."""

    def display(self, *args: Any, **options: Any) -> Any:
        self.mininterval: float = min(1.5 * self.mininterval, _LOG_SECONDS)
        return super().display(*args, **options)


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
