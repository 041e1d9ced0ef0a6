"""A record as one line of JSON, and back through the rules."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from redpoint_env.core.loops import replaying
from redpoint_env.game.cards import DECK, DECK_SIZE, card_number, parse_deck
from redpoint_env.game.deal import Game
from redpoint_env.game.facts import card_refusal, seat_name
from redpoint_env.game.rules import TURNS, Rules, as_rules
from redpoint_env.position.history import card_array, laid_out
from redpoint_env.records.record import Record, checked_names
from redpoint_env.util.checks import flag, int_if_whole, shown, whole_number, without_repeats
from redpoint_env.util.formats import Format

MAX_LINE = 65_536  # Characters.
# A byte order mark, DOS's end of file, and the zeros that a power cut can leave.
PADDING = " \t\r\n\ufeff\xa0\u3000\x1a\0"
_SCORE_TOLERANCE = 0.0051  # A score that is a fraction may be given to two decimals.
_KEYS = ("version", "rules", "deck", "leader", "players", "actions", "scores")
_USUAL = {"known_from": 0, "given": 0, "practice": False}
_NAMES = [card.name for card in DECK]
_NUMBERS = {name: number for number, name in enumerate(_NAMES)}
_PART_OF_A_VALUE = re.compile(r'"(?:[^"\\]|\\.)*\\?|[\w.+\\-]*')


def _add_origin(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 1 knew no starts, marked practice in a name, and left these keys to the user."""
    names = fields["players"] if isinstance(fields.get("players"), list) else []
    is_practice = any(isinstance(name, str) and name.endswith(" (practice)") for name in names)
    return fields | _USUAL | {"practice": is_practice}


RECORDS = Format("records", (_add_origin,))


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
        self.line, self.turn = line, turn


def format_line(record: Record, notes: Mapping[str, Any] | None = None) -> bytes:
    """A record as its line, with any notes as further keys."""
    game = record.game()
    fields = {
        "version": RECORDS.version,
        "rules": vars(record.rules),
        "deck": [_NAMES[card] for card in game.deck],
        "leader": game.leader,
        "players": record.players,
        "actions": [_NAMES[card] for card in game.actions],
        "scores": record.scores,
        "known_from": game.known_from,
        "given": game.given,
        "practice": record.practice,
    }
    escaped = not all(name.isprintable() for name in record.players)
    line = json.dumps(fields, separators=(",", ":"), ensure_ascii=escaped)
    if notes:
        line = _with_notes(line, notes)
    return line.encode() + b"\n"


def _with_notes(line: str, notes: Mapping[str, Any]) -> str:
    """It refuses whatever would make the line unreadable."""
    for key in notes:
        if not isinstance(key, str) or key in _KEYS or key in _USUAL:
            raise ValueError(f"a note's key must be text that records do not use, not {shown(key)}")
    noted = json.dumps(dict(notes), separators=(",", ":"), allow_nan=False)
    line = f"{line.removesuffix('}')},{noted.removeprefix('{')}"
    if len(line) > MAX_LINE:
        raise ValueError(f"with these notes, the line is longer than {MAX_LINE:,} characters")
    return line


def parse_line(line: str) -> Record:
    """The game on a line, replayed. Whatever is wrong is a RecordError that has no line yet."""
    try:
        return _replay(_fields(line.strip(PADDING)))
    except RecordError:
        raise
    except (ValueError, TypeError) as error:
        raise RecordError(str(error)) from None


def is_unfinished(line: str) -> bool:
    """Whether a line opens a record and stops before closing it."""
    try:
        _decoder.raw_decode(line := line.strip(PADDING))
    except json.JSONDecodeError as error:
        return line.startswith("{") and bool(_PART_OF_A_VALUE.fullmatch(line, error.pos))
    except (ValueError, RecursionError):
        pass
    return False


def _number(text: str) -> float:
    """Some tools write every number with a point, a seat's included."""
    return int_if_whole(float(text))


_decoder = json.JSONDecoder(object_pairs_hook=without_repeats, parse_float=_number)


def _fields(line: str) -> dict[str, Any]:
    try:
        line.encode()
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
    fields = _USUAL | RECORDS.upgraded(fields, version, "the record")
    if missing := [key for key in _KEYS if fields.get(key) is None]:
        raise ValueError(f"the record has no {', '.join(missing)}")
    return fields


@lru_cache(maxsize=512, typed=True)
def _known_rules(**fields: Any) -> Rules:
    return as_rules(fields)


def _rules(given: Any) -> Rules:
    try:
        return _known_rules(**given)
    except TypeError:  # Text, or a fault that deserves its own message.
        return as_rules(given)


def _cards(key: str, given: Any) -> bytes:
    if isinstance(given, str):
        given = given.replace(",", " ").split()
    if not isinstance(given, list):
        raise TypeError(f"{key} must be a list of cards, not {shown(given)}")
    try:
        return bytes(map(_NUMBERS.__getitem__, given))
    except (KeyError, TypeError):  # Some card is not spelt as this package writes it.
        pass
    numbers = bytearray()
    for place, card in enumerate(given, 1):
        try:
            numbers.append(card_number(card))
        except (ValueError, TypeError) as error:
            raise ValueError(f"{key}, card {place}: {error}") from None
    return bytes(numbers)


def _replay(fields: dict[str, Any]) -> Record:
    rules = _rules(fields["rules"])
    players = checked_names(fields["players"], rules)
    leader = whole_number("leader", fields["leader"], 0, rules.players - 1)
    deck, actions = _cards("deck", fields["deck"]), _cards("actions", fields["actions"])
    if not len(deck) == len(set(deck)) == DECK_SIZE:
        parse_deck(deck)  # It raises, and names the cards.
    known_from = whole_number("known_from", fields["known_from"], 0, TURNS)
    given = whole_number("given", fields["given"], 0, len(actions))
    game, scores = laid_out(rules, deck, leader, known_from), np.empty(rules.players)
    taken = replaying.play_through(game.raw, card_array(actions), given, scores)
    if taken < len(actions) or not game.is_over:
        raise _broken_off(game, actions[taken:])
    practice = flag("practice", fields["practice"])
    record = Record(rules, players, tuple(scores.tolist()), practice, game.raw.tobytes())
    # A snapshot may wait for the target of its last flip, which is then its player's own choice.
    if known_from and not (given and TURNS - _start_of(record).stock_size >= known_from):
        raise ValueError(f"given must count the actions of {known_from} made-up turns, not {given}")
    _check_scores(fields["scores"], record)
    return record


def _start_of(record: Record) -> Game:
    return next((game for game, _ in record.positions()), record.game())


def _broken_off(game: Game, rest: bytes) -> RecordError:
    turn = game.turn + (not game.is_over)
    fault = card_refusal(game, rest[0]) if rest else "the actions stop before the deal ends"
    return RecordError(str(fault), turn=turn)


def _check_scores(given: Any, record: Record) -> None:
    if not isinstance(given, list) or len(given) != len(record.scores):
        raise ValueError(f"scores must be a list of {len(record.scores)}, not {shown(given)}")
    for seat, (claimed, score) in enumerate(zip(given, record.scores, strict=True)):
        if type(claimed) not in (int, float):
            raise ValueError(f"a score must be a number, not {shown(claimed)}")
        if not score - _SCORE_TOLERANCE <= claimed <= score + _SCORE_TOLERANCE:
            fault = f"{seat_name(seat)} ends with a score of {score:g}, not {shown(claimed)}"
            raise RecordError(fault, turn=record.game().turn)
