"""A record as one line of JSON, and back.

A line holds the deck and the actions. Reading it replays those through the rules, so a `Record`
is always a legal game with its true scores.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from redpoint_env.core.loops import replaying
from redpoint_env.game.cards import CARD_NAMES, DECK_SIZE, card_number, parse_deck
from redpoint_env.game.deal import Game
from redpoint_env.game.decks import card_array, laid_out
from redpoint_env.game.facts import card_refusal, seat_name
from redpoint_env.game.rules import TURNS, Rules, as_rules
from redpoint_env.records.record import Record, checked_names
from redpoint_env.util.checks import flag, int_if_whole, shown, whole_number, without_repeats
from redpoint_env.util.formats import Format

MAX_LINE = 65_536  # Characters.
LINE_START = '{"version"'  # How every line that `format_line` writes starts.
# What is ignored around a line: white space, a byte order mark, DOS's end of file, and the zeros
# that a power cut can leave.
PADDING = " \t\r\n\ufeff\xa0\u3000\x1a\0"

_REQUIRED_KEYS = ("version", "rules", "deck", "leader", "players", "actions", "scores")
_DEFAULTS = {"known_from": 0, "given": 0, "practice": False}  # Of the keys that may be left out.
_SCORE_TOLERANCE = 0.0051  # A score that is a fraction may be given to two decimals.
_CARD_NUMBERS = {name: number for number, name in enumerate(CARD_NAMES)}
_COMPACT = (",", ":")  # JSON's separators, with no spaces.
# The start of a JSON value: a string without its closing quote, or some of a number or a word.
_START_OF_A_VALUE = re.compile(r'"(?:[^"\\]|\\.)*\\?|[\w.+\\-]*')


def _to_version_2(fields: dict[str, Any]) -> dict[str, Any]:
    """Add the optional keys to a record of version 1.

    That version knew no starts, and marked practice in a player's name. Any keys with the new
    names were the user's own, so they are overwritten.
    """
    names = fields["players"] if isinstance(fields.get("players"), list) else []
    is_practice = any(isinstance(name, str) and name.endswith(" (practice)") for name in names)
    return fields | _DEFAULTS | {"practice": is_practice}


RECORDS = Format("records", (_to_version_2,))


class RecordError(ValueError):
    """A line that is not a legal game in a known format.

    Args:
        message: What is wrong.
        line: Where in the file, from 1.
        turn: The turn of an illegal move or a wrong score, from 1.

    >>> from pathlib import Path
    >>> from redpoint_env.records import read_records
    >>> _ = Path("notes.txt").write_text("no game")
    >>> try:
    ...     list(read_records("notes.txt"))
    ... except RecordError as error:
    ...     print(error.line)
    1
    """

    def __init__(self, message: str, line: int | None = None, turn: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.turn = turn


def format_line(record: Record, notes: Mapping[str, Any] | None = None) -> bytes:
    """A record as its line, with any notes as further keys."""
    game = record.game()
    fields = {
        "version": RECORDS.version,
        "rules": vars(record.rules),
        "deck": [CARD_NAMES[card] for card in game.deck],
        "leader": game.leader,
        "players": record.players,
        "actions": [CARD_NAMES[card] for card in game.actions],
        "scores": record.scores,
        "known_from": game.known_from,
        "given": game.given,
        "practice": record.practice,
    }
    # Names stay readable, unless one holds a character that is only safe as an escape.
    needs_escapes = not all(name.isprintable() for name in record.players)
    line = json.dumps(fields, separators=_COMPACT, ensure_ascii=needs_escapes)
    if notes:
        line = _with_notes(line, notes)
    return line.encode() + b"\n"


def _with_notes(line: str, notes: Mapping[str, Any]) -> str:
    """A line with the notes as further keys. Any that would make it unreadable are refused."""
    for key in notes:
        if not isinstance(key, str) or key in _REQUIRED_KEYS or key in _DEFAULTS:
            raise ValueError(f"a note's key must be text that records do not use, not {shown(key)}")
    # They are written apart from the record, so that their text is always escaped.
    notes_object = json.dumps(dict(notes), separators=_COMPACT, allow_nan=False)
    line = line.removesuffix("}") + "," + notes_object.removeprefix("{")
    if len(line) > MAX_LINE:
        raise ValueError(f"with these notes, the line is longer than {MAX_LINE:,} characters")
    return line


def parse_line(line: str) -> Record:
    """The game on a line, replayed. Whatever is wrong is a RecordError that has no line yet."""
    try:
        return _replay(_parse_fields(line.strip(PADDING)))
    except RecordError:
        raise
    except (ValueError, TypeError) as error:
        raise RecordError(str(error)) from None


def is_unfinished(line: str) -> bool:
    """Whether a line opens a record and stops before closing it, as when a writer was killed."""
    line = line.strip(PADDING)
    try:
        _decoder.raw_decode(line)
    except json.JSONDecodeError as error:
        fault_is_at_end = _START_OF_A_VALUE.fullmatch(line, error.pos) is not None
        return line.startswith("{") and fault_is_at_end
    except (ValueError, RecursionError):
        pass
    return False


def _parse_decimal(text: str) -> float:
    """A number with a point, as an int if it is whole. Some tools write even a seat as 2.0."""
    return int_if_whole(float(text))


_decoder = json.JSONDecoder(object_pairs_hook=without_repeats, parse_float=_parse_decimal)


def _parse_fields(line: str) -> dict[str, Any]:
    """A line's JSON object, in the newest version and with every key. No value is checked yet."""
    try:
        line.encode()  # The reader turns bad bytes into surrogates, which fail here.
        fields = _decoder.decode(line)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except UnicodeEncodeError:
        raise ValueError("it is not UTF-8 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(f"it is not JSON with one whole game a line ({fault})") from None
    if not isinstance(fields, dict):
        raise ValueError(f"a record is a JSON object on a line of its own, not {shown(fields)}")
    version = fields.get("version", RECORDS.version)
    fields = _DEFAULTS | RECORDS.upgraded(fields, version, "the record")
    missing = [key for key in _REQUIRED_KEYS if fields.get(key) is None]
    if missing:
        raise ValueError(f"the record has no {', '.join(missing)}")
    return fields


@lru_cache(maxsize=512, typed=True)  # Typed, or a wrong 1 would be taken for a cached True.
def _cached_rules(**fields: object) -> Rules:
    return as_rules(fields)


def _parse_rules(value: Any) -> Rules:
    """A line's rules. Checking them is slow and most lines have the same, so they are cached."""
    try:
        return _cached_rules(**value)
    except TypeError:  # Text, or a fault that deserves its own message.
        return as_rules(value)


def _parse_cards(key: str, value: object) -> bytes:
    """The numbers of the cards under a key, which holds a list or text."""
    if isinstance(value, str):
        value = value.replace(",", " ").split()
    if not isinstance(value, list):
        raise TypeError(f"{key} must be a list of cards, not {shown(value)}")
    try:
        return bytes(map(_CARD_NUMBERS.__getitem__, value))
    except (KeyError, TypeError):  # Some card is not spelt as this package writes it.
        pass
    numbers = bytearray()
    for place, card in enumerate(value, 1):
        try:
            numbers.append(card_number(card))
        except (ValueError, TypeError) as error:
            raise ValueError(f"{key}, card {place}: {error}") from None
    return bytes(numbers)


def _replay(fields: dict[str, Any]) -> Record:
    """Check a line's fields, and play its actions from its deck."""
    rules = _parse_rules(fields["rules"])
    players = checked_names(fields["players"], rules)
    leader = whole_number("leader", fields["leader"], 0, rules.players - 1)
    deck = _parse_cards("deck", fields["deck"])
    actions = _parse_cards("actions", fields["actions"])
    if len(deck) != DECK_SIZE or len(set(deck)) != DECK_SIZE:
        parse_deck(deck)  # It raises, and names the cards.
    known_from = whole_number("known_from", fields["known_from"], 0, TURNS)
    given = whole_number("given", fields["given"], 0, len(actions))

    game = laid_out(rules, deck, leader, known_from)
    scores = np.empty(rules.players)
    taken = replaying.play_through(game.raw, card_array(actions), given, scores)
    if taken < len(actions) or not game.is_over:
        raise _replay_error(game, actions[taken:])

    practice = flag("practice", fields["practice"])
    record = Record(rules, players, tuple(scores.tolist()), practice, game.raw.tobytes())
    if known_from and (given == 0 or _flips_given(record) < known_from):
        raise ValueError(f"given must count the actions of {known_from} made-up turns, not {given}")
    _check_scores(fields["scores"], record)
    return record


def _flips_given(record: Record) -> int:
    """How many cards had been flipped when a record's players took it up.

    Flips are counted, and not whole turns, because a snapshot may await the target of its last
    flip, which is then its player's own choice.
    """
    starts = (game for game, _ in record.positions())
    start = next(starts, record.game())
    return TURNS - start.stock_size


def _replay_error(game: Game, actions_left: bytes) -> RecordError:
    """The error for a replay that stopped here: at an illegal action, or for want of one."""
    turn = game.turn if game.is_over else game.turn + 1
    if actions_left:
        return RecordError(str(card_refusal(game, actions_left[0])), turn=turn)
    return RecordError("the actions stop before the deal ends", turn=turn)


def _check_scores(claims: object, record: Record) -> None:
    """Refuse a line whose scores are not those that its replay ended with."""
    if not isinstance(claims, list) or len(claims) != len(record.scores):
        raise ValueError(f"scores must be a list of {len(record.scores)}, not {shown(claims)}")
    for seat, (claimed, score) in enumerate(zip(claims, record.scores, strict=True)):
        if type(claimed) not in (int, float):
            raise ValueError(f"a score must be a number, not {shown(claimed)}")
        if not score - _SCORE_TOLERANCE <= claimed <= score + _SCORE_TOLERANCE:
            fault = f"{seat_name(seat)} ends with a score of {score:g}, not {shown(claimed)}"
            raise RecordError(fault, turn=record.game().turn)
