"""Callbacks for when the compiler holds a thread up, so that a timer can leave that time out."""

from collections.abc import Callable

from numba.core import event


def watch_delays(begins: Callable[[], None], ends: Callable[[], None]) -> None:
    """Call these as compiling, or loading compiled code, begins and ends. The calls may nest."""

    class Listener(event.Listener):
        def on_start(self, _: object) -> None:
            begins()

        def on_end(self, _: object) -> None:
            ends()

    event.register("numba:compiler_lock", Listener())
