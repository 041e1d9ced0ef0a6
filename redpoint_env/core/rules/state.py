"""The record that holds one deal, and what can be read straight off it."""

from typing import Annotated

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.records import Array, Key, Small, record_type
from redpoint_env.core.rules.cards import (
    ALL_SUITS,
    MAX_PLAYERS,
    NO_CARD,
    NO_CARDS,
    SUITS,
    Card,
    Cards,
    maybe,
)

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


class Deal:
    """One deal. A view is the same record, with all that its seat cannot know blanked."""

    hands: Annotated[Array, np.int64, MAX_PLAYERS]
    piles: Annotated[Array, np.int64, MAX_PLAYERS]
    laid: Annotated[Array, np.int64, MAX_PLAYERS]  # Played or flipped, and left on the table.
    table: Cards
    flipped: Cards
    rng: Key  # Used for dealing alone, so play never changes the next deal.
    player: Small
    turn: Small
    phase: Small
    pending: Small  # The card awaiting its target.
    leader: Small
    five_owner: Small  # Who has the double red five.
    sweep: Small  # The rank of which three were dealt to the table.
    viewer: Small  # Whose view this is; NOBODY in a whole deal.
    players: Small
    capture: Small
    double_red_five: Small
    no_points_bonus: Small
    peek: Small
    redeal: Small
    black_aces: Small  # How many of them score.
    red_five_payment: Small
    plays: Annotated[Array, np.int8, TURNS]
    stock: Annotated[Array, np.int8, TURNS]  # In the order of flipping; flipped cards stay listed.
    targets: Annotated[Array, np.int8, MOVES]  # What each move took; for a sweep, its lowest card.
    known_from: Small  # The turns before this one were made up to lead to a snapshot.
    taken_up: Small  # The `moment` at which its players took it up from a start; otherwise 0.


DEAL = record_type(Deal, compared=True)


@compiled(inline=True)
def moment(deal: Deal) -> int:
    """A number for the decision that a deal waits for, which grows as the deal goes on."""
    return deal.turn * OVER + deal.phase


@compiled(inline=True)
def first_real_moment(deal: Deal) -> int:
    """The `moment` before which the positions of a deal's past were made up."""
    return min(deal.taken_up or deal.known_from * OVER, deal.known_from * OVER)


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
def swept(deal: Deal) -> Cards:
    """The four cards that go together in a sweep, if the deal has one."""
    return ALL_SUITS << SUITS * deal.sweep >> SUITS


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


@compiled(inline=True)
def made_up(deal: Deal) -> Cards:
    """The cards of the turns that were made up. Who laid or flipped those is not known."""
    cards = NO_CARDS
    for turn in range(deal.known_from):
        cards |= maybe(deal.plays[turn]) | maybe(deal.stock[turn]) * (turn < flips_made(deal))
    return cards


@compiled
def face_up(deal: Deal) -> Cards:
    """Every card that all seats have seen."""
    taken = NO_CARDS
    for seat in range(MAX_PLAYERS):
        taken |= deal.piles[seat]
    return taken | deal.table | maybe(deal.pending)
