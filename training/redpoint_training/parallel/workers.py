"""Running tasks on threads, processes or a Ray cluster, with the results in task order."""

import multiprocessing
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from time import perf_counter
from typing import Any, Self

from redpoint_env.seats.players import Player
from redpoint_env.seats.workload import Workload
from redpoint_env.util.checks import flag, real_number, whole_number
from redpoint_env.util.threads import thread_count
from redpoint_training.parallel.packing import can_pack
from redpoint_training.parallel.pools import Pool, ProcessPool, Result, Started, Task, ThreadPool
from redpoint_training.parallel.timed_pool import TimedPool

Errors = tuple[type[Exception], ...]

_SECONDS_WORTH_PROCESSES = 6.0  # Of work that is left. Starting a process takes about two.
_TRIAL_SECONDS = 0.5  # How long tasks are timed, at least, before the work that is left is judged.
_SHORTEST_MOVE_SECONDS = 0.001
_LONGEST_MOVE_SECONDS = 86_400.0
_MOST_LOCAL_WORKERS = 1024


class Workers:
    """Runs tasks side by side, inside a `with` block: on threads, processes or a Ray cluster.

    Args:
        workers: How many. By default, one for each core. A single local worker is the calling
            thread. On Ray, this caps the tasks that run at once.
        ray: The address of a Ray cluster. There, a task whose worker dies is run again, so a task
            must do nothing but return its result.
        processes: Use processes, for Python code. Threads suit compiled code, which releases the
            GIL.

    Attributes:
        threads: How many threads other work may use, if it must stay in this process.

    >>> with Workers(2) as pool:
    ...     list(pool.map(abs, [-1, 2, -3]))
    [1, 2, 3]
    """

    def __init__(
        self, workers: int | None = None, ray: str | None = None, processes: bool = False
    ) -> None:
        self._asked_for = checked_workers(workers, ray)
        self._count = thread_count(self._asked_for)
        self._ray_address = ray
        self._uses_processes = flag("processes", processes)
        self.threads = 1 if processes else self._count
        self._move_seconds: float | None = None
        self._starts_here = False  # Tasks run on the calling thread until processes would pay.
        self._is_open = False
        self._pool: Pool | None = None  # While open, None runs every task on the calling thread.

    @classmethod
    def for_players(
        cls, players: Collection[Player], workers: int | None = None, ray: str | None = None
    ) -> "Workers":
        """A pool for the games of these players: threads if all are compiled, else processes.

        Unless workers are asked for, a Python object stays on the calling thread, where its owner
        can watch it, and bots from files go to processes only in a long run.
        """
        workload = Workload(players)
        if not workload.calls_python:
            return cls(workers, ray)
        if workers is not None or ray is not None:
            return cls(workers, ray, processes=True)
        has_one_core = thread_count(None) == 1
        if workload.has_python_object or has_one_core or not can_pack(list(players)):
            return cls(1)
        pool = cls(processes=True)
        pool._starts_here = True
        return pool

    @classmethod
    def timed(cls, move_seconds: float, workers: int | None, ray: str | None) -> "Workers":
        """Processes in which a move has a limit. A task may raise `WorkerStoppedError`."""
        if ray is not None:
            raise ValueError("a limit on a move is kept on this machine only; leave Ray out")
        if not _can_start_processes():
            raise ValueError("a limit on a move needs worker processes, and none can start here")
        pool = cls(workers, processes=True)
        pool._move_seconds = real_number(
            "move_seconds", move_seconds, _SHORTEST_MOVE_SECONDS, _LONGEST_MOVE_SECONDS
        )
        return pool

    def __enter__(self) -> Self:
        self._pool = self._open_pool()
        self._is_open = True
        return self

    def _open_pool(self) -> Pool | None:
        if self._move_seconds is not None:
            return TimedPool(self._count, self._move_seconds)
        if self._ray_address is not None:
            from redpoint_training.parallel.ray_pool import RayPool  # Most runs never need it.

            return RayPool(self._ray_address, self._asked_for)
        if self._count == 1:
            return None
        if not self._uses_processes:
            return ThreadPool(self._count)
        if _can_start_processes():
            return ProcessPool(self._count)
        return None

    def __exit__(self, *_: object) -> None:
        pool = self._pool
        self._pool = None
        self._is_open = False
        if pool is not None:
            pool.close()

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        count: int = 0,
        caught: Errors = (),
    ) -> Iterator[Result]:
        """Yield `function(task)` for each task in order, reading only a few tasks ahead.

        `count` is about how many tasks there are, for judging whether processes would pay. An
        error of a kind that is `caught` is yielded in the place of its task's result.
        """
        if not self._is_open:
            raise ValueError("use Workers in a with block")
        if self._pool is None:
            return (_result_or_error(caught, function, task) for task in tasks)
        return self._map_on_pool(self._pool, function, iter(tasks), count, caught)

    def _map_on_pool(
        self,
        pool: Pool,
        function: Callable[[Task], Result],
        tasks: Iterator[Task],
        count: int,
        caught: Errors,
    ) -> Iterator[Result]:
        """Keep the pool full of started tasks, and always wait for the oldest."""
        if self._starts_here:
            yield from self._map_here_while_short(function, tasks, count, caught)
        start = pool.starter(function)
        started: deque[Started[Result]] = deque()
        try:
            for task in tasks:
                started.append(start(task))
                while len(started) >= pool.capacity():
                    yield _result_or_error(caught, started.popleft().result)
            while started:
                yield _result_or_error(caught, started.popleft().result)
        finally:
            # Tasks are left if one failed, or if the caller stopped reading. This may also run
            # after the pool has closed, and then there is nothing to cancel.
            while started and self._pool is pool:
                started.pop().cancel()

    def _map_here_while_short(
        self, function: Callable[[Task], Result], tasks: Iterator[Task], count: int, caught: Errors
    ) -> Iterator[Result]:
        """Run tasks on this thread, until the rest look long enough to pay for processes."""
        timed_seconds = 0.0
        for number, task in enumerate(tasks):
            began = perf_counter()
            result = _result_or_error(caught, function, task)
            seconds = perf_counter() - began
            yield result
            if number == 0:  # The first task is not timed, since it also loads compiled code.
                continue
            timed_seconds += seconds
            seconds_per_task = timed_seconds / number
            tasks_left = count - number - 1
            seconds_left = seconds_per_task * tasks_left
            if timed_seconds > _TRIAL_SECONDS and seconds_left > _SECONDS_WORTH_PROCESSES:
                self._starts_here = False
                return


def _result_or_error(caught: Errors, function: Callable[..., object], *arguments: object) -> Any:
    """What a call returns; or if it raises an error of a kind that is `caught`, that error."""
    try:
        return function(*arguments)
    except caught as error:
        return error


def checked_workers(workers: int | None, ray: str | None) -> int | None:
    """A user's number of workers, or None for the default. Only a cluster has no upper limit."""
    if workers is None:
        return None
    most = _MOST_LOCAL_WORKERS if ray is None else None
    return whole_number("workers", workers, 1, most)


def _can_start_processes() -> bool:
    """False in a worker of `multiprocessing.Pool`, and once the main thread has returned."""
    return not multiprocessing.current_process().daemon and threading.main_thread().is_alive()
