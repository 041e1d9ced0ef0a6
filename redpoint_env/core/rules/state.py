"""The record that holds one deal, and what can be read straight off it.

A deal has 24 turns. Each turn has two moves: the play of a card from the hand, and the flip of the
stock's top card. A move may then need a further decision, on which table card it takes.

A deal can also begin from a snapshot, which is a position without its history. The turns that lead
to the snapshot are then made up, so that the record is whole, and are not evidence of anything.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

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
MOVES = 2 * TURNS
OPENING_TABLE = 4  # How many cards are dealt to the table.
MAX_LEGAL = 12  # A whole hand, with two players.
NOBODY = -1
NO_SWEEP = 0

# Phases: what the player to move is asked for.
PLAY, PLAY_TARGET, FLIP_TARGET, OVER = range(4)
MOMENTS_PER_TURN = 3  # One for each phase but the last.

USUAL_RED_FIVE_PAYMENT = 10

# The values of the house rules, in the order of their names in `Rules`.
IF_MATCHING, COMPULSORY, OPTIONAL = range(3)  # capture
TOGETHER, IN_PILE, NO_FIVE_BONUS = range(3)  # double_red_five
STANDARD, ANY_THREE, FOUR_ONLY = range(3)  # redeal


class Deal:
    """One deal. A view is the same record, with all that its seat cannot know blanked."""

    # Sets of cards. The first three are by seat, and are empty for a seat that nobody sits in.
    hands: Annotated[Array, np.int64, MAX_PLAYERS]
    piles: Annotated[Array, np.int64, MAX_PLAYERS]
    laid: Annotated[Array, np.int64, MAX_PLAYERS]  # Played or flipped, and left on the table.
    table: Cards
    flipped: Cards
    rng: Key  # Used for dealing alone, so play never changes the next deal.

    # Where play stands.
    player: Small  # The seat to move.
    turn: Small  # How many turns are complete.
    phase: Small
    pending: Small  # The card awaiting its target, or NO_CARD.
    leader: Small
    five_owner: Small  # Who has the double red five, or NOBODY.
    sweep: Small  # The rank of which three were dealt to the table. Its fourth card takes them all.
    viewer: Small  # Whose view this is; NOBODY in a whole deal.

    # The house rules, under their names in `Rules`.
    players: Small
    capture: Small
    double_red_five: Small
    no_points_bonus: Small
    peek: Small
    redeal: Small
    black_aces: Small  # How many of them score.
    red_five_payment: Small

    # The history.
    plays: Annotated[Array, np.int8, TURNS]
    stock: Annotated[Array, np.int8, TURNS]  # In the order of flipping; flipped cards stay listed.
    targets: Annotated[Array, np.int8, MOVES]  # What each move took; for a sweep, its lowest card.
    known_from: Small  # The turns before this one were made up to lead to a snapshot.
    taken_up: Small  # If its players were given it in mid-play, the `moment` of that; otherwise 0.


DEAL = record_type(Deal, compared=True)
Deals = NDArray[np.void]  # An array of DEAL.


@compiled(inline=True)
def moment(deal: Deal) -> int:
    """A number for the decision that a deal waits for, which grows as the deal goes on."""
    return deal.turn * MOMENTS_PER_TURN + deal.phase


@compiled(inline=True)
def first_real_moment(deal: Deal) -> int:
    """The `moment` before which the positions of a deal's past were made up."""
    first_known = deal.known_from * MOMENTS_PER_TURN
    if deal.taken_up:  # A snapshot may await a target in its last made-up turn.
        return min(deal.taken_up, first_known)
    return first_known


@compiled(inline=True)
def play_move(turn: int) -> int:
    """The number of the move that is a turn's play."""
    return 2 * turn


@compiled(inline=True)
def flip_move(turn: int) -> int:
    """The number of the move that is a turn's flip."""
    return 2 * turn + 1


@compiled(inline=True)
def is_flip(move: int) -> bool:
    return move % 2 == 1


@compiled(inline=True)
def card_moved(deal: Deal, move: int) -> Card:
    """The card that was played or flipped in a move."""
    turn = move // 2
    return deal.stock[turn] if is_flip(move) else deal.plays[turn]


@compiled(inline=True)
def order_of(deal: Deal, seat: int) -> int:
    """How many seats play before this one."""
    return seats_after(deal, deal.leader, seat)


@compiled(inline=True)
def seats_after(deal: Deal, origin: int, seat: int) -> int:
    """How many places `seat` sits after `origin`."""
    places = seat - origin
    return places if places >= 0 else places + deal.players


@compiled(inline=True)
def seat_after(deal: Deal, seat: int, places: int) -> int:
    """The seat that sits so many places after this one. `places` is less than `players`."""
    other = seat + places
    return other if other < deal.players else other - deal.players


@compiled(inline=True)
def seat_or_empty_after(deal: Deal, seat: int, places: int) -> int:
    """As `seat_after`, for any `places` below MAX_PLAYERS. Past the players come empty seats."""
    return seat_after(deal, seat, places) if places < deal.players else places


@compiled(inline=True)
def swept(deal: Deal) -> Cards:
    """The four cards that go together in a sweep, if the deal has one."""
    rank_above = ALL_SUITS << (SUITS * deal.sweep)
    return rank_above >> SUITS  # For NO_SWEEP, this shifts every card out.


@compiled(inline=True)
def plays_made(deal: Deal) -> int:
    """How many cards have left the hands, with any that awaits its target."""
    has_played = deal.phase == PLAY_TARGET or deal.phase == FLIP_TARGET
    return deal.turn + 1 if has_played else deal.turn


@compiled(inline=True)
def flips_made(deal: Deal) -> int:
    """How many cards have left the stock, with any that awaits its target."""
    return deal.turn + 1 if deal.phase == FLIP_TARGET else deal.turn


@compiled(inline=True)
def has_moved(deal: Deal, seat: int) -> bool:
    """Whether a seat has played its first card."""
    return plays_made(deal) > order_of(deal, seat)


@compiled
def hand_size(deal: Deal, seat: int) -> int:
    """How many cards a seat holds, which everyone can see."""
    plays_left = TURNS - plays_made(deal)
    # When they do not divide evenly, it is the later seats that hold one more.
    return (plays_left + order_of(deal, seat)) // deal.players


@compiled(inline=True)
def knows_bottom(deal: Deal, seat: int) -> bool:
    """Whether a seat has peeked at the stock's bottom card, and that card is still there."""
    return deal.peek != 0 and order_of(deal, seat) == deal.players - 1 and flips_made(deal) < TURNS


@compiled(inline=True)
def peeked(deal: Deal, seat: int) -> Card:
    """The stock's bottom card if this seat `knows_bottom`, else NO_CARD."""
    return deal.stock[LAST_TURN] if knows_bottom(deal, seat) else NO_CARD


@compiled(inline=True)
def made_up(deal: Deal) -> Cards:
    """The cards of the turns that were made up. Who laid or flipped those is not known."""
    cards = NO_CARDS
    for turn in range(deal.known_from):
        cards |= maybe(deal.plays[turn])
        if turn < flips_made(deal):
            cards |= maybe(deal.stock[turn])
    return cards


@compiled
def face_up(deal: Deal) -> Cards:
    """Every card that all seats have seen."""
    taken = NO_CARDS
    for seat in range(MAX_PLAYERS):
        taken |= deal.piles[seat]
    return taken | deal.table | maybe(deal.pending)
