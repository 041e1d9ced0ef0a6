"""A limit on the time of a move, in a worker process whose parent looks on.

Before each call of an agent's code, the worker writes the deadline and the position into a small
status file, which both processes have mapped. So the parent can tell who was to move, and in which
position, even if the worker has crashed or can no longer run any Python.
"""

import contextlib
import math
import mmap
import struct
from collections.abc import Callable, Iterator
from time import monotonic
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.deal import View, view_of
from redpoint_env.game.rules import Rules

Answer = TypeVar("Answer")

# The status file holds the deadline, and then the fields of a `Move`.
_DEADLINE = struct.Struct("d")
_MOVE = struct.Struct(f"qq{DEAL.itemsize}s")
_MOVE_OFFSET = _DEADLINE.size
STATUS_SIZE = _DEADLINE.size + _MOVE.size

_IDLE = 0.0  # The deadline while no agent's code runs.
_PAUSED = math.inf  # The deadline while the clock is stopped.
_LOADING = -1  # The row while a bot is being loaded.


class TooSlowError(Exception):
    """A move has ended, but after its time."""


class Move(NamedTuple):
    """A call of an agent's code, about a seat in a row of some games."""

    row: int
    seat: int
    record: bytes  # The whole deal in that row.

    def view(self, rules: Rules) -> View:
        """What the agent was shown."""
        deals = np.frombuffer(bytearray(self.record), DEAL)
        return view_of(rules, deals, 0, self.seat)


class MoveClock:
    """The status file, as either process sees it. The worker writes it, and both read it.

    A deadline is a value of `time.monotonic`, which is the same in both processes.
    """

    def __init__(self, status: mmap.mmap, move_seconds: float, load_seconds: float) -> None:
        self._status = status
        # An array of one float. It is written in one store, so it is never read half written.
        self._deadline = memoryview(status)[: _DEADLINE.size].cast("d")
        self._move_seconds = move_seconds
        self._load_seconds = load_seconds
        self._pauses = 0
        self._seconds_left_at_pause = 0.0

    def timed(
        self,
        deals: NDArray[np.void],
        row: int,
        seat: int,
        function: Callable[..., Answer],
        arguments: tuple[object, ...],
    ) -> Answer:
        """Call an agent's code about a seat in a row. If it answers late, raise `TooSlowError`."""
        deadline = self._deadline
        if deadline[0] != _IDLE:  # A bot that searches asks other agents, in its own time.
            return function(*arguments)
        record = deals[row : row + 1].tobytes()
        _MOVE.pack_into(self._status, _MOVE_OFFSET, row, seat, record)
        deadline[0] = monotonic() + self._move_seconds
        try:
            answer = function(*arguments)
            if deadline[0] < monotonic():
                raise TooSlowError(self.complaint())
            return answer
        finally:
            deadline[0] = _IDLE

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """Time the loading of a bot, which has a limit of its own."""
        _MOVE.pack_into(self._status, _MOVE_OFFSET, _LOADING, 0, b"")
        self._deadline[0] = monotonic() + self._load_seconds
        try:
            yield
        finally:
            self._deadline[0] = _IDLE

    def pause(self) -> None:
        """Stop the clock, until `resume` has been called as often."""
        self._pauses += 1
        if self._pauses == 1 and self._deadline[0] != _IDLE:
            self._seconds_left_at_pause = self._deadline[0] - monotonic()
            self._deadline[0] = _PAUSED

    def resume(self) -> None:
        """Undo one `pause`."""
        self._pauses -= 1
        if self._pauses == 0 and self._deadline[0] == _PAUSED:
            self._deadline[0] = monotonic() + self._seconds_left_at_pause

    def is_overdue(self, grace: float = 0.0) -> bool:
        """Whether an agent's code is running, more than `grace` seconds past its time."""
        # The time is read first, or a move that ended in time between the two could seem late.
        now = monotonic()
        deadline = self._deadline[0]
        return deadline != _IDLE and deadline < now - grace

    def move(self) -> Move | None:
        """The move that is under way, if any."""
        row, seat, record = _MOVE.unpack_from(self._status, _MOVE_OFFSET)
        if self._deadline[0] == _IDLE or row == _LOADING:
            return None
        return Move(row, seat, record)

    def complaint(self) -> str:
        """What to say of an agent whose code is overdue."""
        if self.move() is None:
            return f"took more than {self._load_seconds:g} s to load"
        return f"took more than {self._move_seconds:g} s over a move"

    def clear(self) -> None:
        """Forget what a process that has ended was doing."""
        self._deadline[0] = _IDLE

    def close(self) -> None:
        """Unmap the status file."""
        self._deadline.release()
        self._status.close()


in_use: MoveClock | None = None  # The clock of this process. Only a timed worker has one.
