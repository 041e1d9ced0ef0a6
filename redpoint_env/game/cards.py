"""A `Card`, and the ways from what users give to the numbers and bit sets that the core takes.

A bit set is an int in which bit `n` is 1 if the set holds the card with the number `n`.
"""

import re
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.rules.cards import DECK_SIZE, MATCHES, POINTS, RED_CARDS, SUITS
from redpoint_env.game.spellings import RANK_NAMES, SUIT_LETTERS, SUIT_SYMBOLS, parse_card
from redpoint_env.util.checks import at_most, is_whole, shown, unboxed

CardLike = SupportsIndex | str


class Card(int):
    """A card: the int `4 * (rank - 1) + suit`, which prints as its name.

    Args:
        card: Its number from 0 to 51, or a name like "AS", "10h", "K♣" or "黑桃A".

    >>> Card("10h"), Card("♥T") == 37, Card(0).symbol
    (10H, True, 'A♠')
    """

    __slots__ = ()

    def __new__(cls, card: CardLike) -> "Card":
        return DECK[card_number(card)]

    @property
    def rank(self) -> int:
        """From 1 for an ace to 13 for a king."""
        return self // SUITS + 1

    @property
    def suit(self) -> str:
        """One of S, H, D and C."""
        return SUIT_LETTERS[self % SUITS]

    @property
    def name(self) -> str:
        """The rank and the suit's letter: 10H."""
        return RANK_NAMES[self // SUITS] + self.suit

    @property
    def symbol(self) -> str:
        """The name with the suit as a symbol: 10♥."""
        return RANK_NAMES[self // SUITS] + SUIT_SYMBOLS[self % SUITS]

    @property
    def is_red(self) -> bool:
        """Whether it is a heart or a diamond."""
        return bool(RED_CARDS >> self & 1)

    @property
    def points(self) -> int:
        """Its worth with four players. `View.worth` follows the rules in play."""
        return _POINTS[self]

    def matches(self, other: CardLike) -> bool:
        """Whether one of the two cards can take the other."""
        other = card_number(other)
        return other != self and bool(MATCHING[self] >> other & 1)

    def __repr__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        presentation = spec[-1:]
        asks_for_number = presentation.isalpha() and presentation != "s"  # As in f"{card:2d}".
        return format(int(self) if asks_for_number else self.name, spec)

    def __reduce__(self) -> tuple[type["Card"], tuple[int]]:
        return Card, (int(self),)


# The only 52 `Card` objects that there are, by number.
DECK: tuple[Card, ...] = tuple(int.__new__(Card, number) for number in range(DECK_SIZE))
CARD_NAMES = [card.name for card in DECK]
MATCHING: list[int] = MATCHES.tolist()  # By card: the bit set of the rank that it matches.
_POINTS: list[int] = POINTS[-1].tolist()  # By card, when both black aces score.
USUAL_TYPES = frozenset((int, Card, np.int64))  # Checked first, since every step comes this way.


def card_number(card: Any) -> int:
    """A card's number, from the number itself or from its name as people type it."""
    if type(card) in USUAL_TYPES:
        number = int(card)
        if 0 <= number < DECK_SIZE:
            return number
    if isinstance(card, str):
        return parse_card(card)
    card = unboxed(card)
    if not is_whole(card):
        raise TypeError(f"a card is one whole number or a name, not {shown(card)}")
    if not 0 <= card < DECK_SIZE:
        raise ValueError(f"{shown(int(card))} is not a card: cards are numbered 0 to 51")
    return int(card)


def cards_in(bits: int) -> tuple[Card, ...]:
    """The cards of a bit set, lowest first."""
    cards = []
    while bits:
        lowest_bit = bits & -bits
        cards.append(DECK[lowest_bit.bit_length() - 1])
        bits ^= lowest_bit
    return tuple(cards)


def bits_of(cards: Iterable[int]) -> int:
    """The bit set of some different cards."""
    return sum(1 << card for card in cards)


def symbols(cards: Iterable[int]) -> str:
    """Cards as a message shows them: "A♠ 10♥"."""
    return " ".join(DECK[card].symbol for card in cards)


def parse_deck(deck: Iterable[CardLike] | str) -> NDArray[np.int8]:
    """The numbers of a deck that has each card once. In text, commas or spaces part the cards."""
    if isinstance(deck, str):
        deck = (word[0] for word in re.finditer(r"[^\s,]+", deck))
    if not isinstance(deck, Iterable) or isinstance(deck, set | frozenset | dict):
        raise TypeError(f"a deck is a sequence of 52 cards, not {shown(deck)}")
    cards = at_most(2 * DECK_SIZE, "a deck", deck)  # A few too many are worth naming.
    numbers = np.array([card_number(card) for card in cards], dtype=np.int8)
    copies = np.bincount(numbers, minlength=DECK_SIZE)
    faults = []
    if (copies > 1).any():
        faults.append(f"doubled: {symbols(np.flatnonzero(copies > 1))}")
    if (copies == 0).any():
        faults.append(f"missing: {symbols(np.flatnonzero(copies == 0))}")
    if faults:
        found = "; ".join(faults)
        raise ValueError(
            f"a deck holds each of the 52 cards once, not these {len(numbers)} ({found})"
        )
    return numbers
