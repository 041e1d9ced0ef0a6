"""Starting worker processes, which do not outlive the process that started them."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable

import loky
import psutil

# The workers already share out the cores, so numerical libraries in each keep to one thread.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_POLL_SECONDS = 0.5


def start_processes(count: int, prepare: Callable[[], None] | None = None) -> loky.Executor:
    """An executor of new interpreters, which need no `__main__` guard. Each calls `prepare`."""
    return loky.ProcessPoolExecutor(
        count, initializer=_set_up_worker, initargs=(os.getpid(), prepare), env=_ONE_THREAD
    )


def _set_up_worker(parent_pid: int, prepare: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is left to the parent.
    threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()
    if prepare is not None:
        prepare()


def _exit_with_parent(parent_pid: int) -> None:
    """End this process once its parent has ended. On Windows, `os.getppid` would never tell."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent_pid)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_POLL_SECONDS)
    os._exit(1)  # `sys.exit` would end this thread alone.
