"""Sharing the rows of a batch between threads."""

from collections.abc import Callable

from redpoint_env.util.threads import in_slices, thread_count

# A thread with fewer rows than this costs more to wake than it saves.
_CHEAP_ROWS_WORTH_A_THREAD = 2048
_COSTLY_ROWS_WORTH_A_THREAD = 256

# A step passes over its rows several times, so it takes as many at once as fit the CPU's cache.
_ROWS_IN_CHUNK = 2048


def threads_for(rows: int, wanted: int | None, are_costly: bool) -> int:
    """The number of threads that was `wanted`; or else as many as the cores and the rows repay."""
    threads = thread_count(wanted)
    if wanted is not None:
        return threads
    rows_worth_a_thread = _COSTLY_ROWS_WORTH_A_THREAD if are_costly else _CHEAP_ROWS_WORTH_A_THREAD
    threads_repaid = max(rows // rows_worth_a_thread, 1)
    return min(threads, threads_repaid)


def in_chunks(work: Callable[[int, int], object], rows: int, threads: int) -> None:
    """Call `work(start, stop)` on every row. Each thread takes a slice, a chunk at a time."""

    def work_on_slice(start: int, stop: int) -> None:
        for first in range(start, stop, _ROWS_IN_CHUNK):
            work(first, min(first + _ROWS_IN_CHUNK, stop))

    in_slices(work_on_slice, rows, threads)
