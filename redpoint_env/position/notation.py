"""From the words of a typed position to its fields. Whether they make a deal is not asked here."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import NamedTuple

from redpoint_env.game.cards import Card, symbols, with_suit_symbols
from redpoint_env.game.rules import MAX_PLAYERS, TURNS, Rules
from redpoint_env.util.checks import shown, unknown_name, whole_number

MAX_LENGTH = 2000
_PILES = [f"pile{seat}" for seat in range(MAX_PLAYERS)]
_SNAPSHOT_LABELS = ["table", *_PILES, "played", "flipped", "fives"]
_HISTORY_LABELS = ["start", "moves", "invented"]
_LABELS = ["hand", "peek", "leader", "seat", "rules", *_HISTORY_LABELS, *_SNAPSHOT_LABELS]
_EXAMPLE = "hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD"
_QUOTES = "\"'`‘’“”「」"
# Byte order marks and zero-width spaces go; dashes and crosses become plain.
_PLAIN = str.maketrans("–—−×", "---x", "\ufeff\u200b")
_RULE = re.compile(r"(\w+) ?= ?(\w+)")
_RULES = re.compile(r"\brules\b[ :=]*(default\b|(?:\w+ ?= ?\w+[, ]*)*)")
_RULE_NAMES = asdict(Rules()).keys()
_HOW_TO_GIVE_RULES = "write the rules like: rules players=3,peek=false"
_RANK, _SUIT = "(?:10|[2-9atjqk])", "[shdc♠♥♦♣♤♡♢♧]"
_CARD = re.compile(f"{_RANK}{_SUIT}|{_SUIT}{_RANK}")
_SPACED_CARD = re.compile(rf"\b({_RANK}) ({_SUIT})(?!\w)")
_COMMENT = re.compile(r"#.*")
_SEPARATORS = re.compile(r"[\s/;|,、:=()\[\]]+")


class PositionError(ValueError):
    """Text that is not a position, or a position that no deal could show.

    >>> from redpoint_env.position import parse_position
    >>> try:
    ...     parse_position("hand AS AS / start 2H 5S 7C KD")
    ... except PositionError as error:
    ...     print(error)
    A♠ cannot be in two places; the hand is the cards still held
    """


class WrittenMove(NamedTuple):
    """A card played or flipped, and the targets named: none, or itself if it is laid down."""

    card: Card
    targets: tuple[Card, ...] = ()

    def __str__(self) -> str:
        if self.targets == (self.card,):
            return f"{self.card}-"
        return "x".join(map(str, (self.card, *self.targets)))


@dataclass(frozen=True)
class Fields:
    rules: Rules
    hand: tuple[Card, ...]
    peek: Card | None
    leader: int | None
    seat: int | None
    start: tuple[Card, ...]
    moves: tuple[WrittenMove, ...]
    invented: int  # The view's `known_from`.
    # A snapshot has these in place of the last three.
    table: tuple[Card, ...] | None
    piles: tuple[tuple[Card, ...], ...]
    played: Card | None
    flipped: Card | None
    fives: int | None


def read_fields(text: str) -> Fields:
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a position has at most {MAX_LENGTH:,} characters, not {len(text):,}")
    text = with_suit_symbols(unicodedata.normalize("NFKC", text)).translate(_PLAIN).lower()
    text = _COMMENT.sub("", "\n".join(text.splitlines())).strip().strip(_QUOTES)
    text = " ".join(text.replace("\n", " / ").split())
    named = _RULES.findall(text)
    if len(named) > 1:
        raise ValueError("rules is given twice")
    if named == [""]:
        raise ValueError(_HOW_TO_GIVE_RULES)
    rules = Rules.parse(",".join(rule[0] for rule in _RULE.finditer("".join(named))))
    words = _words_by_label(_RULES.sub(" ", text))
    _check_labels(words, rules)
    fields = Fields(
        rules=rules,
        hand=_cards(words, "hand"),
        peek=_card(words, "peek"),
        leader=_number(words, "leader", rules.players - 1),
        seat=_number(words, "seat", rules.players - 1),
        start=_cards(words, "start"),
        moves=tuple(_move(word) for word in words.get("moves", [])),
        invented=_number(words, "invented", TURNS) or 0,
        table=_cards(words, "table") if "table" in words else None,
        piles=tuple(_cards(words, label) for label in _PILES[: rules.players]),
        played=_card(words, "played"),
        flipped=_card(words, "flipped"),
        fives=_number(words, "fives", rules.players - 1),
    )
    _check_each_card_once(fields)
    return fields


def _words(text: str) -> Iterator[str]:
    """Labels, cards, moves and numbers, however they are spaced."""
    text = re.sub(r"\bpile[ _](\d)\b", r"pile\1", re.sub(r" ?x ?", "x", text))
    text = re.sub(r"\bplayer[ _]?(?=\d)", "", _SPACED_CARD.sub(r"\1\2", text))
    for word in filter(None, _SEPARATORS.split(text)):
        cards = _CARD.findall(word)
        yield from cards if "".join(cards) == word.rstrip(".") else [word]


def _words_by_label(text: str) -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    label = None
    for typed in _words(text):
        word = typed.rstrip(".")
        if not word or (word != typed and word.isdigit() and label in (None, "moves")):
            continue  # The number of a turn, or of an item in a list.
        if word in words:
            raise ValueError(f"{word} is given twice")
        if word in _LABELS:
            label, words[word] = word, []
        elif word in _RULE_NAMES:
            raise ValueError(f"{word} is a rule; {_HOW_TO_GIVE_RULES}")
        elif re.fullmatch(r"[a-z_]{4,}\d?", word) and not _CARD.match(word.partition("x")[2]):
            raise unknown_name("part of a position", word, _LABELS)
        elif label is None:
            raise ValueError(f"{shown(word)} has no label; a position reads like: {_EXAMPLE}")
        else:
            words[label].append(word)
    return {label: [] if listed == ["-"] else listed for label, listed in words.items()}


def _check_labels(words: dict[str, list[str]], rules: Rules) -> None:
    if "hand" not in words or not words.keys() & {"start", "table"}:
        raise ValueError(f"a position needs a hand, and a start or a table, like: {_EXAMPLE}")
    if words.keys() & _HISTORY_LABELS and words.keys() & _SNAPSHOT_LABELS:
        raise ValueError("give the history (start and moves) or a snapshot (table and piles)")
    if spare := [label for label in _PILES[rules.players :] if label in words]:
        raise ValueError(f"there is no {spare[0]} with {rules.players} players")


def _cards(words: dict[str, list[str]], label: str) -> tuple[Card, ...]:
    try:
        return tuple(Card(word.upper()) for word in words.get(label, []))
    except ValueError as error:
        raise ValueError(f"{label}: {error}") from None


def _card(words: dict[str, list[str]], label: str) -> Card | None:
    cards = _cards(words, label)
    if len(cards) > 1:
        raise ValueError(f"{label} is one card, not {symbols(cards)}")
    return cards[0] if cards else None


def _number(words: dict[str, list[str]], label: str, most: int) -> int | None:
    if label not in words:
        return None
    if not re.fullmatch(r"[0-9]{1,9}", given := " ".join(words[label])):
        raise ValueError(f"{label} is a number from 0 to {most}, not {shown(given)}")
    return whole_number(label, int(given), 0, most)


def _move(word: str) -> WrittenMove:
    laid_down = word.endswith("-") and "x" not in word
    names = [word.removesuffix("-")] * 2 if laid_down else word.split("x")
    card, *targets = _cards({"moves": names}, "moves")
    return WrittenMove(card, tuple(targets))


def _check_each_card_once(fields: Fields) -> None:
    cards = [*fields.hand, *fields.start, *(move.card for move in fields.moves)]
    cards += [*(fields.table or ()), *(card for pile in fields.piles for card in pile)]
    cards += [card for card in (fields.peek, fields.played, fields.flipped) if card is not None]
    if doubled := sorted(card for card, copies in Counter(cards).items() if copies > 1):
        advice = "; the hand is the cards still held" if set(doubled) & set(fields.hand) else ""
        raise ValueError(f"{symbols(doubled)} cannot be in two places{advice}")
