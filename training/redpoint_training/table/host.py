"""Answers the front end's messages, for the server and the widget alike.

While a deal is open, every answer is made from the person's `View`, and from nothing hidden.
"""

import logging
import tempfile
import threading
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from redpoint_agents import NAMES
from redpoint_agents.expert import Expert
from redpoint_env import AgentError, AgentLike, Card
from redpoint_env.core.rules.cards import MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.game.deal import Game
from redpoint_env.game.rules import CHOICES, MOST_RED_FIVE_PAYMENT, RulesLike, as_rules
from redpoint_env.records import Record, read_records
from redpoint_env.records.lines import format_line
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.util.checks import unknown_name, whole_number
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_env.util.text import printable
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.entrants import Entrant, enter, marked
from redpoint_training.arena.field import enrol
from redpoint_training.arena.match import Match
from redpoint_training.table import messages as asked
from redpoint_training.table.deal_review import Debrief
from redpoint_training.table.frames import Data, deal_data
from redpoint_training.table.sitting import LEADS, PERSON, Sitting
from redpoint_training.table.story import adviser_data, pick, ranked, story

_RULE_CHOICES = {
    "players": list(range(MAX_PLAYERS, MIN_PLAYERS - 1, -1)),
    **CHOICES,
    "red_five_payment": list(range(1, MOST_RED_FIVE_PAYMENT + 1)),
    "no_points_bonus": [True, False],
    "peek": [True, False],
}


