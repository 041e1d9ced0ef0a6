"""The notice that explains a long compile, so that a first run does not seem to hang."""

import logging
import time
from typing import Any

from numba.core import event

from redpoint_env.compiler import choice
from redpoint_env.compiler.store import Store

QUIET_SECONDS = 4.0  # Compiling that takes no longer than this needs no notice.


class _CompileTimer(event.Listener):
    """Adds up the time spent compiling our functions, and gives the notice once it grows long."""

    def __init__(self) -> None:
        self.dispatchers: set[Any] = set()  # Ours. Numba also reports on a user's own functions.
        self._depth = 0  # Compiles nest, since a callee is compiled in the midst of its caller.
        self._seconds = 0.0
        self._last_event_time = 0.0

    def on_start(self, compile_event: Any) -> None:
        self._update(compile_event, depth_change=1)

    def on_end(self, compile_event: Any) -> None:
        self._update(compile_event, depth_change=-1)

    def _update(self, compile_event: Any, depth_change: int) -> None:
        has_given_notice = self._seconds > QUIET_SECONDS
        if has_given_notice or compile_event.data["dispatcher"] not in self.dispatchers:
            return
        now = time.monotonic()
        if self._depth > 0:
            self._seconds += now - self._last_event_time
        self._depth += depth_change
        self._last_event_time = now
        if self._seconds > QUIET_SECONDS:
            # With logging not set up, this goes to stderr.
            logging.getLogger("redpoint_env").warning(_notice_text())


def _notice_text() -> str:
    wait = "a minute or two with Numba's stock compiler" if choice.IS_STOCK else "half a minute"
    later = "The result is cached for later runs."
    if Store.is_failing:
        later = (
            "The result cannot be kept, so every run will compile again. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to."
        )
    return f"redpoint: compiling for this computer, which can take {wait}. {later}"


_timer = _CompileTimer()
event.register("numba:compile", _timer)


def time_compiles_of(dispatcher: Any) -> None:
    """Count the time that a function takes to compile toward the notice."""
    _timer.dispatchers.add(dispatcher)
