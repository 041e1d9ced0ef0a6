"""Answers the front end's messages, for the server and the widget alike.

While a deal is open, every answer is made from the person's `View`, and from nothing hidden.
"""

import secrets
import tempfile
import threading
import traceback
import warnings
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec

from redpoint_agents.expert import Expert
from redpoint_env import AgentError, Card, Games
from redpoint_env.game.rules import (
    CHOICES,
    MAX_PLAYERS,
    MIN_PLAYERS,
    MOST_RED_FIVE_PAYMENT,
    RulesLike,
    as_rules,
)
from redpoint_env.records import Record, TruncatedRecordsWarning
from redpoint_env.records.lines import format_line
from redpoint_env.seats.labels import marked
from redpoint_env.seats.playing import play_out
from redpoint_env.util.text import printable
from redpoint_training.table import messages as asked
from redpoint_training.table.deal_review import Debrief
from redpoint_training.table.frames import Data, deal_data, seats_data
from redpoint_training.table.room import Room
from redpoint_training.table.sitting import LEADS, PERSON, Sitting
from redpoint_training.table.story import Shelves, adviser_data, games_around, ranked

_RULE_CHOICES = {
    "players": list(range(MAX_PLAYERS, MIN_PLAYERS - 1, -1)),
    "capture": CHOICES["capture"],
    "double_red_five": CHOICES["double_red_five"],
    "red_five_payment": list(range(1, MOST_RED_FIVE_PAYMENT + 1)),
    "no_points_bonus": [True, False],
    "peek": [True, False],
} | CHOICES
REFUSALS = (ValueError, TypeError, OSError, msgspec.MsgspecError, KeyboardInterrupt)


def refusal(error: BaseException) -> Data:
    return {"error": printable(error) or type(error).__name__}


