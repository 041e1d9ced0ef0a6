"""Running tasks on threads, processes or a Ray cluster, with the results in task order."""

import multiprocessing
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from time import perf_counter
from typing import Any, Protocol, Self, TypeVar

from redpoint_env.seats.players import Player
from redpoint_env.seats.workload import Workload
from redpoint_env.util.checks import flag, real_number, whole_number
from redpoint_env.util.threads import submit, thread_count, until
from redpoint_training.parallel.packing import TASKS_AHEAD, can_pack, pack, run_packed
from redpoint_training.parallel.processes import start_processes
from redpoint_training.parallel.timed_pool import TimedPool

Task = TypeVar("Task")
Result = TypeVar("Result")

Errors = tuple[type[Exception], ...]

_WORTH_PROCESSES = 6.0  # Seconds of work left. Starting a process takes about two.
_TRIAL_SECONDS = 0.5
_SHORTEST_MOVE = 0.001
_LONGEST_MOVE = 86_400.0
_MOST_WORKERS = 1024  # On one machine.


class _Pool(Protocol):
    def window(self) -> int:
        """How many tasks may be under way."""

    def starter(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """What starts the function on a task, and returns a handle."""

    def result(self, handle: Any) -> Any: ...
    def cancel(self, handle: Any) -> None: ...
    def close(self) -> None: ...


class Workers:
    """A pool, as a context manager: threads by default, else processes, else Ray at an address.

    Threads suit compiled code, which releases the GIL. `workers` is one for each core by default;
    a single local worker is the calling thread. On Ray it caps the tasks that run at once, and a
    task whose worker dies is run again, so a task must do nothing but return its result.

    >>> with Workers(2) as pool:
    ...     list(pool.map(abs, [-1, 2, -3]))
    [1, 2, 3]
    """

    def __init__(
        self, workers: int | None = None, ray: str | None = None, processes: bool = False
    ) -> None:
        self._limit = checked_workers(workers, ray)
        self._count = thread_count(self._limit)
        self._ray, self._processes = ray, flag("processes", processes)
        self.threads = 1 if processes else self._count  # For work that must stay in this process.
        self._pool: _Pool | None = None
        self._is_open = False
        self._starts_here = False  # Tasks run on the calling thread until processes would pay.
        self._move_seconds: float | None = None

    @classmethod
    def for_players(
        cls, players: Collection[Player], workers: int | None = None, ray: str | None = None
    ) -> "Workers":
        """A pool for the games of these players: threads if all are compiled, else processes.

        Unless workers are asked for, a Python object stays on the calling thread, where its owner
        can watch it, and bots from files go to processes only in a long run.
        """
        workload = Workload(players)
        if not workload.calls_python or workers is not None or ray is not None:
            return cls(workers, ray, processes=workload.calls_python)
        if workload.has_python_object or thread_count(None) == 1 or not can_pack(list(players)):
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
            "move_seconds", move_seconds, _SHORTEST_MOVE, _LONGEST_MOVE
        )
        return pool

    def __enter__(self) -> Self:
        if self._move_seconds is not None:
            self._pool = TimedPool(self._count, self._move_seconds)
        elif self._ray is not None:
            from redpoint_training.parallel.ray_pool import RayPool

            self._pool = RayPool(self._ray, self._limit)
        elif self._count > 1 and (not self._processes or _can_start_processes()):
            self._pool = (_Processes if self._processes else _Threads)(self._count)
        self._is_open = True
        return self

    def __exit__(self, *_: object) -> None:
        pool, self._pool, self._is_open = self._pool, None, False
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

        `count` is about how many tasks there are. An error that is `caught` is yielded in the
        place of its task's result.
        """
        if not self._is_open:
            raise ValueError("use Workers in a with block")
        if self._pool is None:
            return (_attempt(function, task, caught) for task in tasks)
        return self._in_order(self._pool, function, iter(tasks), count, caught)

    def _in_order(
        self, pool: _Pool, function: Callable, tasks: Iterator, count: int, caught: Errors
    ) -> Iterator:
        if self._starts_here:
            yield from self._while_quick(function, tasks, count, caught)
        start = pool.starter(function)
        started: deque[Any] = deque()
        try:
            for task in tasks:
                started.append(start(task))
                while len(started) >= pool.window():
                    yield _attempt(pool.result, started.popleft(), caught)
            while started:
                yield _attempt(pool.result, started.popleft(), caught)
        finally:
            while started and self._pool is pool:
                pool.cancel(started.pop())

    def _while_quick(
        self, function: Callable, tasks: Iterator, count: int, caught: Errors
    ) -> Iterator:
        """Run tasks here, until the rest look long enough to pay for starting processes."""
        seconds = 0.0
        for done, task in enumerate(tasks):
            began = perf_counter()
            result = _attempt(function, task, caught)
            spent = perf_counter() - began
            yield result
            if done == 0:  # The first task also loads compiled code.
                continue
            seconds += spent
            seconds_left = seconds / done * (count - done - 1)
            if seconds > _TRIAL_SECONDS and seconds_left > _WORTH_PROCESSES:
                self._starts_here = False
                return


def _attempt(function: Callable[[Any], Any], argument: Any, caught: Errors) -> Any:
    try:
        return function(argument)
    except caught as error:
        return error


def checked_workers(workers: int | None, ray: str | None) -> int | None:
    most = _MOST_WORKERS if ray is None else None
    return None if workers is None else whole_number("workers", workers, 1, most)


def _can_start_processes() -> bool:
    """Not in a worker of `multiprocessing.Pool`, nor once the main thread has returned."""
    return not multiprocessing.current_process().daemon and threading.main_thread().is_alive()


class _Threads:
    def __init__(self, count: int) -> None:
        self._count, self._stop = count, threading.Event()
        self._executor = ThreadPoolExecutor(count, thread_name_prefix="redpoint-worker")

    def window(self) -> int:
        return TASKS_AHEAD * self._count

    def starter(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda task: submit(self._executor, until, self._stop, function, task)

    def result(self, handle: Any) -> Any:
        return handle.result()

    def cancel(self, handle: Any) -> None:
        handle.cancel()

    def close(self) -> None:
        self._stop.set()
        self._executor.shutdown(cancel_futures=True)


class _Processes:
    """Fresh interpreters that need no `__main__` guard, and are sent a notebook's classes."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor = start_processes(count)

    def window(self) -> int:
        return TASKS_AHEAD * self._count

    def starter(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        packed = pack(function)
        return lambda task: submit(self._executor, run_packed, packed, pack(task))

    def result(self, handle: Any) -> Any:
        try:
            return handle.result()
        except BrokenExecutor as error:
            cause = "it crashed, exited or ran out of memory"
            advice = "try one worker to see why; in a tournament, --move-seconds names the bot"
            raise ChildProcessError(f"a worker process died: {cause}; {advice}") from error

    def cancel(self, handle: Any) -> None:
        """Leave it to `close`: loky fails on shutting down with a cancelled future in hand."""

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
