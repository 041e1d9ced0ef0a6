"""Hearing when a thread is held up by the compiler."""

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
