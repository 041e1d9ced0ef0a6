"""What `Workers` needs of a pool, and the two plain local ones: of threads and of processes."""

import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from typing import Generic, Protocol, TypeVar

from redpoint_env.util.threads import run_stoppable, submit
from redpoint_training.parallel.packing import pack, run_packed
from redpoint_training.parallel.processes import start_processes

Task = TypeVar("Task")
Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)

TASKS_PER_WORKER = 4  # Started at once: enough to keep a worker busy behind one slow task.


class Started(Protocol[Result_co]):
    """A task that has been handed to a pool. A `Future` is one."""

    def result(self) -> Result_co:
        """Wait for the task. Return what it returned, or raise what it raised."""

    def cancel(self) -> object:
        """Say that the result is no longer wanted."""


class Pool(Protocol):
    """Somewhere to run tasks."""

    def capacity(self) -> int:
        """How many tasks may have been started without their results being taken."""

    def starter(self, function: Callable[[Task], Result]) -> Callable[[Task], Started[Result]]:
        """What starts `function(task)`. A pool that must pickle the function does so once, here."""

    def close(self) -> None:
        """Stop whatever still runs, and let the workers go."""


class ThreadPool:
    """A pool of threads, for compiled code that releases the GIL."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._stop = threading.Event()  # A thread cannot be killed, so long searches look at this.
        self._executor = ThreadPoolExecutor(count, thread_name_prefix="redpoint-worker")

    def capacity(self) -> int:
        return TASKS_PER_WORKER * self._count

    def starter(self, function: Callable[[Task], Result]) -> Callable[[Task], Started[Result]]:
        def start(task: Task) -> Started[Result]:
            return submit(self._executor, run_stoppable, self._stop, function, task)

        return start

    def close(self) -> None:
        self._stop.set()
        self._executor.shutdown(cancel_futures=True)


class ProcessPool:
    """A pool of new interpreters. They need no `__main__` guard, and get a notebook's classes."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor = start_processes(count)

    def capacity(self) -> int:
        return TASKS_PER_WORKER * self._count

    def starter(self, function: Callable[[Task], Result]) -> Callable[[Task], Started[Result]]:
        packed_function = pack(function)

        def start(task: Task) -> Started[Result]:
            future = submit(self._executor, run_packed, packed_function, pack(task))
            return _StartedInProcess(future)

        return start

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


class _StartedInProcess(Generic[Result]):
    """A task in a `ProcessPool`, which explains the death of its worker."""

    def __init__(self, future: Future[Result]) -> None:
        self._future = future

    def result(self) -> Result:
        try:
            return self._future.result()
        except BrokenExecutor as error:
            cause = "it crashed, exited or ran out of memory"
            advice = "try one worker to see why; in a tournament, --move-seconds names the bot"
            raise ChildProcessError(f"a worker process died: {cause}; {advice}") from error

    def cancel(self) -> None:
        """Do nothing, since loky fails to shut down with a cancelled future. Closing ends it."""
