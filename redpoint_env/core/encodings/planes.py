"""A seat's observation, and the whole state, as flat int8 arrays."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import write_plane
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, NO_CARDS, maybe
from redpoint_env.core.rules.state import (
    MOVES,
    NOBODY,
    TURNS,
    Deal,
    flips_made,
    made_up,
    order_of,
    peeked,
    plays_made,
    seat_after,
    seats_after,
)
from redpoint_env.core.rules.turn import legal_for

HAND, TABLE, LEGAL, PENDING, PEEK, FLIPPED, LAID = range(0, 7 * DECK_SIZE, DECK_SIZE)
TAKEN = LAID + MAX_PLAYERS * DECK_SIZE
SCALARS = TAKEN + MAX_PLAYERS * DECK_SIZE
PLAYERS, ORDER, TURN, PHASE, TO_MOVE, STOCK_SIZE, FIVE_OWNER, SWEEP = range(SCALARS, SCALARS + 8)
BASIC_SIZE = SWEEP + 1

MOVE_WIDTH = 3  # Seat, card and target, each plus one.
HISTORY_SIZE = MOVES * MOVE_WIDTH

# The state is an observation from some seat, without its peek, and then these.
STATE_HANDS = BASIC_SIZE
STATE_STOCK = STATE_HANDS + MAX_PLAYERS * DECK_SIZE
STATE_SIZE = STATE_STOCK + DECK_SIZE


@compiled(inline=True)
def write_basic(deal: Deal, seat: int, out: np.ndarray, at: int) -> None:
    """Write the planes and scalars into a contiguous array, `at` bytes in."""
    write_plane(deal.hands[seat], out, at + HAND)
    write_plane(deal.table, out, at + TABLE)
    write_plane(legal_for(deal, seat), out, at + LEGAL)
    write_plane(maybe(deal.pending), out, at + PENDING)
    write_plane(maybe(peeked(deal, seat)), out, at + PEEK)
    known = ~made_up(deal)
    write_plane(deal.flipped & known, out, at + FLIPPED)
    for places in range(MAX_PLAYERS):
        # The sets of an empty seat are empty.
        other = seat_after(deal, seat, places) if places < deal.players else places
        write_plane(deal.laid[other] & known, out, at + LAID + places * DECK_SIZE)
        write_plane(deal.piles[other], out, at + TAKEN + places * DECK_SIZE)
    scalars = out[at:]
    scalars[PLAYERS] = deal.players
    scalars[ORDER] = order_of(deal, seat)
    scalars[TURN] = deal.turn
    scalars[PHASE] = deal.phase
    scalars[TO_MOVE] = seats_after(deal, seat, deal.player)
    scalars[STOCK_SIZE] = TURNS - flips_made(deal)
    owned = deal.five_owner != NOBODY
    scalars[FIVE_OWNER] = seats_after(deal, seat, deal.five_owner) + 1 if owned else 0
    scalars[SWEEP] = deal.sweep


@compiled
def write_history(deal: Deal, seat: int, out: np.ndarray) -> None:
    for index in range(HISTORY_SIZE):
        out[index] = 0
    mover = deal.leader
    for move in range(plays_made(deal) + flips_made(deal)):
        is_flip = move & 1
        if move >= 2 * deal.known_from:
            out[move * MOVE_WIDTH] = seats_after(deal, seat, mover) + 1
            out[move * MOVE_WIDTH + 1] = (deal.stock if is_flip else deal.plays)[move >> 1] + 1
            out[move * MOVE_WIDTH + 2] = deal.targets[move] + 1
        mover = seat_after(deal, mover, is_flip)


@compiled(inline=True)
def write_state(deal: Deal, seat: int, out: np.ndarray) -> None:
    write_basic(deal, seat, out, 0)
    write_plane(legal_for(deal, deal.player), out, LEGAL)
    write_plane(NO_CARDS, out, PEEK)
    for places in range(MAX_PLAYERS):
        other = seat_after(deal, seat, places) if places < deal.players else places
        write_plane(deal.hands[other], out, STATE_HANDS + places * DECK_SIZE)
    write_plane(NO_CARDS, out, STATE_STOCK)
    flips = flips_made(deal)
    for turn in range(TURNS):  # Over all turns, so that there is no branch to mispredict.
        out[STATE_STOCK + deal.stock[turn]] = max(turn - flips + 1, 0)
