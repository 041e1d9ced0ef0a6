"""The one place that seeds players and watches them as they play."""

import contextlib
import logging
import sys
import threading
import traceback
from collections.abc import Collection, Iterator
from types import FrameType

from redpoint_env.seats.players.base import Player, player_called_in
from redpoint_env.seats.supervision.generators import seeded
from redpoint_env.util.text import printable
from redpoint_env.util.users_code import places_of, users_lines

PATIENCE = 8.0  # A move is reported after one to two times so many seconds.

_Stack = list[tuple[FrameType, int]]  # Frames with their line numbers, the innermost first.


@contextlib.contextmanager
def running(players: Collection[Player], seed: int | None) -> Iterator[None]:
    """Seed the generators that these players may draw from, and report a move that hangs.

    The generators are put back afterwards. The global ones are shared with every other thread, so
    they are touched only if there is a seed, and one of the players may draw from them.
    """
    with contextlib.ExitStack() as contexts:
        if not all(player.is_compiled for player in players):
            contexts.enter_context(_watching_for_hangs())
        may_draw = [player for player in players if player.draws]
        if may_draw and seed is not None:
            generators = [generator for player in may_draw for generator in player.generators()]
            contexts.enter_context(seeded(seed, generators))
        yield


@contextlib.contextmanager
def _watching_for_hangs() -> Iterator[None]:
    """Have another thread watch this one, for as long as the context lasts."""
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=(threading.get_ident(), done), daemon=True)
    with contextlib.suppress(RuntimeError):  # No thread starts once the main one has returned.
        watcher.start()
    try:
        yield
    finally:
        done.set()


def _watch(thread: int, done: threading.Event) -> None:
    """Look at a thread's stack now and then, and report the first move that is seen twice.

    Each call of an agent has a frame of its own, so the same frame means the same move. This costs
    the moves themselves nothing.
    """
    earlier_call = None
    while not done.wait(PATIENCE):
        innermost = sys._current_frames().get(thread)  # noqa: SLF001
        stack = list(traceback.walk_stack(innermost))
        call, player = _call_under_way(stack)
        if player is not None and call is earlier_call:
            _report_hang(player, stack)
            return
        earlier_call = call


def _call_under_way(stack: _Stack) -> tuple[FrameType, Player] | tuple[None, None]:
    """The frame of the innermost call of an agent, and that agent's player."""
    for frame, _ in stack:
        player = player_called_in(frame)
        if player is not None:
            return frame, player
    return None, None


def _report_hang(player: Player, stack: _Stack) -> None:
    """Log a warning that names the player, and the lines of the user's code that it is in."""
    delay = f"{player.name} has spent over {PATIENCE:g} s on one move"
    code_lines = users_lines(places_of(reversed(stack)))
    lines = [f"redpoint: {delay}; Ctrl-C stops the run", *code_lines]
    logging.getLogger("redpoint_env").warning("\n  ".join(map(printable, lines)))
