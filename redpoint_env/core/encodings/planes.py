"""A seat's observation, and the whole state, as flat int8 arrays.

A plane is a set of cards, written as 52 bytes of 0 or 1. Whatever is by seat starts with the
observer's own, and goes on in playing order. `game/encodings.py` names these parts for users.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import write_plane
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, NO_CARDS, maybe
from redpoint_env.core.rules.state import (
    MOVES,
    NOBODY,
    TURNS,
    Deal,
    card_moved,
    flips_made,
    is_flip,
    made_up,
    order_of,
    peeked,
    play_move,
    plays_made,
    seat_after,
    seat_or_empty_after,
    seats_after,
)
from redpoint_env.core.rules.turn import legal_for

# Where each part of the basic observation starts. LAID and TAKEN have a plane for each seat.
HAND = 0
TABLE = HAND + DECK_SIZE
LEGAL = TABLE + DECK_SIZE
PENDING = LEGAL + DECK_SIZE
PEEK = PENDING + DECK_SIZE
FLIPPED = PEEK + DECK_SIZE
LAID = FLIPPED + DECK_SIZE
TAKEN = LAID + MAX_PLAYERS * DECK_SIZE
SCALARS = TAKEN + MAX_PLAYERS * DECK_SIZE
PLAYERS, ORDER, TURN, PHASE, TO_MOVE, STOCK_SIZE, FIVE_OWNER, SWEEP = range(SCALARS, SCALARS + 8)
BASIC_SIZE = SWEEP + 1

# The history has these for each move. One is added to each, so that 0 can mean none.
MOVE_WIDTH = 3
_MOVER, _CARD, _TARGET = range(MOVE_WIDTH)
HISTORY_SIZE = MOVES * MOVE_WIDTH

# The state is an observation from some seat, without its peek, and then these.
STATE_HANDS = BASIC_SIZE
STATE_STOCK = STATE_HANDS + MAX_PLAYERS * DECK_SIZE  # By card: its place in the stock, from 1.
STATE_SIZE = STATE_STOCK + DECK_SIZE


@compiled(inline=True)
def write_basic(deal: Deal, seat: int, out: NDArray[np.int8]) -> None:
    """Write a seat's planes and scalars at the start of a contiguous array."""
    write_plane(deal.hands[seat], out, HAND)
    write_plane(deal.table, out, TABLE)
    write_plane(legal_for(deal, seat), out, LEGAL)
    write_plane(maybe(deal.pending), out, PENDING)
    write_plane(maybe(peeked(deal, seat)), out, PEEK)
    known = ~made_up(deal)
    write_plane(deal.flipped & known, out, FLIPPED)
    for places in range(MAX_PLAYERS):
        other = seat_or_empty_after(deal, seat, places)
        write_plane(deal.laid[other] & known, out, LAID + places * DECK_SIZE)
        write_plane(deal.piles[other], out, TAKEN + places * DECK_SIZE)
    out[PLAYERS] = deal.players
    out[ORDER] = order_of(deal, seat)
    out[TURN] = deal.turn
    out[PHASE] = deal.phase
    out[TO_MOVE] = seats_after(deal, seat, deal.player)
    out[STOCK_SIZE] = TURNS - flips_made(deal)
    if deal.five_owner == NOBODY:
        out[FIVE_OWNER] = 0
    else:
        out[FIVE_OWNER] = seats_after(deal, seat, deal.five_owner) + 1
    out[SWEEP] = deal.sweep


@compiled
def write_history(deal: Deal, seat: int, out: NDArray[np.int8]) -> None:
    """Write the moves so far. Those that were made up, or are yet to come, are zeros."""
    for index in range(HISTORY_SIZE):
        out[index] = 0
    first_known = play_move(deal.known_from)
    mover = deal.leader
    for move in range(plays_made(deal) + flips_made(deal)):
        if move >= first_known:
            at = move * MOVE_WIDTH
            out[at + _MOVER] = seats_after(deal, seat, mover) + 1
            out[at + _CARD] = card_moved(deal, move) + 1
            out[at + _TARGET] = deal.targets[move] + 1
        if is_flip(move):
            mover = seat_after(deal, mover, 1)


@compiled(inline=True)
def write_state(deal: Deal, seat: int, out: NDArray[np.int8]) -> None:
    """Write the whole deal, hidden cards too, with the seats counted from this one."""
    write_basic(deal, seat, out)
    write_plane(legal_for(deal, deal.player), out, LEGAL)
    write_plane(NO_CARDS, out, PEEK)
    for places in range(MAX_PLAYERS):
        other = seat_or_empty_after(deal, seat, places)
        write_plane(deal.hands[other], out, STATE_HANDS + places * DECK_SIZE)
    write_plane(NO_CARDS, out, STATE_STOCK)
    flips = flips_made(deal)
    for turn in range(flips, TURNS):
        out[STATE_STOCK + deal.stock[turn]] = turn - flips + 1
