"""The signature of a compiled policy, `policy(view, mind) -> card`, and the loop that calls one."""

from typing import Any

import numpy as np

from redpoint_env.core.cards import DECK_SIZE, Card, is_single, only
from redpoint_env.core.chance import branch
from redpoint_env.core.jit import compiled
from redpoint_env.core.knowledge import conceal
from redpoint_env.core.machine import call_at, copy_record, lowest, scratch
from redpoint_env.core.state import DEAL, OVER, Deal, has_moved
from redpoint_env.core.turn import act, legal_cards

# All that a policy is given besides its view.
MIND = np.dtype(
    [
        ("rng", np.uint64),
        ("settings", np.int64),  # The address of the policy's own array.
        ("explain", np.bool_),  # Whether `values` is wanted, even for a single legal card.
        ("values", np.float64, DECK_SIZE),
    ],
    align=True,
)
Mind = Any

# An agent, as compiled code knows it. Without an address, Python plays for it.
POLICY = np.dtype([("address", np.int64), ("settings", np.int64), ("cheats", np.bool_)], align=True)
Policy = Any

# A line-up holds, for each seat, an index into an array of POLICY, or this.
CALLER = -1
FINISHED = -2


@compiled
def consult(policy: Policy, deal: Deal, mind: Mind) -> Card:
    """Ask a compiled policy for the move, showing it the mover's view unless it cheats."""
    view = scratch(1, DEAL)[0]
    if policy.cheats:
        copy_record(deal, view)
        view.rng = 0
    else:
        conceal(deal, deal.player, view)
    mind.settings = policy.settings
    return call_at(policy.address, view, mind)


@compiled
def decide(policy: Policy, deal: Deal, dice: Any) -> Card:
    """A policy's move, by a generator that depends on `dice` and on which decision this is."""
    legal = legal_cards(deal)
    if is_single(legal):
        return lowest(legal)
    mind = scratch(1, MIND)[0]
    mind.rng, mind.explain = branch(dice, deal.turn * OVER + deal.phase), False
    card = consult(policy, deal, mind)
    if card < 0 or card >= DECK_SIZE or not legal & only(card):
        raise ValueError("a compiled policy returned an illegal card")
    return card


@compiled
def play_on(
    deal: Deal, lineup: np.ndarray, dice: Any, policies: np.ndarray, skip_forced: bool
) -> int:
    """Let compiled policies move; return FINISHED, or the line-up's entry for who must."""
    while deal.phase != OVER:
        mover = lineup[deal.player]
        if mover == CALLER:
            legal = legal_cards(deal)
            if not (skip_forced and is_single(legal) and has_moved(deal, deal.player)):
                return CALLER
            card = lowest(legal)
        elif policies[mover].address:
            card = decide(policies[mover], deal, dice)
        else:
            return mover
        act(deal, card)
    return FINISHED


@compiled
def play_rows_on(
    deals: np.ndarray,
    lineups: np.ndarray,
    dice: np.ndarray,
    policies: np.ndarray,
    skip_forced: bool,
    waiting: np.ndarray,
    start: int,
) -> None:
    """`play_on` in as many rows from `start` as `waiting` has room for."""
    for index in range(len(waiting)):
        row = start + index
        waiting[index] = play_on(deals[row], lineups[row], dice[row], policies, skip_forced)


@compiled
def ask(policies: np.ndarray, deals: np.ndarray, minds: np.ndarray) -> Card:
    """`consult` for Python, which passes arrays of one record."""
    return consult(policies[0], deals[0], minds[0])
