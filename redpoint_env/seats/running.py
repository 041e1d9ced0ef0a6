"""The one place that seeds players and watches them as they play."""

import contextlib
import logging
import sys
import threading
import traceback
from collections.abc import Collection, Iterator
from types import FrameType

from redpoint_env.seats.players import Player, asked_in
from redpoint_env.seats.supervision.generators import seeded
from redpoint_env.util.text import printable
from redpoint_env.util.users_code import places_of, users_lines

PATIENCE = 8.0  # A move is reported after one to two times so many seconds.


@contextlib.contextmanager
def running(players: Collection[Player], seed: int | None) -> Iterator[None]:
    """Seed the generators that these players may draw from, and report a move that hangs.

    The generators are put back afterwards. The global ones are shared with every other thread, so
    they are touched only if there is a seed, and one of the players may draw from them.
    """
    with contextlib.ExitStack() as stack:
        if not all(player.is_compiled for player in players):
            stack.enter_context(_watched())
        drawing = [player for player in players if player.draws]
        if drawing and seed is not None:
            generators = [each for player in drawing for each in player.generators()]
            stack.enter_context(seeded(seed, generators))
        yield


@contextlib.contextmanager
def _watched() -> Iterator[None]:
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=(threading.get_ident(), done), daemon=True)
    with contextlib.suppress(RuntimeError):  # No thread starts once the main one has returned.
        watcher.start()
    try:
        yield
    finally:
        done.set()


def _watch(thread: int, done: threading.Event) -> None:
    """Look at a thread's stack now and then, which costs the moves themselves nothing."""
    earlier = None
    while not done.wait(PATIENCE):
        stack = list(traceback.walk_stack(sys._current_frames().get(thread)))  # noqa: SLF001
        move = next((frame for frame, _ in stack if asked_in(frame) is not None), None)
        if move is not None and move is earlier:
            _report(move, stack)
            return
        earlier = move


def _report(move: FrameType, stack: list[tuple[FrameType, int]]) -> None:
    player = asked_in(move)
    assert player is not None
    delay = f"{player.name} has spent over {PATIENCE:g} s on one move"
    lines = [f"redpoint: {delay}; Ctrl-C stops the run", *users_lines(places_of(reversed(stack)))]
    logging.getLogger("redpoint_env").warning("\n  ".join(map(printable, lines)))
