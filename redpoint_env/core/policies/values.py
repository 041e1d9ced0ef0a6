"""Helpers for policies: the values that they give to cards, and letting a search be stopped."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import lowest, raise_if_stopped
from redpoint_env.compiler.records import Key
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.rules.cards import Card, Cards
from redpoint_env.core.rules.generator import scramble

_STOP_CHECK_SHIFT = np.uint64(64 - 15)  # It leaves 15 bits of a word: 32,768 values.


@compiled
def best_valued(cards: Cards, workspace: Workspace) -> Card:
    """The card of the highest value, the lowest of equals."""
    best = lowest(cards)
    for card in each(cards):
        if workspace.values[card] > workspace.values[best]:
            best = card
    return best


@compiled
def clear_values(cards: Cards, workspace: Workspace) -> None:
    """Set these cards' values to zero."""
    for card in each(cards):
        workspace.values[card] = 0.0


@compiled
def divide_values(cards: Cards, workspace: Workspace, divisor: float) -> None:
    """Divide these cards' values, as when sums over worlds are to become means."""
    for card in each(cards):
        workspace.values[card] /= divisor


@compiled
def _check_for_stop() -> None:
    """A function of its own, so that this seldom-run code is not part of `stay_stoppable`."""
    raise_if_stopped()


@compiled(inline=True)
def stay_stoppable(step_id: Key | int) -> None:
    """Let Ctrl-C end a search. Call it at each step, with any number that differs between steps.

    A check takes the GIL, so only about one number in 32,768 leads to one. Choosing by a hash
    spares every search a counter.
    """
    hashed = scramble(np.uint64(step_id)) >> _STOP_CHECK_SHIFT
    if hashed == 1:  # Not 0, which is the hash of 0, a number that may come up often.
        _check_for_stop()
