"""Cutting a typed position into words, however it is spaced, punctuated and quoted."""

import re
from collections.abc import Iterator

from redpoint_env.game.spellings import in_plain_symbols

_QUOTES = "\"'`‘’“”「」"
# Dashes and crosses become plain; byte order marks and zero-width spaces go.
_PLAIN_MARKS = str.maketrans("–—−×", "---x", "\ufeff\u200b")
_COMMENT = re.compile(r"#.*")
_SEPARATORS = re.compile(r"[\s/;|,、:=()\[\]]+")

_RANK = "(?:10|[2-9atjqk])"
_SUIT = "[shdc♠♥♦♣♤♡♢♧]"
CARD = re.compile(f"{_RANK}{_SUIT}|{_SUIT}{_RANK}")
_SPACED_CARD = re.compile(rf"\b({_RANK}) ({_SUIT})(?!\w)")


def as_plain_line(text: str) -> str:
    """The text on one line, in lower case and plain symbols, without comments or outer quotes."""
    text = in_plain_symbols(text).translate(_PLAIN_MARKS).lower()
    text = "\n".join(text.splitlines())  # Every kind of line break then ends a comment.
    text = _COMMENT.sub("", text)
    text = text.strip().strip(_QUOTES)
    text = text.replace("\n", " / ")
    return " ".join(text.split())


def words_in(line: str) -> Iterator[str]:
    """The labels, cards, moves and numbers of a plain line."""
    line = re.sub(r" ?x ?", "x", line)  # "9d x as" is the move "9dxas".
    line = re.sub(r"\bpile[ _](\d)\b", r"pile\1", line)  # "pile 2" is the label "pile2".
    line = _SPACED_CARD.sub(r"\1\2", line)  # "10 h" is the card "10h".
    line = re.sub(r"\bplayer[ _]?(?=\d)", "", line)  # "player_2" is the seat "2".
    for word in _SEPARATORS.split(line):
        if not word:
            continue
        cards = CARD.findall(word)
        is_only_cards = "".join(cards) == word.rstrip(".")  # As in "as3h5d".
        if is_only_cards:
            yield from cards
        else:
            yield word