class Host:
    def __init__(self, room: Room) -> None:
        self.room, self._lock, self._debrief = room, threading.Lock(), Debrief()
        self._shelves = Shelves(room.hints if room.sitting.adviser.has_values else None)
        # Neither may be mistaken for that of an earlier run, by a page that was left open.
        self.version, self._own_shelf = secrets.randbits(40), secrets.token_hex(4)
        self._fault: str | None = None
        room.sitting.deal()
        self._advance(None, AgentError)

    def answer(self, message: bytes) -> Data:
        """The reply to some JSON. Whatever is refused gets an `error`, and changes nothing."""
        with self._lock:
            try:
                parsed = msgspec.json.decode(message, type=asked.Changing | asked.Asking)
                if not isinstance(parsed, asked.Change):
                    return self._tell(parsed)
                if parsed.version == self.version or isinstance(parsed, asked.Seating):
                    self._change(parsed)
                return {"state": self.state()}
            except REFUSALS as error:
                return refusal(error) | {"state": self.state()}

    def _change(self, message: asked.Change) -> None:
        room, before = self.room, self.room.sitting.view
        try:
            match message:
                case asked.Move(card=card):
                    room.move(Card(card))
                case asked.Undo():
                    room.sitting.undo()
                case asked.Deal() if not self._can_deal():
                    raise ValueError("there is no next deal now")
                case asked.Deal():
                    room.sitting.deal()
                case asked.Sit() if len(room.finished) >= asked.MOST_DEALS:
                    raise ValueError(f"a table plays at most {asked.MOST_DEALS:,} deals a run")
                case asked.Sit(agents=agents, rules=rules, lead=lead):
                    room.sit(agents, rules, lead)
                    room.sitting.deal()
                case asked.Resume():
                    room.resume()
                    if not room.sitting.is_open and room.has_deals_left:
                        room.sitting.deal()
        finally:  # A deal may end, and then fail to be saved.
            self.version += room.sitting.view != before
        self._advance(message.bots, AgentError, KeyboardInterrupt)

    def _advance(self, choices: int | None, *faults: type[BaseException]) -> None:
        self.version, self._fault = self.version + 1, None
        try:
            for _ in islice(iter(lambda: self.room.sitting.awaits_bot, False), choices):
                self.room.play_bot()
        except faults as error:
            lines = "".join(traceback.format_exception(error)).splitlines()
            self._fault = "\n".join(map(printable, lines))

    def _can_deal(self) -> bool:
        room = self.room
        is_between = self._fault is not None or not room.sitting.is_open
        return is_between and room.has_deals_left and len(room.finished) < asked.MOST_DEALS

    def _tell(self, message: asked.Message) -> Data:
        sitting, view = self.room.sitting, self.room.sitting.view
        match message:
            case asked.State(version=self.version):
                return {}
            case asked.Hint():
                best, values = sitting.hint()
                listed = ranked(values, view.legal_actions) if values else []
                return {"hint": {"best": best, "values": listed}, "version": self.version}
            case asked.Beliefs():
                chances = Expert(0).beliefs(view).round(2).tolist()
                return {"beliefs": chances, "version": self.version}
            case asked.Review() if sitting.is_open:
                raise ValueError("the deal is not over")
            case asked.Review():
                debrief = self._debrief.of(sitting.finished[sitting.carried :])
                return {"review": debrief, "version": self.version}
            case asked.Fault():
                return {"fault": self._fault, "version": self.version}
            case asked.Scores():
                return {"scores": [_sheet(each) for each in self.room.sittings if each.finished]}
            case asked.Download():
                return {"records": b"".join(map(format_line, self._own_deals())).decode()}
            case asked.Replay(shelf=self._own_shelf, game=game):
                shelf = self._shelves.put(dict(enumerate(self._own_deals(), 1)), self._own_shelf)
                return {"story": self._shelves.story(shelf, game) | {"person": PERSON}}
            case asked.Replay(shelf=shelf, game=game):
                return {"story": self._shelves.story(shelf, game)}
            case asked.Watch(agents=agents, rules=rules):
                return self._opened({1: self._watched(agents, rules)})
            case asked.Open(file=file):
                games, notice = _games_in(file)
                return self._opened(games) | {"notice": notice}
        return {"state": self.state()}

    def _own_deals(self) -> list[Record]:
        return [record for sitting in self.room.sittings for record in sitting.finished]

    def _opened(self, games: dict[int, Record]) -> Data:
        return {"story": self._shelves.story(self._shelves.put(games), 1)}

    def _watched(self, agents: Sequence[str], house: RulesLike) -> Record:
        rules, players = as_rules(house), self.room.players(agents)
        if len(players) != rules.players:
            raise ValueError(f"{rules.players} players need as many agents, not {len(players)}")
        seed = self.room.next_seed()
        games = Games.dealt(1, seed, rules)
        game = play_out(games, [each.fresh() for each in players], seed, first=0)[0]
        return Record.from_game(game, [marked(each.name, each.cheats) for each in players])

    def state(self) -> Data:
        room, sitting, view = self.room, self.room.sitting, self.room.sitting.view
        return deal_data(view, sitting.names) | {
            "version": self.version,
            "number": sitting.number,
            "person": PERSON,
            "draw": [list(drawn.items()) for drawn in sitting.lead_draw],
            "choices": [
                {"card": card, "gain": view.gain(card), "targets": view.matches(card)}
                for card in view.legal_actions
            ],
            "unseen": view.unseen,
            "totals": sitting.totals,
            "practice": sitting.is_practice,
            "stalled": self._fault is not None,
            "awaits_bot": sitting.awaits_bot and self._fault is None,
            "can_undo": sitting.can_undo,
            "can_deal": self._can_deal(),
            "finished": len(self._own_deals()),
            "shelf": self._own_shelf,
            "file": room.store.path and printable(room.store.path),
            "earlier": room.earlier and room.earlier.summary,
            "adviser": adviser_data(sitting.adviser, room.hints is None),
            "seated": [room.name_of(each) for each in sitting.seated],
            "lead": sitting.lead,
            "options": {
                "agents": room.agents,
                "rules": _RULE_CHOICES,
                "leads": LEADS,
                "largest_file": asked.LARGEST_FILE,
            },
        }


def _sheet(sitting: Sitting) -> Data:
    """A mix seats other agents in each deal, so the columns have the last deal's names."""
    deals = [{"scores": each.scores, "practice": each.practice} for each in sitting.finished]
    names = seats_data(sitting.finished[-1].players)
    return names | {"person": PERSON, "deals": deals, "totals": sitting.totals}


def _games_in(content: bytes) -> tuple[dict[int, Record], str | None]:
    """And the key of a notice, if these are not the whole file."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TruncatedRecordsWarning)
        (path := Path(folder, "records")).write_bytes(content)
        try:
            games = games_around(path, 1, asked.MOST_DEALS + 1)
        except ValueError as error:
            raise ValueError(str(error).replace(str(path), "the file")) from None
    if games.pop(asked.MOST_DEALS + 1, None):
        return games, "onlyFirst"
    is_cut = any(each.category is TruncatedRecordsWarning for each in caught)
    return games, "cutShort" if is_cut else None
