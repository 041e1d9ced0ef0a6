"""A limit on the time of a move, in a worker process whose parent looks on.

Before each call of an agent's code, the worker notes the deadline and the position in a small file
that both processes have mapped into memory. So the parent can tell who was to move, and in which
position, even if the worker has crashed or can no longer run any Python.
"""

import contextlib
import math
import mmap
import struct
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.deal import View, view_of
from redpoint_env.game.rules import Rules

_DEADLINE = struct.Struct("d")
_MOVE = struct.Struct(f"qq{DEAL.itemsize}s")
NOTE_SIZE = _DEADLINE.size + _MOVE.size
_IDLE = 0.0  # The deadline while no agent's code runs.
_LOADING = -1  # The row while a bot is being loaded.


class TooSlowError(Exception):
    """A move has ended, but after its time."""


class Move(NamedTuple):
    """A call of an agent's code, about a seat in a row of some games."""

    row: int
    seat: int
    record: bytes

    def view(self, rules: Rules) -> View:
        """What the agent was shown."""
        return view_of(rules, np.frombuffer(bytearray(self.record), DEAL), 0, self.seat)


class MoveClock:
    """The note, as either process sees it. `time.monotonic` is the same for both."""

    def __init__(self, note: mmap.mmap, move_seconds: float, load_seconds: float) -> None:
        self._note = note
        # Through this view, the other process never reads a deadline that is half written.
        self._deadline = memoryview(note)[: _DEADLINE.size].cast("d")
        self._move_seconds = move_seconds
        self._load_seconds = load_seconds
        self._pauses = 0
        self._time_left = 0.0

    def timed(
        self, deals: np.ndarray, row: int, seat: int, call: Callable[..., Any], arguments: tuple
    ) -> Any:
        """Call an agent's code about a seat in a row of deals, and return its answer."""
        deadline = self._deadline
        if deadline[0] != _IDLE:  # A bot that searches asks other agents, in its own time.
            return call(*arguments)
        _MOVE.pack_into(self._note, _DEADLINE.size, row, seat, deals[row : row + 1].tobytes())
        deadline[0] = monotonic() + self._move_seconds
        try:
            answer = call(*arguments)
            if deadline[0] < monotonic():
                raise TooSlowError(self.complaint())
            return answer
        finally:
            deadline[0] = _IDLE

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """Time the loading of a bot, which has a limit of its own."""
        _MOVE.pack_into(self._note, _DEADLINE.size, _LOADING, 0, b"")
        self._deadline[0] = monotonic() + self._load_seconds
        try:
            yield
        finally:
            self._deadline[0] = _IDLE

    def pause(self) -> None:
        """Stop the clock, until `resume` has been called as often."""
        self._pauses += 1
        if self._pauses == 1 and self._deadline[0] != _IDLE:
            self._time_left = self._deadline[0] - monotonic()
            self._deadline[0] = math.inf

    def resume(self) -> None:
        """Undo one `pause`."""
        self._pauses -= 1
        if self._pauses == 0 and self._deadline[0] == math.inf:
            self._deadline[0] = monotonic() + self._time_left

    def is_overdue(self, grace: float = 0.0) -> bool:
        """Whether an agent's code is running, more than `grace` seconds past its time."""
        now = monotonic()
        return _IDLE < self._deadline[0] < now - grace

    def move(self) -> Move | None:
        """The move that is under way, if any."""
        move = Move(*_MOVE.unpack_from(self._note, _DEADLINE.size))
        return None if self._deadline[0] == _IDLE or move.row == _LOADING else move

    def complaint(self) -> str:
        """What to say of an agent whose code is overdue."""
        if self.move() is None:
            return f"took more than {self._load_seconds:g} s to load"
        return f"took more than {self._move_seconds:g} s over a move"

    def clear(self) -> None:
        """Forget what a process that has ended was doing."""
        self._deadline[0] = _IDLE

    def close(self) -> None:
        """Let go of the note's file."""
        self._deadline.release()
        self._note.close()


in_use: MoveClock | None = None  # The clock of this process. Only a timed worker has one.
