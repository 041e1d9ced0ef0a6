"""Answers the front end's messages, for the server and the widget alike.

While a deal is open, every answer is made from the person's `View`, and from nothing hidden.
"""

import secrets
import threading
import traceback
from collections.abc import Sequence
from itertools import islice

import msgspec

from redpoint_agents.expert import Expert
from redpoint_env import AgentError, Card, Games, View
from redpoint_env.game.rules import (
    CHOICES,
    MAX_PLAYERS,
    MIN_PLAYERS,
    MOST_RED_FIVE_PAYMENT,
    RulesLike,
    as_rules,
)
from redpoint_env.records import Record
from redpoint_env.records.lines import format_line
from redpoint_env.seats.labels import marked
from redpoint_env.seats.playing import play_out
from redpoint_env.util.text import printable
from redpoint_training.table import messages as asked
from redpoint_training.table.deal_review import Debrief
from redpoint_training.table.frames import Data, deal_data, seats_data
from redpoint_training.table.room import Room
from redpoint_training.table.sheets import LEADS, PERSON, Sheet
from redpoint_training.table.store import notes_for
from redpoint_training.table.story import Shelves, adviser_data, ranked
from redpoint_training.table.telling import doing
from redpoint_training.table.uploads import games_in
from redpoint_training.table.words import Refusal, easiest_first

_RULE_CHOICES = {
    "players": list(range(MAX_PLAYERS, MIN_PLAYERS - 1, -1)),
    "capture": CHOICES["capture"],
    "double_red_five": CHOICES["double_red_five"],
    "red_five_payment": list(range(1, MOST_RED_FIVE_PAYMENT + 1)),
    "no_points_bonus": [True, False],
    "peek": [True, False],
} | CHOICES
_WATCHED = "watched-"  # How the key of such a game's shelf begins.
_DIGITS = 7  # Of a chance: fewer than a sum's own errors reach.
REFUSALS = (ValueError, TypeError, OSError, msgspec.MsgspecError, KeyboardInterrupt)


def refusal(error: BaseException) -> Data:
    reply: Data = {"error": printable(error) or type(error).__name__}
    if isinstance(error, Refusal):
        reply |= {"phrase": error.phrase, "detail": printable(error.detail)}
    return reply


