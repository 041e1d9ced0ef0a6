"""Playing several matches on the same deals, block by block, in an order that never varies."""

import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from typing import NamedTuple, Protocol

import numpy as np

from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.files import StrPath
from redpoint_env.util.threads import available_cores
from redpoint_training.arena.deals import MOST_DEALS
from redpoint_training.arena.match import ROUND, Block, Match
from redpoint_training.arena.pairing import Pairing
from redpoint_training.arena.recording import recorder
from redpoint_training.parallel.packing import pack
from redpoint_training.parallel.workers import Workers, checked_workers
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
    """How many deals are played, where and how visibly. Only the number changes a result."""

    def __init__(
        self, label: str, deals: int, workers: int | None, ray: str | None, progress: bool | None
    ) -> None:
        self.deals = whole_number("deals", deals, 1, MOST_DEALS)
        self._workers = checked_workers(workers, ray)
        self._label, self._ray = label, ray
        self._progress = None if progress is None else flag("progress", progress)

    def run(
        self,
        pairings: Sequence[Pairing],
        each_round: Callable[[Iterator[np.ndarray]], object] = lambda outcomes: deque(outcomes, 0),
        record: StrPath | None = None,
        memory: Memory | None = None,
    ) -> None:
        """Play the deals, and add them to the pairings.

        `each_round` must read the outcomes of every pairing. If it returns True, play stops.
        """
        matches = [match for pairing in pairings for match in pairing.matches]
        with contextlib.ExitStack() as stack:
            write = stack.enter_context(recorder(record))
            to_play = (t for t in _tasks(matches, self.deals) if not (memory and memory.holds(t)))
            played, total = self._play(matches, to_play, stack), self.deals * len(matches)
            bar = stack.enter_context(
                progress_bar(self._label, total, self._progress, unit=" deals")
            )

            def block_of(task: Task) -> Block:
                if memory and memory.holds(task):
                    block = memory.load(task, matches[task.match])
                else:
                    block = next(played)
                    if memory:
                        memory.save(task, block)
                write(matches[task.match], block)
                bar.update(task.deals)
                return block

            rounds = itertools.groupby(_tasks(matches, self.deals), _round_of_match)
            blocks = (_joined(list(map(block_of, tasks))) for _, tasks in rounds)
            for _ in range(0, self.deals, ROUND):
                if each_round(pairing.add(blocks) for pairing in pairings):
                    return

    def _play(
        self, matches: Sequence[Match], tasks: Iterator[Task], stack: contextlib.ExitStack
    ) -> Iterator[Block]:
        is_compiled = all(match.is_compiled for match in matches)
        workers = self._workers
        if workers is None and self._ray is None and not is_compiled:
            if _may_spread(matches):
                yield from _play_while_quick(matches, tasks, self.deals * len(matches))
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
    if available_cores() == 1 or not all(e.player.is_compiled or e.spec for e in entrants):
        return False
    try:
        pack([entrant.player for entrant in entrants])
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


def _round_of_match(task: Task) -> tuple[int, int]:
    return task.first // ROUND, task.match


def _joined(blocks: list[Block]) -> Block:
    firsts, outcomes, seconds, decisions, _ = zip(*blocks, strict=True)
    return Block(firsts[0], np.concatenate(outcomes), sum(seconds), sum(decisions), None)
