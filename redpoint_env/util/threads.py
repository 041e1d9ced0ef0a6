"""Sharing a range of work between threads, for compiled code that releases the GIL.

Numba's own `parallel=True` kills forked children, and a pool inherited through a fork hangs, so
each process makes its own.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import Any

import loky

from redpoint_env.util.checks import whole_number

_MOST_THREADS = 256
_this_thread = threading.local()


def available_cores() -> int:
    """How many this process may use unasked, within a container's quota and `OMP_NUM_THREADS`."""
    cores = int(loky.cpu_count())
    # OpenMP takes a list, with a number for each level of nesting, and ignores what is no number.
    limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if limit.isdecimal() and int(limit) > 0:
        return min(cores, int(limit))
    return cores


def thread_count(threads: int | None, name: str = "threads") -> int:
    """A checked number of threads or workers; None is one for each available core."""
    return available_cores() if threads is None else whole_number(name, threads, 1)


def until(stop: threading.Event, work: Callable[..., Any], *arguments: Any) -> Any:
    """Do some work, in which a search gives up soon after `stop` is set."""
    _this_thread.stop = stop
    try:
        return work(*arguments)
    finally:
        _this_thread.stop = None


def check_stop() -> None:
    """Searches call this now and then. On the main thread, that also lets Ctrl-C through."""
    if (stop := getattr(_this_thread, "stop", None)) and stop.is_set():
        raise CancelledError


def submit(executor: Executor, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Pools take no work once the main thread has returned, so then it is done on this one."""
    try:
        return executor.submit(work, *arguments)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
    done: Future[Any] = Future()
    done.set_result(work(*arguments))
    return done


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix=f"redpoint-{process}")


def in_slices(work: Callable[[int, int], object], size: int, threads: int) -> None:
    """Call `work(start, stop)` on even slices of range(size), the first on this thread."""
    if threads <= 1 or size <= 1:
        work(0, size)
        return
    threads, stop, futures = min(threads, size), threading.Event(), []
    first, *others = pairwise(size * part // threads for part in range(threads + 1))
    try:
        for bounds in others:
            futures.append(submit(_pool(os.getpid()), until, stop, work, *bounds))
        work(*first)
        for future in futures:
            future.result()
    except BaseException:
        stop.set()
        wait(futures)
        raise
