"""Worker processes in which a move has a time limit, and a crash costs only the task under way.

Each process has a thread in the parent that hands it one task at a time and watches its
`MoveClock`. A process whose move is overdue writes its stack to a file and ends itself. If it
cannot even do that, the thread kills it. The next task gets a new process.
"""

import contextlib
import faulthandler
import mmap
import os
import queue
import re
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import loky

from redpoint_env.compiler.delays import watch_delays
from redpoint_env.seats.supervision import clock
from redpoint_env.seats.supervision.clock import STATUS_SIZE, Move, MoveClock
from redpoint_env.util.users_code import users_lines
from redpoint_training.parallel.packing import pack, run_packed
from redpoint_training.parallel.pools import Result, Started, Task
from redpoint_training.parallel.processes import start_processes

LOAD_SECONDS = 60.0  # For a bot's file to be imported, and the bot to be made.
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2.0  # For an overdue process to write its stack.
_TASKS_PER_WORKER = 2  # Started at once. Few, since all may be those of a bot that hangs.
# A frame, as `faulthandler` writes it.
_FRAME = re.compile(r'File "(?P<file>.*)", line (?P<line>\d+) in (?P<function>.*)')


class WorkerStoppedError(ChildProcessError):
    """A worker was stopped, or died. The message is what to say of the bot that it was running.

    Attributes:
        move: The move that was under way, if any.
        lines: Where the user's code was, if that is known.
    """

    def __init__(self, fault: str, move: Move | None, lines: list[str]) -> None:
        super().__init__(fault)
        self.move = move
        self.lines = lines


class TimedPool:
    """A pool of `count` processes. A task whose process is lost raises `WorkerStoppedError`."""

    def __init__(self, count: int, move_seconds: float) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="redpoint-", ignore_cleanup_errors=True)
        self._closing = threading.Event()
        self._workers = [
            _Worker(Path(self._folder.name, str(number)), move_seconds, self._closing)
            for number in range(count)
        ]
        # The worker that was used last is taken first, since its process is already running.
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(count, thread_name_prefix="redpoint-referee")

    def capacity(self) -> int:
        return _TASKS_PER_WORKER * len(self._workers)

    def starter(self, function: Callable[[Task], Result]) -> Callable[[Task], Started[Result]]:
        packed_function = pack(function)

        def start(task: Task) -> Started[Result]:
            return self._threads.submit(self._run_on_idle_worker, packed_function, pack(task))

        return start

    def _run_on_idle_worker(self, function: bytes, task: bytes) -> Any:
        worker = self._idle.get()
        try:
            return worker.run(function, task)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        self._closing.set()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._folder.cleanup()


class _Worker:
    """The parent's handle on one process at a time, and on the two files through which it reports.

    The status file is that of its `MoveClock`. The stack file gets its stack as it dies.
    """

    def __init__(self, stem: Path, move_seconds: float, closing: threading.Event) -> None:
        status_file = stem.with_suffix(".status")
        status_file.write_bytes(bytes(STATUS_SIZE))
        self._stack_file = stem.with_suffix(".stack")
        self._clock = MoveClock(_mapped(status_file), move_seconds, LOAD_SECONDS)
        self._set_up = partial(
            _set_up_process, status_file, self._stack_file, move_seconds, LOAD_SECONDS
        )
        self._closing = closing
        self._process: loky.Executor | None = None

    def run(self, function: bytes, task: bytes) -> Any:
        """Run a packed task, and return its result. If the process is lost, say how."""
        if self._process is None:
            self._stack_file.write_text("")
            self._clock.clear()
            self._process = start_processes(1, self._set_up)

        with contextlib.suppress(BrokenExecutor):
            future = self._process.submit(run_packed, function, task)
            while not self._clock.is_overdue(_GRACE_SECONDS):
                if self._closing.is_set():
                    raise CancelledError
                if wait([future], _POLL_SECONDS).done:
                    return future.result()

        # The process has died, or it is overdue and has failed to end itself.
        fault = self._clock.complaint() if self._clock.is_overdue() else "ended its process"
        self._kill()
        raise WorkerStoppedError(fault, self._clock.move(), self._users_lines())

    def _users_lines(self) -> list[str]:
        """The lines of the user's code in the stack that the process left, the innermost last."""
        frames = _FRAME.finditer(self._stack_file.read_text(errors="replace"))
        places = [(frame["function"], frame["file"], int(frame["line"])) for frame in frames]
        return users_lines(reversed(places))

    def _kill(self) -> None:
        if self._process is not None:
            self._process.shutdown(kill_workers=True)
            self._process = None

    def close(self) -> None:
        self._kill()
        self._clock.close()


def _mapped(status_file: Path) -> mmap.mmap:
    with status_file.open("r+b") as file:
        return mmap.mmap(file.fileno(), STATUS_SIZE)


def _set_up_process(
    status_file: Path, stack_file: Path, move_seconds: float, load_seconds: float
) -> None:
    """In a new process: start its clock, and have a crash or an overdue move write the stack."""
    own_clock = MoveClock(_mapped(status_file), move_seconds, load_seconds)
    clock.in_use = own_clock
    watch_delays(own_clock.pause, own_clock.resume)  # A bot is not charged for the compiler's time.
    stack = stack_file.open("w")
    faulthandler.enable(stack, all_threads=False)
    threading.Thread(target=_exit_if_overdue, args=(own_clock, stack), daemon=True).start()


def _exit_if_overdue(own_clock: MoveClock, stack: TextIO) -> None:
    """Wait until a move is overdue; then write the stack and end this process."""
    # A move that ends within this grace is reported by the clock itself, and the process lives on.
    while not own_clock.is_overdue(grace=_POLL_SECONDS):
        time.sleep(_POLL_SECONDS)
    faulthandler.dump_traceback(stack)
    os._exit(1)
