"""Cards as people read and type them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np

from redpoint_env.core.rules.cards import DECK_SIZE, MATCHES, POINTS, RED_CARDS, SUITS
from redpoint_env.util.checks import at_most, is_whole, shown, unboxed

RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUIT_LETTERS = "SHDC"
SUIT_SYMBOLS = "♠♥♦♣"
_HOLLOW_SYMBOLS = "♤♡♢♧"
# In traditional and simplified script.
_SUIT_WORDS = (
    "黑桃",
    "紅心 紅桃 愛心 红心 红桃 爱心",
    "方塊 方片 紅磚 鑽石 菱形 方块 红砖 钻石",
    "梅花 草花",
)
# A court card may be called "old", as in 老K.
_RANK_WORDS = str.maketrans(
    dict(zip("一二三四五六七八九十", RANK_NAMES, strict=False)) | {"老": None}
)
_EMOJI_SELECTORS = {0xFE0E: None, 0xFE0F: None}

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
        return format(int(self) if spec[-1:].isalpha() and spec[-1] != "s" else self.name, spec)

    def __reduce__(self) -> tuple[type["Card"], tuple[int]]:
        return Card, (int(self),)


DECK: tuple[Card, ...] = tuple(int.__new__(Card, number) for number in range(DECK_SIZE))
MATCHING: list[int] = MATCHES.tolist()
_POINTS: list[int] = POINTS[-1].tolist()
USUAL_TYPES = frozenset((int, Card, np.int64))  # Checked first, since every step comes this way.
_SPELLINGS = {
    spelling: int(card)
    for card in DECK
    for rank in {RANK_NAMES[card.rank - 1], "T" if card.rank == 10 else RANK_NAMES[card.rank - 1]}
    for suit in (card.suit, SUIT_SYMBOLS[card % SUITS], _HOLLOW_SYMBOLS[card % SUITS])
    for spelling in (rank + suit, suit + rank)
}


def with_suit_symbols(text: str) -> str:
    """Text with a plain symbol for each suit and rank that is an emoji or a Chinese word."""
    for symbol, words in zip(SUIT_SYMBOLS, _SUIT_WORDS, strict=True) if not text.isascii() else ():
        for word in words.split():
            text = text.replace(word, symbol)
    return text.translate(_EMOJI_SELECTORS | _RANK_WORDS)


def card_number(card: Any) -> int:
    """A card's number, from the number itself or from its name as people type it."""
    if type(card) in USUAL_TYPES and 0 <= (plain_number := int(card)) < DECK_SIZE:
        return plain_number
    if isinstance(card, str):
        # NFKC turns the full-width letters of a Chinese keyboard into plain ones.
        plain = with_suit_symbols(unicodedata.normalize("NFKC", card[:20]))
        number = _SPELLINGS.get("".join(plain.upper().split()))
        if number is None or len(card) > 20:
            raise ValueError(f"{shown(card)} is not a card name like AS, 10h, TD or K♣")
        return number
    if not is_whole(card := unboxed(card)):
        raise TypeError(f"a card is one whole number or a name, not {shown(card)}")
    if not 0 <= card < DECK_SIZE:
        raise ValueError(f"{shown(int(card))} is not a card: cards are numbered 0 to 51")
    return int(card)


def cards_in(bits: int) -> tuple[Card, ...]:
    """The cards of a bit set, lowest first."""
    cards = []
    while bits:
        low = bits & -bits
        cards.append(DECK[low.bit_length() - 1])
        bits ^= low
    return tuple(cards)


def symbols(cards: Iterable[int]) -> str:
    return " ".join(DECK[card].symbol for card in cards)


def parse_deck(deck: Iterable[CardLike] | str) -> np.ndarray:
    """The numbers of a deck that has each card once."""
    if isinstance(deck, str):
        deck = (word[0] for word in re.finditer(r"[^\s,]+", deck))
    if not isinstance(deck, Iterable) or isinstance(deck, set | frozenset | dict):
        raise TypeError(f"a deck is a sequence of 52 cards, not {shown(deck)}")
    numbers = np.array(
        [card_number(card) for card in at_most(2 * DECK_SIZE, "a deck", deck)], dtype=np.int8
    )
    copies = np.bincount(numbers, minlength=DECK_SIZE)
    if (copies != 1).any():
        faults = {"doubled": np.flatnonzero(copies > 1), "missing": np.flatnonzero(copies == 0)}
        found = "; ".join(f"{fault}: {symbols(c)}" for fault, c in faults.items() if len(c))
        raise ValueError(
            f"a deck holds each of the 52 cards once, not these {len(numbers)} ({found})"
        )
    return numbers
