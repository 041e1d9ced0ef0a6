"""Sharing a range of work between threads, for compiled code that releases the GIL.

Numba's own `parallel=True` kills forked children, and a pool inherited through a fork hangs, so
each process makes its own pool. A thread cannot be stopped from outside, so long work calls
`check_stop` to learn whether it should give up.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import TypeVar

import loky

from redpoint_env.util.checks import whole_number

Result = TypeVar("Result")

_MOST_THREADS = 256
_this_thread = threading.local()  # Its `stop` is the event that ends the work in hand, if any.


def available_cores() -> int:
    """How many cores to use by default, within a container's quota and `OMP_NUM_THREADS`."""
    cores = int(loky.cpu_count())
    # OpenMP takes a list, with a number for each level of nesting, and ignores what is no number.
    limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if limit.isdecimal() and int(limit) > 0:
        return min(cores, int(limit))
    return cores


def thread_count(threads: int | None, name: str = "threads") -> int:
    """A checked number of threads or workers; None is one for each available core."""
    return available_cores() if threads is None else whole_number(name, threads, 1)


def run_stoppable(stop: threading.Event, work: Callable[..., Result], *arguments: object) -> Result:
    """Call `work(*arguments)`. Once `stop` is set, the next `check_stop` inside it raises."""
    _this_thread.stop = stop
    try:
        return work(*arguments)
    finally:
        _this_thread.stop = None


def check_stop() -> None:
    """Raise `CancelledError` if this thread's work has been told to stop.

    Compiled searches call this now and then. On the main thread, that also lets Ctrl-C through.
    """
    stop = getattr(_this_thread, "stop", None)
    if stop is not None and stop.is_set():
        raise CancelledError


def submit(executor: Executor, work: Callable[..., Result], *arguments: object) -> Future[Result]:
    """Give work to a pool, or do it on this thread if the pool has shut down.

    Python shuts every pool down when the main thread returns, though other threads may go on.
    """
    try:
        return executor.submit(work, *arguments)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
    done: Future[Result] = Future()
    done.set_result(work(*arguments))
    return done


@cache
def _pool_of(process_id: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix=f"redpoint-{process_id}")


def in_slices(work: Callable[[int, int], object], size: int, threads: int) -> None:
    """Call `work(start, stop)` on even slices of range(size), the first on this thread.

    After an error or a Ctrl-C, it tells the other slices to stop, and waits for them.
    """
    if threads <= 1 or size <= 1:
        work(0, size)
        return
    threads = min(threads, size)
    edges = [size * part // threads for part in range(threads + 1)]
    pool = _pool_of(os.getpid())
    cancelled = threading.Event()
    futures = []
    try:
        for start, stop in pairwise(edges[1:]):
            futures.append(submit(pool, run_stoppable, cancelled, work, start, stop))
        work(0, edges[1])
        for future in futures:
            future.result()
    except BaseException:
        cancelled.set()
        wait(futures)
        raise
