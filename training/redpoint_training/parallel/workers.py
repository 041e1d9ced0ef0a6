"""Running tasks on threads, processes or a Ray cluster, with the results in task order."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from typing import Any, Protocol, Self, TypeVar

import loky

from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.threads import submit, thread_count, until
from redpoint_training.parallel.packing import TASKS_AHEAD, pack, run_packed

Task = TypeVar("Task")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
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

    def __enter__(self) -> Self:
        if self._ray is not None:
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

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield `function(task)` for each task in order, reading only a few tasks ahead."""
        if not self._is_open:
            raise ValueError("use Workers in a with block")
        if self._pool is None:
            return map(function, tasks)
        return self._in_order(self._pool, self._pool.starter(function), tasks)

    def _in_order(self, pool: _Pool, start: Callable[[Any], Any], tasks: Iterable) -> Iterator:
        started: deque[Any] = deque()
        try:
            for task in tasks:
                started.append(start(task))
                while len(started) >= pool.window():
                    yield pool.result(started.popleft())
            while started:
                yield pool.result(started.popleft())
        finally:
            while started and self._pool is pool:
                pool.cancel(started.pop())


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
        self._executor = loky.ProcessPoolExecutor(
            count, initializer=_follow_parent, initargs=(os.getpid(),), env=_ONE_THREAD
        )

    def window(self) -> int:
        return TASKS_AHEAD * self._count

    def starter(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        packed = pack(function)
        return lambda task: submit(self._executor, run_packed, packed, pack(task))

    def result(self, handle: Any) -> Any:
        try:
            return handle.result()
        except BrokenExecutor as error:
            cause = "it crashed, exited or ran out of memory; try one worker to see why"
            raise ChildProcessError(f"a worker process died: {cause}") from error

    def cancel(self, handle: Any) -> None:
        """Leave it to `close`: loky fails on shutting down with a cancelled future in hand."""

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.getppid() == parent:  # A launcher may stand between, as in a virtualenv on Windows.
        threading.Thread(target=watch, daemon=True).start()
