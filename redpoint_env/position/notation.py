"""From a typed position to its fields. Whether they make a deal is not asked here.

A position is a run of labels, each followed by its values. It has one of two forms:

    a history:   hand 6H 7H 8D JD KH / start 3C 5D 10H 10D / moves 8S 5C, AH 5H, ...
    a snapshot:  hand AS 3H 9C JH KS / table 2H 7C KD 4S 4D 9S / pile0 5D 5S / ...
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import NamedTuple

from redpoint_env.game.cards import Card, symbols
from redpoint_env.game.rules import MAX_PLAYERS, TURNS, Rules
from redpoint_env.position.words import CARD, as_plain_line, words_in
from redpoint_env.util.checks import shown, unknown_name, whole_number

MAX_LENGTH = 2000
_PILES = [f"pile{seat}" for seat in range(MAX_PLAYERS)]
_SNAPSHOT_LABELS = ["table", *_PILES, "played", "flipped", "fives"]
_HISTORY_LABELS = ["start", "moves", "invented"]
_LABELS = ["hand", "peek", "leader", "seat", "rules", *_HISTORY_LABELS, *_SNAPSHOT_LABELS]
_EXAMPLE = "hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD"

_ONE_RULE = re.compile(r"\w+ ?= ?\w+")
# The label, and as its one group, the word "default" or a run of rules.
_RULES_PART = re.compile(rf"\brules\b[ :=]*(default\b|(?:{_ONE_RULE.pattern}[, ]*)*)")
_RULE_NAMES = asdict(Rules()).keys()
_HOW_TO_GIVE_RULES = "write the rules like: rules players=3,peek=false"

WordsByLabel = dict[str, list[str]]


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
    """A card played or flipped, and the targets that were named for it, if any.

    It is written `9D` with none, `9DxAS` if it took the A♠, and `9D-` if it was laid down.
    """

    card: Card
    targets: tuple[Card, ...] = ()

    @staticmethod
    def laid_down(card: Card) -> "WrittenMove":
        """The move of a card that stays on the table, which names itself as its target."""
        return WrittenMove(card, (card,))

    def __str__(self) -> str:
        if self.targets == (self.card,):
            return f"{self.card}-"
        return "x".join(map(str, (self.card, *self.targets)))


@dataclass(frozen=True)
class Fields:
    """The values of a typed position's labels. One that was left out is empty, None or 0."""

    is_snapshot: bool
    rules: Rules
    hand: tuple[Card, ...]
    peek: Card | None
    leader: int | None
    seat: int | None

    # Of a history.
    start: tuple[Card, ...]  # The opening table.
    moves: tuple[WrittenMove, ...]
    invented: int  # How many of the first turns were made up: the view's `known_from`.

    # Of a snapshot.
    table: tuple[Card, ...]
    piles: tuple[tuple[Card, ...], ...]
    played: Card | None
    flipped: Card | None
    fives: int | None  # The seat with the double red five.

    @property
    def pending(self) -> Card | None:
        """A snapshot's played or flipped card, which awaits its target."""
        return self.flipped if self.played is None else self.played


