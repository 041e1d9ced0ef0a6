"""Sharing a range of work between threads, for compiled code that releases the GIL.

Numba's own `parallel=True` kills forked children, and a pool inherited through a fork hangs, so
each process makes its own.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise

from redpoint_env.util.checks import whole_number

_MOST_THREADS = 256


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(threads: int | None, name: str = "threads") -> int:
    """A checked number of threads or workers; None is one for each core."""
    return available_cores() if threads is None else whole_number(name, threads, 1)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix=f"redpoint-{process}")


def in_slices(work: Callable[[int, int], object], size: int, threads: int) -> None:
    """Call `work(start, stop)` on even slices of range(size), the first on this thread."""
    if threads <= 1 or size <= 1:
        work(0, size)
        return
    threads = min(threads, size)
    first, *others = pairwise(size * part // threads for part in range(threads + 1))
    futures = [_pool(os.getpid()).submit(work, *bounds) for bounds in others]
    try:
        work(*first)
    finally:
        wait(futures)
    for future in futures:
        future.result()
