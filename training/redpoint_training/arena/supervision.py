"""Running users' bots: seeded, named if they hang, and unable to end the process in silence."""

import contextlib
import logging
import os
import sys
import threading
import traceback
from collections.abc import Collection, Iterable, Iterator
from types import FrameType
from typing import NoReturn

from redpoint_agents.user_bots.reseeding import are_compiled, seeded_chance
from redpoint_agents.user_bots.sources import is_users
from redpoint_env.seats.players import asked_in
from redpoint_env.util.text import printable

PATIENCE = 8.0  # A move is reported after one to two times so many seconds.
_end_process = os._exit
_supervised: list[tuple[int, int]] = []  # Each is a process and a thread.


@contextlib.contextmanager
def supervised(seed: int, players: Collection[object] = ()) -> Iterator[None]:
    """Compiled players need none of this, so for them alone nothing is touched."""
    if are_compiled(players):
        yield
        return
    place, done = (os.getpid(), threading.get_ident()), threading.Event()
    with contextlib.suppress(RuntimeError):  # No thread starts once the main one has returned.
        threading.Thread(target=_watch, args=(place[1], done), daemon=True).start()
    _supervised.append(place)
    try:
        os._exit = _exit_by_raising
        with seeded_chance(seed, players):
            yield
    finally:
        done.set()
        _supervised.remove(place)
        os._exit = _exit_by_raising if _supervised else _end_process


def _exit_by_raising(status: int) -> NoReturn:
    """A status of 0 would pass for a finished run. Raised, it is reported as the bot's error."""
    if status == 0 and (os.getpid(), threading.get_ident()) in _supervised:
        raise SystemExit("it called os._exit(0)")
    _end_process(status)


def _watch(thread: int, done: threading.Event) -> None:
    """Look at a thread's stack now and then, which costs the moves themselves nothing."""
    earlier = None
    while not done.wait(PATIENCE):
        stack = list(traceback.walk_stack(sys._current_frames().get(thread)))  # noqa: SLF001
        move = next((frame for frame, _ in stack if asked_in(frame) is not None), None)
        if move is not None and move is earlier and (player := asked_in(move)):
            delay = f"{player.name} has spent over {PATIENCE:g} s on one move"
            lines = [f"redpoint: {delay}; Ctrl-C stops the run", *_users_lines(reversed(stack))]
            logging.getLogger("redpoint_env").warning("\n".join(map(printable, lines)))
            return
        earlier = move


def origin(error: BaseException | None) -> list[str]:
    """The lines of a user's code that led to an error, since the command prints no traceback."""
    return _users_lines(traceback.walk_tb(error.__traceback__) if error else ())


def _users_lines(stack: Iterable[tuple[FrameType, int]]) -> list[str]:
    lines = []
    for frame, line in stack:
        if is_users(frame.f_globals.get("__name__")):
            # Code that was sent to a worker by value has lost its own file name.
            file = frame.f_globals.get("__file__") or frame.f_code.co_filename
            lines.append(f"  in {frame.f_code.co_name}, {file}, line {line}")
    return lines[:3] + lines[3:][-1:]  # The middle of a recursion says nothing new.
