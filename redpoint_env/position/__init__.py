"""A position as one line of text, from one seat's knowledge. docs/analysis.md has the notation."""

import contextlib

from redpoint_env.game.deal import View
from redpoint_env.game.rules import Rules
from redpoint_env.position.history import view_after, written_moves
from redpoint_env.position.notation import PositionError, read_fields
from redpoint_env.position.snapshot import snapshot_of, view_like
from redpoint_env.util.checks import shown

__all__ = ["PositionError", "format_position", "parse_position"]


def format_position(view: View) -> str:
    """The line of text that `parse_position` turns back into an equal view.

    The view of a snapshot is written as that snapshot. Any other has its moves, and says how many
    turns of them are `invented`.

    Args:
        view: What one seat knows.

    >>> from redpoint_env import Game
    >>> view = Game(seed=0).view()
    >>> parse_position(format_position(view)) == view
    True
    """
    if not isinstance(view, View):
        raise TypeError(f"a position is one seat's View, from game.view(seat), not {shown(view)}")
    if view.known_from >= max(view.turn, 1):
        with contextlib.suppress(PositionError):
            if parse_position(snapshot := snapshot_of(view)) == view:
                return snapshot
    moves = [str(move) for move in written_moves(view)]
    fields = {
        "hand": " ".join(map(str, view.hand)) or "-",
        "invented": str(view.known_from or ""),
        "start": " ".join(map(str, view.opening_table)),
        "moves": ", ".join(" ".join(moves[turn : turn + 2]) for turn in range(0, len(moves), 2)),
        "peek": "" if view.peek is None else view.peek.name,
        "leader": str(view.leader or ""),
        "seat": "" if view.seat == view.player else str(view.seat),
        "rules": "" if view.rules == Rules() else str(view.rules),
    }
    return " / ".join(f"{label} {text}" for label, text in fields.items() if text)


def parse_position(text: str) -> View:
    """The view that a line describes, or a `PositionError` if no deal could show it.

    Args:
        text: A hand with the moves so far, or with the table and the piles. The latter, a
            snapshot, gets a made-up history that leads to it, and `known_from` says so.

    >>> parse_position("hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD").table
    (2H, 5S, 7C, KD)
    """
    if not isinstance(text, str):
        raise TypeError(f"a position is a line of text, not {shown(text)}")
    try:
        fields = read_fields(text)
        return view_after(fields) if fields.table is None else view_like(fields)
    except (ValueError, TypeError) as error:
        raise PositionError(str(error)) from None
