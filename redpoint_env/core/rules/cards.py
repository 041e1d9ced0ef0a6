"""Cards as numbers, `4 * (rank - 1) + suit`, and sets of cards as the bits of an int64.

Bit n of a set stands for card n. So `a | b` is a union, `a & b` an intersection, and `a & ~b` a
difference. Most tables here are indexed first by how many of the black aces score: 0, 1 or 2.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import count, nth_bit

Card = int
Cards = int

SUITS = 4
RANKS = 13
DECK_SIZE = SUITS * RANKS
SPADES, HEARTS, DIAMONDS, CLUBS = range(SUITS)
ACE = 1
FIVE = 5
NINE = 9
TEN = 10
MIN_PLAYERS = 2
MAX_PLAYERS = 4

NO_CARD = -1
ACE_OF_SPADES = SUITS * (ACE - 1) + SPADES
ACE_OF_CLUBS = SUITS * (ACE - 1) + CLUBS

NO_CARDS = 0
ALL_CARDS = (1 << DECK_SIZE) - 1
ALL_SUITS = (1 << SUITS) - 1  # Shifted to a rank's first card, it is the set of that rank.
RED_CARDS = sum(1 << card for card in range(DECK_SIZE) if card % SUITS in (HEARTS, DIAMONDS))
FIVES = ALL_SUITS << (SUITS * (FIVE - 1))
RED_FIVES = FIVES & RED_CARDS

_SUIT_BITS = 2  # A card's suit is the lowest two bits of its number.
_BYTE_BITS = 8
_BYTE_MASK = 0xFF
_BYTES_IN_A_SET = 7


def as_sets(is_member: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Turn an array's last axis, which has a flag for each card, into a set."""
    return is_member @ (1 << np.arange(DECK_SIZE))


def _bit_patterns(width: int) -> NDArray[np.int64]:
    """A row for each number of so many bits, which lists its bits from the lowest."""
    numbers = np.arange(1 << width)
    return (numbers[:, None] >> np.arange(width)) & 1


def _by_byte(card_values: NDArray[np.int64]) -> NDArray[np.int64]:
    """The values of a set's cards, by a byte's place in the set, its content, and the bit."""
    padded = np.pad(card_values, (0, _BYTES_IN_A_SET * _BYTE_BITS - DECK_SIZE))
    return padded.reshape(_BYTES_IN_A_SET, 1, _BYTE_BITS) * _bit_patterns(_BYTE_BITS)


def _points(card: Card, black_aces: int) -> int:
    rank = card // SUITS + 1
    if card % SUITS in (HEARTS, DIAMONDS):
        if rank == ACE:
            return 20
        return 10 if rank >= NINE else rank
    if card == ACE_OF_CLUBS and black_aces == 2:
        return 40
    if card == ACE_OF_SPADES and black_aces >= 1:
        return 30
    return 0


def _first_match(card: Card) -> Card:
    """Ranks below ten match the rank that makes ten with them. The others match their own."""
    rank = card // SUITS + 1
    matching_rank = TEN - rank if rank < TEN else rank
    return SUITS * (matching_rank - 1)


# By the black aces: each card's points, the set of the cards that have any, and their total.
POINTS = np.array([[_points(card, aces) for card in range(DECK_SIZE)] for aces in range(3)])
SCORING_CARDS = as_sets(POINTS > 0)
DECK_POINTS = POINTS.sum(axis=1)

# By card: the first card of the rank that it matches, and the set of all four.
FIRST_MATCH = np.array([_first_match(card) for card in range(DECK_SIZE)])
MATCHES = ALL_SUITS << FIRST_MATCH

# A whole set is looked up a byte at a time, which takes the same few steps whatever it holds.
# By the byte's place and its content: the set of all that those cards match.
_BYTE_MATCHES = np.bitwise_or.reduce(_by_byte(MATCHES), axis=-1)
# By the black aces, the byte's place and its content: what those cards are worth.
_BYTE_POINTS = np.array([_by_byte(points).sum(axis=-1) for points in POINTS], np.int8)

# By a value of `suits_held`, and a suit: 1 if that suit is held.
IS_SUIT_HELD = _bit_patterns(SUITS)
# By the black aces, rank - 1, and a value of `suits_held`: those cards' points, and the best one's.
_HELD_POINTS = POINTS.reshape(-1, RANKS, 1, SUITS) * IS_SUIT_HELD
RANK_POINTS = _HELD_POINTS.sum(axis=-1).astype(np.int8)
RANK_BEST_POINTS = _HELD_POINTS.max(axis=-1).astype(np.int8)


@compiled(inline=True)
def only(card: Card) -> Cards:
    """The set of one card."""
    return 1 << card


@compiled(inline=True)
def maybe(card: Card) -> Cards:
    """The set of one card, or the empty set for NO_CARD."""
    return NO_CARDS if card == NO_CARD else 1 << card


@compiled(inline=True)
def contains(cards: Cards, number: int) -> bool:
    """Whether a number, which need not be a card at all, is one of these cards."""
    return 0 <= number < DECK_SIZE and cards & only(number) != NO_CARDS


@compiled(inline=True)
def rank_of(card: Card) -> int:
    """From 1 for an ace to 13 for a king."""
    return (card >> _SUIT_BITS) + 1


@compiled(inline=True)
def first_of_rank(card: Card) -> Card:
    """The lowest card of a card's rank, which is the spade."""
    return card >> _SUIT_BITS << _SUIT_BITS


@compiled(inline=True)
def same_rank(card: Card) -> Cards:
    """All four cards of a card's rank."""
    return ALL_SUITS << first_of_rank(card)


@compiled(inline=True)
def suits_held(cards: Cards, card: Card) -> int:
    """Which suits of a card's rank a set holds, as four bits."""
    return (cards >> first_of_rank(card)) & ALL_SUITS


@compiled(inline=True)
def without_lowest(cards: Cards) -> Cards:
    return cards & (cards - 1)


@compiled(inline=True)
def nth(cards: Cards, index: int) -> Card:
    """The card of a set that has `index` lower ones."""
    return nth_bit(cards, index)


@compiled(inline=True)
def is_single(cards: Cards) -> bool:
    return count(cards) == 1


@compiled(inline=True)
def matching_any(cards: Cards) -> Cards:
    """Every card that matches some card of the set."""
    found = NO_CARDS
    for place in range(_BYTES_IN_A_SET):
        byte = (cards >> (_BYTE_BITS * place)) & _BYTE_MASK
        found |= _BYTE_MATCHES[place, byte]
    return found


@compiled(inline=True)
def points_of(cards: Cards, black_aces: int) -> int:
    """What a set is worth, when so many of the black aces score."""
    total = 0
    for place in range(_BYTES_IN_A_SET):
        byte = (cards >> (_BYTE_BITS * place)) & _BYTE_MASK
        total += _BYTE_POINTS[black_aces, place, byte]
    return total
