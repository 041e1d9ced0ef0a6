"""Cards as numbers, `4 * (rank - 1) + suit`, and sets of cards as the bits of an int64."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import count, nth_bit

Card = int
Cards = int

SUITS = 4
RANKS = 13
DECK_SIZE = SUITS * RANKS
SPADES, HEARTS, DIAMONDS, CLUBS = range(SUITS)
ACE, FIVE, NINE, TEN = 1, 5, 9, 10
MIN_PLAYERS, MAX_PLAYERS = 2, 4

NO_CARD = -1
NO_CARDS = 0
ALL_CARDS = (1 << DECK_SIZE) - 1
ALL_SUITS = (1 << SUITS) - 1
RED_CARDS = sum(1 << card for card in range(DECK_SIZE) if card % SUITS in (HEARTS, DIAMONDS))
FIVES = ALL_SUITS << SUITS * (FIVE - 1)
RED_FIVES = FIVES & RED_CARDS


def _points(card: Card, black_aces: int) -> int:
    rank, suit = card // SUITS + 1, card % SUITS
    if suit in (HEARTS, DIAMONDS):
        return 20 if rank == ACE else 10 if rank >= NINE else rank
    if rank == ACE and suit == CLUBS and black_aces == 2:
        return 40
    if rank == ACE and suit == SPADES and black_aces >= 1:
        return 30
    return 0


# Indexed by how many black aces score, then by card.
POINTS = np.array([[_points(card, aces) for card in range(DECK_SIZE)] for aces in range(3)])
SCORING_CARDS = (POINTS > 0) @ (1 << np.arange(DECK_SIZE))
DECK_POINTS = POINTS.sum(axis=1)

# Indexed by card: the first card of the rank that it matches, and all four of that rank.
_RANK = np.arange(DECK_SIZE) // SUITS + 1
FIRST_MATCH = SUITS * (np.where(_RANK < TEN, TEN - _RANK, _RANK) - 1)
MATCHES = ALL_SUITS << FIRST_MATCH

# Indexed by a byte of a set and its value: all that those cards match.
_BYTE_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_BYTE_MATCHES = np.bitwise_or.reduce(
    np.pad(MATCHES, (0, 4)).reshape(-1, 1, 8) * _BYTE_BITS, axis=-1
)
# The same, after how many black aces score: what those cards are worth.
_BYTE_POINTS = (np.pad(POINTS, [(0, 0), (0, 4)]).reshape(-1, 7, 8) @ _BYTE_BITS.T).astype(np.int8)

# Indexed by how many black aces score, rank - 1, and the suits of that rank that a set holds.
HELD = np.arange(ALL_SUITS + 1)[:, None] >> np.arange(SUITS) & 1
_HELD_POINTS = POINTS.reshape(-1, RANKS, 1, SUITS) * HELD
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
def rank_of(card: Card) -> int:
    return (card >> 2) + 1


@compiled(inline=True)
def same_rank(card: Card) -> Cards:
    """All four cards of a card's rank."""
    return ALL_SUITS << (card & -SUITS)


@compiled(inline=True)
def suits_held(cards: Cards, card: Card) -> int:
    """Which suits of a card's rank a set holds, as four bits."""
    return cards >> (card & -SUITS) & ALL_SUITS


@compiled(inline=True)
def without_lowest(cards: Cards) -> Cards:
    return cards & (cards - 1)


@compiled(inline=True)
def nth(cards: Cards, index: int) -> Card:
    """The card of a set that has `index` lower ones."""
    return nth_bit(cards, index)


@compiled(inline=True)
def matching_any(cards: Cards) -> Cards:
    """Every card that matches some card of the set."""
    found = NO_CARDS
    for byte in range(len(_BYTE_MATCHES)):
        found |= _BYTE_MATCHES[byte, cards >> 8 * byte & 0xFF]
    return found


@compiled(inline=True)
def points_of(cards: Cards, black_aces: int) -> int:
    total = 0
    for byte in range(len(_BYTE_MATCHES)):
        total += _BYTE_POINTS[black_aces, byte, cards >> 8 * byte & 0xFF]
    return total


@compiled(inline=True)
def is_single(cards: Cards) -> bool:
    return count(cards) == 1
