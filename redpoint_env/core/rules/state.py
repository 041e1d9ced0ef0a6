"""The record that holds one deal, and what can be read straight off it."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.core.rules.cards import MAX_PLAYERS, NO_CARD, NO_CARDS, Card, Cards, maybe

TURNS = 24
LAST_TURN = TURNS - 1
MOVES = 2 * TURNS  # A turn is a play and a flip.
OPENING_TABLE = 4
MAX_LEGAL = 12  # A whole hand, with two players.
NOBODY = -1
NO_SWEEP = 0

# Phases: what the player to move is asked for.
PLAY, PLAY_TARGET, FLIP_TARGET, OVER = range(4)

USUAL_RED_FIVE_PAYMENT = 10

# House rules, in the order of their names in `Rules`.
IF_MATCHING, COMPULSORY, OPTIONAL = range(3)
TOGETHER, IN_PILE, NO_FIVE_BONUS = range(3)
STANDARD, ANY_THREE, FOUR_ONLY = range(3)

# A view is the same record with all that its seat cannot know blanked, and is compared as bytes,
# so the record has no padding.
DEAL = np.dtype(
    [
        ("hands", np.int64, MAX_PLAYERS),
        ("piles", np.int64, MAX_PLAYERS),
        ("laid", np.int64, MAX_PLAYERS),  # Played or flipped by a seat, and left on the table.
        ("table", np.int64),
        ("flipped", np.int64),
        ("rng", np.uint64),  # Used for dealing alone, so play never changes the next deal.
        ("player", np.int8),
        ("turn", np.int8),
        ("phase", np.int8),
        ("pending", np.int8),  # The card awaiting its target.
        ("leader", np.int8),
        ("five_owner", np.int8),  # Who has the double red five.
        ("sweep", np.int8),  # The rank of which three were dealt to the table.
        ("viewer", np.int8),  # Whose view this is; NOBODY in a whole deal.
        ("players", np.int8),
        ("capture", np.int8),
        ("double_red_five", np.int8),
        ("no_points_bonus", np.int8),
        ("peek", np.int8),
        ("redeal", np.int8),
        ("black_aces", np.int8),  # How many of them score.
        ("red_five_payment", np.int8),
        ("plays", np.int8, TURNS),
        ("stock", np.int8, TURNS),  # In the order of flipping; flipped cards stay listed.
        ("targets", np.int8, MOVES),  # What each move took; for a sweep, its lowest card.
    ],
    align=True,
)
Deal = Any  # One record of DEAL.


@compiled(inline=True)
def order_of(deal: Deal, seat: int) -> int:
    """How many seats play before this one."""
    return seats_after(deal, deal.leader, seat)


@compiled(inline=True)
def seats_after(deal: Deal, origin: int, seat: int) -> int:
    """How many places `seat` sits after `origin`."""
    return seat - origin if seat >= origin else seat - origin + deal.players


@compiled(inline=True)
def seat_after(deal: Deal, seat: int, places: int) -> int:
    """The seat that sits fewer than `players` places after this one."""
    return seat + places if seat + places < deal.players else seat + places - deal.players


@compiled(inline=True)
def plays_made(deal: Deal) -> int:
    return deal.turn + (deal.phase == PLAY_TARGET or deal.phase == FLIP_TARGET)


@compiled(inline=True)
def flips_made(deal: Deal) -> int:
    return deal.turn + (deal.phase == FLIP_TARGET)


@compiled(inline=True)
def has_moved(deal: Deal, seat: int) -> bool:
    return plays_made(deal) > order_of(deal, seat)


@compiled
def hand_size(deal: Deal, seat: int) -> int:
    """How many cards a seat holds, which everyone can see."""
    return (TURNS - plays_made(deal) + order_of(deal, seat)) // deal.players


@compiled(inline=True)
def peeked(deal: Deal, seat: int) -> Card:
    """The bottom card while this seat knows it and it is still in the stock, else NO_CARD."""
    if deal.peek and order_of(deal, seat) == deal.players - 1 and flips_made(deal) < TURNS:
        return deal.stock[LAST_TURN]
    return NO_CARD


@compiled
def face_up(deal: Deal) -> Cards:
    """Every card that all seats have seen."""
    taken = NO_CARDS
    for seat in range(MAX_PLAYERS):
        taken |= deal.piles[seat]
    return taken | deal.table | maybe(deal.pending)
