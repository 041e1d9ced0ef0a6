"""What policies share: saying what they think of each card, and letting a search be stopped."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import heed_stop, lowest
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.rules.cards import Card, Cards
from redpoint_env.core.rules.generator import scramble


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
    for card in each(cards):
        workspace.values[card] = 0.0


@compiled
def divide_values(cards: Cards, workspace: Workspace, divisor: float) -> None:
    for card in each(cards):
        workspace.values[card] /= divisor


@compiled
def _heed_stop() -> None:
    heed_stop()


@compiled(inline=True)
def stay_stoppable(ticket: int) -> None:
    """For each step of a search. One different ticket in 32,768 lets Ctrl-C end it."""
    if scramble(np.uint64(ticket)) >> np.uint64(49) == 1:
        _heed_stop()