class Host:
    """One person's table. A new sitting replaces the old, and `finished` has the deals of all."""

    def __init__(
        self,
        vs: OpponentsLike = "expert",
        *,
        deals: int | None = None,
        rules: RulesLike = None,
        hints: AgentLike | None = None,
        name: str = "human",
        seed: Seed = None,
        lead: str = "draw",
    ) -> None:
        self._deals = None if deals is None else whole_number("deals", deals, 1)
        self._hints, self._seed = hints, seed
        self.sitting = Sitting(vs, as_rules(rules), hints, name, seed, lead)
        self._guests: dict[str, Entrant] = {}
        guest: Any
        for guest in self.sitting.members:  # Namesakes are numbered, unless they are one agent.
            (guest,) = enrol([guest], list(self._guests.values()))
            self._guests[guest.name] = guest
        self.finished: list[Record] = []
        self.keep: Callable[[Record], object] = lambda record: None
        self._lock, self._debrief, self._version = threading.Lock(), Debrief(), 0
        self._story: Data | None = None
        self._stories = 0
        self._begin(self.sitting)

    def answer(self, message: bytes) -> Data:
        """The reply to some JSON. Whatever is refused gets an `error`, and changes nothing."""
        with self._lock:
            try:
                parsed = msgspec.json.decode(message, type=asked.Changing | asked.Asking)
                if not isinstance(parsed, asked.Change):
                    return self._tell(parsed)
                if parsed.version == self._version:
                    self._change(parsed)
                return self._tell(asked.State())
            except (ValueError, TypeError, OSError, msgspec.MsgspecError) as error:
                return {"error": printable(error), **self._tell(asked.State())}

    def _change(self, message: asked.Change) -> None:
        sitting = self.sitting
        match message:
            case asked.Move(card=card):
                sitting.move(Card(card))
            case asked.Undo():
                sitting.undo()
            case asked.Deal() if not self._can_deal():
                raise ValueError("there is no next deal now")
            case asked.Deal():
                sitting.deal()
            case asked.Sit(agents=agents, rules=rules, lead=lead):
                self._check_room()
                vs, seed = self._entrants(agents), self._seed_for(f"sitting {self._version}")
                self._begin(Sitting(vs, as_rules(rules), self._hints, sitting.name, seed, lead))
                return
        self._advance()

    def _begin(self, sitting: Sitting) -> None:
        self.sitting, sitting.keep = sitting, self._keep
        sitting.deal()
        self._advance()

    def _advance(self) -> None:
        self._version += 1
        try:
            self.sitting.advance()
        except AgentError as error:  # Its text may name the bot's cards, so the page is not told.
            logging.getLogger("redpoint_env").warning("redpoint: %s", printable(error))

    def _keep(self, record: Record) -> None:
        self.finished.append(record)
        self.keep(record)

    def _is_stalled(self) -> bool:
        return self.sitting.is_open and not self.sitting.view.legal_actions

    def _can_deal(self) -> bool:
        has_room = len(self.finished) < asked.MOST_DEALS
        is_between = self._is_stalled() or not self.sitting.is_open
        return is_between and has_room and len(self.sitting.finished) != self._deals

    def _check_room(self) -> None:
        if len(self.finished) >= asked.MOST_DEALS:
            raise ValueError(f"a table keeps at most {asked.MOST_DEALS:,} deals; start another")

    def _seed_for(self, purpose: str) -> int:
        return int(stream_key(self._seed, purpose))

    def _entrants(self, names: Sequence[str]) -> list[Any]:
        for name in set(names) - {*self._guests, *NAMES}:
            raise unknown_name("agent", name, self._agent_names())
        return [self._guests.get(name) or enter(name) for name in names]

    def _agent_names(self) -> list[str]:
        return list(dict.fromkeys([*self._guests, *NAMES]))

    def _tell(self, message: asked.Message) -> Data:
        sitting, view = self.sitting, self.sitting.view
        match message:
            case asked.Hint():
                best, values = sitting.hint()
                listed = ranked(values, view.legal_actions) if values else []
                return {"hint": {"best": best, "values": listed}, "version": self._version}
            case asked.Beliefs():
                chances = Expert(0).beliefs(view).round(2).tolist()
                return {"beliefs": chances, "version": self._version}
            case asked.Review():
                debrief = self._debrief.of(self._last_deal(), sitting.counted)
                return {"review": debrief, "version": self._version}
            case asked.Download():
                return {"records": b"".join(map(format_line, self.finished)).decode()}
            case asked.Replay(again=True):
                return {"story": self._story}
            case asked.Replay():
                return self._told(self._last_deal(), sitting.number)
            case asked.Watch(agents=agents, rules=rules):
                return self._told(self._watched(agents, rules), self._stories + 1)
            case asked.Open(file=file, game=game):
                records = _records_in(file)
                return self._told(pick(records, game), game) | {"games": len(records)}
        return {"state": self._state()}

    def _last_deal(self) -> Record:
        if self.sitting.is_open:
            raise ValueError("the deal is not over")
        return self.sitting.finished[-1]

    def _told(self, record: Record, number: int) -> Data:
        has_values = hasattr(self.sitting.adviser.agent, "values")
        self._story = story(record, number, self._hints if has_values else None)
        self._stories += 1
        return {"story": self._story}

    def _watched(self, agents: Sequence[str], house: RulesLike) -> Record:
        rules, entrants = as_rules(house), self._entrants(agents)
        if len(entrants) != rules.players:
            raise ValueError(f"{rules.players} players need as many agents, not {len(entrants)}")
        deals = Deals(self._seed_for(f"watching {self._stories}"), "watching")
        match = Match(entrants[0], Lineup(entrants[1:], rules, enter), rules, deals, False, True)
        games = match.play(0, 1).games
        assert games is not None
        names = [marked(each.name, each.cheats) for each in entrants]
        return Record.from_game(Game.of(rules, games[:1]), names)

    def _state(self) -> Data:
        sitting, view = self.sitting, self.sitting.view
        names = [sitting.name, *(marked(each.name, each.cheats) for each in sitting.seated)]
        return deal_data(view, names) | {
            "version": self._version,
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
            "stalled": self._is_stalled(),
            "can_undo": sitting.can_undo,
            "can_deal": self._can_deal(),
            "finished": len(self.finished),
            "adviser": adviser_data(sitting.adviser),
            "seated": [each.name for each in sitting.seated],
            "lead": sitting.lead,
            "options": {
                "agents": self._agent_names(),
                "rules": _RULE_CHOICES,
                "leads": LEADS,
                "largest_file": asked.LARGEST_FILE,
            },
        }


def _records_in(content: bytes) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "records")).write_bytes(content)
        try:
            return list(islice(read_records(path), asked.MOST_DEALS))
        except ValueError as error:
            raise ValueError(str(error).replace(str(path), "the file")) from None