def read_fields(text: str) -> Fields:
    """The fields of a typed position, or a ValueError that says what is wrong with its words."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a position has at most {MAX_LENGTH:,} characters, not {len(text):,}")
    line = as_plain_line(text)
    # The rules come out first, since their `=` and `,` would otherwise only part words.
    rules = _rules_in(line)
    words = _group_by_label(words_in(_RULES_PART.sub(" ", line)))
    _check_labels(words, rules)
    last_seat = rules.players - 1
    fields = Fields(
        is_snapshot="table" in words,
        rules=rules,
        hand=_cards(words, "hand"),
        peek=_card(words, "peek"),
        leader=_number(words, "leader", last_seat),
        seat=_number(words, "seat", last_seat),
        start=_cards(words, "start"),
        moves=tuple(_move(word) for word in words.get("moves", [])),
        invented=_number(words, "invented", TURNS) or 0,
        table=_cards(words, "table"),
        piles=tuple(_cards(words, label) for label in _PILES[: rules.players]),
        played=_card(words, "played"),
        flipped=_card(words, "flipped"),
        fives=_number(words, "fives", last_seat),
    )
    _check_each_card_once(fields)
    return fields


def _rules_in(line: str) -> Rules:
    parts = _RULES_PART.findall(line)
    if not parts:
        return Rules()
    if len(parts) > 1:
        raise ValueError("rules is given twice")
    if not parts[0]:
        raise ValueError(_HOW_TO_GIVE_RULES)
    return Rules.parse(",".join(_ONE_RULE.findall(parts[0])))


def _group_by_label(typed_words: Iterable[str]) -> WordsByLabel:
    """The words that follow each label. A lone "-" stands for none."""
    words: WordsByLabel = {}
    label = None
    for typed in typed_words:
        word = typed.rstrip(".")
        # As in "3.", which numbers a turn or an item of a list.
        is_numbering = typed.endswith(".") and word.isdigit() and label in (None, "moves")
        if not word or is_numbering:
            continue
        if word in words:
            raise ValueError(f"{word} is given twice")
        if word in _LABELS:
            label = word
            words[label] = []
        elif word in _RULE_NAMES:
            raise ValueError(f"{word} is a rule; {_HOW_TO_GIVE_RULES}")
        elif _looks_like_a_label(word):
            raise unknown_name("part of a position", word, _LABELS)
        elif label is None:
            raise ValueError(f"{shown(word)} has no label; a position reads like: {_EXAMPLE}")
        else:
            words[label].append(word)
    return {label: [] if listed == ["-"] else listed for label, listed in words.items()}


def _looks_like_a_label(word: str) -> bool:
    """Whether a word has four letters or more, and is not a capture such as "ksxkh"."""
    _, _, target = word.partition("x")
    return re.fullmatch(r"[a-z_]{4,}\d?", word) is not None and CARD.match(target) is None


def _check_labels(words: WordsByLabel, rules: Rules) -> None:
    if "hand" not in words or ("start" not in words and "table" not in words):
        raise ValueError(f"a position needs a hand, and a start or a table, like: {_EXAMPLE}")
    has_history = any(label in words for label in _HISTORY_LABELS)
    has_snapshot = any(label in words for label in _SNAPSHOT_LABELS)
    if has_history and has_snapshot:
        raise ValueError("give the history (start and moves) or a snapshot (table and piles)")
    for label in _PILES[rules.players :]:
        if label in words:
            raise ValueError(f"there is no {label} with {rules.players} players")


def _parse_cards(names: list[str], label: str) -> tuple[Card, ...]:
    try:
        return tuple(Card(name.upper()) for name in names)
    except ValueError as error:
        raise ValueError(f"{label}: {error}") from None


def _cards(words: WordsByLabel, label: str) -> tuple[Card, ...]:
    return _parse_cards(words.get(label, []), label)


def _card(words: WordsByLabel, label: str) -> Card | None:
    cards = _cards(words, label)
    if len(cards) > 1:
        raise ValueError(f"{label} is one card, not {symbols(cards)}")
    return cards[0] if cards else None


def _number(words: WordsByLabel, label: str, most: int) -> int | None:
    if label not in words:
        return None
    given = " ".join(words[label])
    if not re.fullmatch(r"[0-9]{1,9}", given):
        raise ValueError(f"{label} is a number from 0 to {most}, not {shown(given)}")
    return whole_number(label, int(given), 0, most)


def _move(word: str) -> WrittenMove:
    if word.endswith("-") and "x" not in word:
        (card,) = _parse_cards([word.removesuffix("-")], "moves")
        return WrittenMove.laid_down(card)
    card, *targets = _parse_cards(word.split("x"), "moves")
    return WrittenMove(card, tuple(targets))


def _check_each_card_once(fields: Fields) -> None:
    cards = [*fields.hand, *fields.start, *fields.table]
    cards += [move.card for move in fields.moves]
    cards += [card for pile in fields.piles for card in pile]
    cards += [card for card in (fields.peek, fields.played, fields.flipped) if card is not None]
    doubled = sorted(card for card, copies in Counter(cards).items() if copies > 1)
    if doubled:
        is_in_hand = any(card in fields.hand for card in doubled)
        advice = "; the hand is the cards still held" if is_in_hand else ""
        raise ValueError(f"{symbols(doubled)} cannot be in two places{advice}")
