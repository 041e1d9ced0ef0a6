"""A record as one line of JSON, and back through the rules."""

import json
import re
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from redpoint_env.core.loops import replaying, single
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import OVER
from redpoint_env.game.cards import DECK, card_number, parse_deck
from redpoint_env.game.deal import Game
from redpoint_env.game.facts import AT, card_refusal, seat_name
from redpoint_env.game.rules import Rules, as_rules, blank_deals, rule_fields
from redpoint_env.records.record import Record, checked_names, record_of
from redpoint_env.util.checks import int_if_whole, shown, whole_number, without_repeats
from redpoint_env.util.formats import Format

RECORDS = Format("records")
MAX_LINE = 65_536  # Characters.
MAX_NESTING = 8
_SCORE_TOLERANCE = 0.0051  # A score that is a fraction may be given to two decimals.
_KEYS = ("version", "rules", "deck", "leader", "players", "actions", "scores")
_NAMES = [card.name for card in DECK]
_NUMBERS = {name: number for number, name in enumerate(_NAMES)}
_ALL_BUT_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^"\[\]{}]+')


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


def format_line(record: Record) -> bytes:
    game = record.game()
    fields = {
        "version": RECORDS.version,
        "rules": rule_fields(record.rules),
        "deck": [_NAMES[card] for card in game.deck],
        "leader": game.leader,
        "players": record.players,
        "actions": [_NAMES[card] for card in game.actions],
        "scores": record.scores,
    }
    escaped = not all(name.isprintable() for name in record.players)
    return json.dumps(fields, separators=(",", ":"), ensure_ascii=escaped).encode() + b"\n"


def parse_line(line: str) -> Record:
    """The game on a line, replayed. Whatever is wrong is a RecordError that has no line yet."""
    try:
        return _replay(_fields(line))
    except RecordError:
        raise
    except (ValueError, TypeError) as error:
        raise RecordError(str(error)) from None


def is_unfinished(line: str) -> bool:
    """Whether a line opens a record and stops before closing it."""
    return line.startswith("{") and min(_depths(line)) > 0


def _depths(line: str) -> list[int]:
    brackets = _ALL_BUT_BRACKETS.sub("", line)
    return list(accumulate(1 if bracket in "[{" else -1 for bracket in brackets))


def _number(text: str) -> float:
    """Some tools write every number with a point, a seat's included."""
    return int_if_whole(float(text))


_decode = json.JSONDecoder(object_pairs_hook=without_repeats, parse_float=_number).decode


def _fields(line: str) -> dict[str, Any]:
    may_be_deep = line.count("[") + line.count("{") > MAX_NESTING
    if may_be_deep and max(_depths(line), default=0) > MAX_NESTING:
        raise ValueError(f"it is nested more than {MAX_NESTING} deep")
    try:
        line.encode()
        fields = _decode(line)
    except UnicodeEncodeError:
        raise ValueError("it is not UTF-8 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(f"it is not JSON with one whole game a line ({fault})") from None
    if not isinstance(fields, dict):
        raise ValueError(f"a record is a JSON object on a line of its own, not {shown(fields)}")
    fields = RECORDS.upgraded(fields, fields.get("version", RECORDS.version))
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


def _as_array(cards: bytes) -> np.ndarray:
    return np.frombuffer(bytearray(cards), np.int8)


def _replay(fields: dict[str, Any]) -> Record:
    rules = _rules(fields["rules"])
    players = checked_names(fields["players"], rules)
    leader = whole_number("leader", fields["leader"], 0, rules.players - 1)
    deck, actions = _cards("deck", fields["deck"]), _cards("actions", fields["actions"])
    if not len(deck) == len(set(deck)) == DECK_SIZE:
        parse_deck(deck)  # It raises, and names the cards.
    deal, scores = blank_deals(rules), np.empty(rules.players)
    if single.lay_out(deal, _as_array(deck), leader):
        Game(rules, deck=deck, leader=leader)  # It raises, and says why the rules redeal.
    taken = replaying.play_through(deal, _as_array(actions), scores)
    content = deal.tobytes()
    if taken < len(actions) or content[AT["phase"]] != OVER:
        raise _broken_off(Game.of(rules, content), actions[taken:])
    record = record_of(rules, content, players, tuple(scores.tolist()))
    _check_scores(fields["scores"], record)
    return record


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
