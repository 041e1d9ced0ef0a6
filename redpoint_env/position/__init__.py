"""A position as one line of text, from one seat's knowledge. docs/analysis.md has the notation."""

import contextlib

from redpoint_env.game.deal import View
from redpoint_env.position.history import history_of, view_from_history
from redpoint_env.position.notation import PositionError, read_fields
from redpoint_env.position.snapshot import snapshot_of, view_from_snapshot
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
    is_all_made_up = view.known_from > 0 and view.known_from >= view.turn
    if is_all_made_up:
        # The snapshot will do only if reading it makes up the very same history.
        snapshot = snapshot_of(view)
        with contextlib.suppress(PositionError):
            if parse_position(snapshot) == view:
                return snapshot
    return history_of(view)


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
        return view_from_snapshot(fields) if fields.is_snapshot else view_from_history(fields)
    except (ValueError, TypeError) as error:
        raise PositionError(str(error)) from None
