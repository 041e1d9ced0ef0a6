"""The ways in which people type a card: "10H", "th", "♥10" and "紅心十" are all the same one.

A card's number is `4 * rank + suit`, where each is an index into the names below.
"""

import unicodedata

from redpoint_env.core.rules.cards import DECK_SIZE, SUITS
from redpoint_env.util.checks import shown

RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUIT_LETTERS = "SHDC"
SUIT_SYMBOLS = "♠♥♦♣"
_HOLLOW_SYMBOLS = "♤♡♢♧"
_LONGEST_NAME = 20  # Longer text is refused unread, spaces and all.

# The Chinese words for each suit, in traditional and simplified script.
_SUIT_WORDS = {
    "♠": ("黑桃",),
    "♥": ("紅心", "紅桃", "愛心", "红心", "红桃", "爱心"),
    "♦": ("方塊", "方片", "紅磚", "鑽石", "菱形", "方块", "红砖", "钻石"),
    "♣": ("梅花", "草花"),
}
_CHINESE_NUMERALS = "一二三四五六七八九十"  # One to ten, for the ace to the ten.
_PLAIN_CHARACTERS = str.maketrans(
    {
        **dict(zip(_CHINESE_NUMERALS, RANK_NAMES, strict=False)),
        "老": "",  # A court card may be called "old", as in 老K.
        "\ufe0e": "",  # These two follow a suit's symbol to ask for it as text, or as an emoji.
        "\ufe0f": "",
    }
)


def _spellings_of(card: int) -> list[str]:
    """Each way to write a card in capitals and plain symbols, with its rank or its suit first."""
    rank_index, suit_index = divmod(card, SUITS)
    ranks = [RANK_NAMES[rank_index]]
    if ranks == ["10"]:
        ranks.append("T")
    suits = [SUIT_LETTERS[suit_index], SUIT_SYMBOLS[suit_index], _HOLLOW_SYMBOLS[suit_index]]
    rank_first = [rank + suit for rank in ranks for suit in suits]
    suit_first = [suit + rank for rank in ranks for suit in suits]
    return rank_first + suit_first


_NUMBERS = {spelling: card for card in range(DECK_SIZE) for spelling in _spellings_of(card)}


def in_plain_symbols(text: str) -> str:
    """Text with a plain character for each full-width one, emoji, and Chinese suit or rank."""
    if text.isascii():
        return text
    # NFKC turns the full-width letters of a Chinese keyboard into plain ones.
    text = unicodedata.normalize("NFKC", text)
    for symbol, words in _SUIT_WORDS.items():
        for word in words:
            text = text.replace(word, symbol)
    return text.translate(_PLAIN_CHARACTERS)


def parse_card(name: str) -> int:
    """The number of the card with this name, in any case and with any spaces."""
    if len(name) <= _LONGEST_NAME:
        spelling = "".join(in_plain_symbols(name).upper().split())
        if spelling in _NUMBERS:
            return _NUMBERS[spelling]
    raise ValueError(f"{shown(name)} is not a card name like AS, 10h, TD or K♣")