class Host:
    def __init__(self, room: Room) -> None:
        self.room, self._lock, self._debrief = room, threading.Lock(), Debrief()
        self._shelves = Shelves(room.hints if room.sitting.adviser.has_values else None)
        # Neither may be mistaken for that of an earlier run, by a page that was left open.
        self.version = secrets.randbits(40)
        self._run = secrets.token_hex(4)
        self._fault: str | None = None
        room.sitting.deal()
        self._advance(None, AgentError)

    def answer(self, message: bytes) -> Data:
        """The reply to some JSON. Whatever is refused gets an `error`, and changes nothing.

        Each message is a chance to save the deals that could not be. Until then they are `unkept`.
        """
        with self._lock:
            store = self.room.store
            store.catch_up()
            reply = self._reply(message)
            if store.unkept:
                reply["unkept"] = store.unkept._asdict()
            return reply

    def _reply(self, message: bytes) -> Data:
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
        room = self.room
        match message:
            case asked.Move(card=card):
                room.move(Card(card))
            case asked.Undo():
                room.sitting.undo()
            case asked.Deal() if not self._can_deal():
                raise ValueError("there is no next deal now")
            case asked.Deal():
                room.sitting.deal()
            case asked.Seating() if len(room.finished) >= asked.MOST_DEALS:
                raise ValueError(f"a table plays at most {asked.MOST_DEALS:,} deals a run")
            case asked.Sit(agents=agents, rules=rules, lead=lead):
                room.sit(agents, rules, lead)
                room.sitting.deal()
            case asked.Resume(sitting=key) if key not in room.sheets:
                raise ValueError("there is no such sitting to go on with")
            case asked.Resume(sitting=key):
                if room.sheets[key] is room.sheet:  # Another view was first.
                    return
                room.resume(room.sheets[key])
                room.sitting.deal()
            case asked.Rejoin(setup=setup, rules=house, start=start):
                if not room.rejoin(Sheet(setup, as_rules(house)), start):
                    return
                room.sitting.deal()
        self._advance(message.bots, AgentError, KeyboardInterrupt)

    def _advance(self, choices: int | None, *faults: type[BaseException]) -> None:
        self.version, self._fault = self.version + 1, None
        try:
            for _ in islice(iter(lambda: self.room.sitting.awaits_bot, False), choices):
                self.room.play_bot()
        except faults as error:
            self._fault = _traceback_of(error)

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
                best, values, margins = sitting.hint()
                best_first = sorted(view.legal_actions, key=lambda card: card != best)
                listed = ranked(values, best_first) if values else []
                hint = {"best": best, "doing": doing(view, best), "values": listed}
                hint["margins"] = list(margins.items())
                return {"hint": hint, "version": self.version}
            case asked.Beliefs():
                return {"beliefs": _beliefs_of(view), "version": self.version}
            case asked.Review() if sitting.is_open:
                return {"review": None}  # The next deal has overtaken the question.
            case asked.Review():
                debrief = self._debrief.of(sitting.finished[sitting.carried :])
                return {"review": debrief, "version": self.version} if debrief else {"later": True}
            case asked.Fault():
                return {"fault": self._fault, "version": self.version}
            case asked.Scores():
                sheets = [self.room.sheet, *self.room.others]
                return {"scores": [self._sheet_data(each) for each in sheets if each.deals]}
            case asked.Download(shelf=str(shelf)):
                return {"records": format_line(self._shelves.record(shelf, 1)).decode()}
            case asked.Download():
                return {"records": self._own_records()}
            case asked.Replay(shelf=shelf, game=game):
                return self._story(shelf, game)
            case asked.Watch(agents=agents, rules=rules):
                shelf = _WATCHED + secrets.token_hex(4)
                self._shelves.put({1: self._watched(agents, rules)}, shelf)
                return self._story(shelf, 1)
            case asked.Open(file=file):
                games, notice = games_in(file)
                return self._story(self._shelves.put(games), 1) | {"notice": notice}
        return {"state": self.state()}

    def _own_records(self) -> str:
        """With their notes, so that a table finds its sittings in the copy too."""
        lines = [
            format_line(deal, notes_for(deal, sheet.setup))
            for sheet in self.room.sheets.values()
            for deal in sheet.deals
        ]
        return b"".join(lines).decode()

    def _sheet_data(self, sheet: Sheet) -> Data:
        """A mix seats other agents in each deal, so the columns have the last deal's names."""
        return seats_data(sheet.deals[-1].players) | {
            "id": sheet.setup.id,
            "person": PERSON,
            "summary": sheet.summary,
            "deals": [{"scores": each.scores, "practice": each.practice} for each in sheet.deals],
            "totals": sheet.totals,
            "in_play": sheet is self.room.sheet,
            "way_back": None if self.room.can_seat(sheet) else sheet.way_back,
        }

    def _rejoin_data(self) -> Data:
        sheet = self.room.sheet
        setup = msgspec.structs.asdict(sheet.setup)
        return {
            "run": self._run,
            "start": self.room.start,
            "setup": setup,
            "rules": str(sheet.rules),
        }

    def _story(self, shelf: str, game: int) -> Data:
        """A sitting is a shelf, so that each deal has the number that it had at the table."""
        about: Data = {"watched": shelf.startswith(_WATCHED)}
        if sheet := self.room.sheets.get(shelf):
            self._shelves.put(dict(enumerate(sheet.deals, 1)), shelf)
            about["person"] = PERSON
        return {"story": self._shelves.story(shelf, game) | about}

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
        earlier = room.earlier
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
            "end_fault": sitting.end_fault and _traceback_of(sitting.end_fault),
            "awaits_bot": sitting.awaits_bot and self._fault is None,
            "can_undo": sitting.can_undo,
            "can_deal": self._can_deal(),
            "finished": sum(len(sheet.deals) for sheet in room.sheets.values()),
            "sitting": room.sheet.setup.id,
            "rejoin": self._rejoin_data(),
            "first_visit": room.is_first_visit,
            "file": room.store.path and printable(room.store.path),
            "earlier": earlier and {"id": earlier.setup.id, "summary": earlier.summary},
            "adviser": adviser_data(sitting.adviser, room.hints is None),
            "seated": [room.name_of(each) for each in sitting.seated],
            "lead": sitting.lead,
            "options": {
                "agents": easiest_first(room.agents),
                "rules": _RULE_CHOICES,
                "leads": LEADS,
                "largest_file": asked.LARGEST_FILE,
            },
        }


def _traceback_of(error: BaseException) -> str:
    lines = "".join(traceback.format_exception(error)).splitlines()
    return "\n".join(map(printable, lines))


def _beliefs_of(view: View) -> Data:
    """By card, the chance that each seat holds it and that the stock does. Only the sure are 0."""
    held = Expert(0).beliefs(view)
    in_stock = (1 - held.sum(axis=0)).clip(0)
    return {"seats": held.round(_DIGITS).tolist(), "stock": in_stock.round(_DIGITS).tolist()}
