"""Compiled agents at many deals: playing for their seats, and saying what they would do."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import lowest, scratch
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.policies.signature import (
    CALLER,
    CALLER_UNLESS_FORCED,
    FINISHED,
    WORKSPACE,
    consult,
    decide,
    key_of_decision,
    slipped,
)
from redpoint_env.core.rules.cards import NO_CARD, Card, is_single
from redpoint_env.core.rules.generator import fraction
from redpoint_env.core.rules.state import OVER, Deal
from redpoint_env.core.rules.turn import legal_cards


@compiled(inline=True)
def _seated_choice(deal: Deal, lineup: np.ndarray, dice: Any, policies: np.ndarray) -> Card:
    """The mover's card, or NO_CARD if Python must be asked for it."""
    mover = lineup[deal.player]
    if mover <= CALLER:
        legal = legal_cards(deal)
        return lowest(legal) if mover == CALLER_UNLESS_FORCED and is_single(legal) else NO_CARD
    return decide(policies[mover], deal, dice) if policies[mover].address else NO_CARD


_play_on = play_out_by(_seated_choice)


@compiled
def play_rows_on(
    deals: np.ndarray,
    lineups: np.ndarray,
    dice: np.ndarray,
    policies: np.ndarray,
    waiting: np.ndarray,
    start: int,
) -> None:
    """Let compiled agents move in as many rows from `start` as `waiting` has room for.

    `waiting` gets FINISHED, or the line-up's entry for who must move next.
    """
    for index in range(len(waiting)):
        deal, lineup = deals[start + index], lineups[start + index]
        _play_on(deal, lineup, dice[start + index], policies)
        waiting[index] = FINISHED if deal.phase == OVER else lineup[deal.player]


@compiled
def gather(waiting: np.ndarray, mover: int, start: int, rows: np.ndarray) -> int:
    """Write the rows that wait for one agent, and return how many they are."""
    found = 0
    for index in range(len(waiting)):
        rows[found] = start + index
        found += waiting[index] == mover
    return found


@compiled
def ask(policies: np.ndarray, deals: np.ndarray, workspaces: np.ndarray) -> Card:
    """`consult` for Python, which passes arrays of one record."""
    return consult(policies[0], deals[0], workspaces[0])


@compiled
def ask_rows(
    policies: np.ndarray,
    deals: np.ndarray,
    dice: np.ndarray,
    rows: np.ndarray,
    cards: np.ndarray,
    values: np.ndarray,
) -> None:
    """Write a policy's card in these rows; and if `values` has rows, its legal cards' values."""
    workspace = scratch(1, WORKSPACE)[0]
    for index in range(len(rows)):
        deal, key = deals[rows[index]], dice[rows[index]]
        if not len(values):
            cards[index] = decide(policies[0], deal, key)
            continue
        workspace.rng, workspace.explain = key_of_decision(deal, key), True
        cards[index] = consult(policies[0], deal, workspace)
        for card in each(legal_cards(deal)):
            values[index, card] = workspace.values[card]


@compiled
def draw_uniforms(deals: np.ndarray, dice: np.ndarray, tickets: np.ndarray) -> None:
    """A number in [0, 1) for the decision that each deal waits for."""
    workspace = scratch(1, WORKSPACE)[0]
    for row in range(len(deals)):
        workspace.rng = key_of_decision(deals[row], dice[row])
        tickets[row] = fraction(workspace)


@compiled
def slip_rows(deals: np.ndarray, dice: np.ndarray, epsilon: float, cards: np.ndarray) -> None:
    for row in range(len(deals)):
        if deals[row].phase != OVER:
            key = key_of_decision(deals[row], dice[row])
            cards[row] = slipped(deals[row], key, epsilon, cards[row])
