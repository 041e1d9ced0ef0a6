"""The table in a notebook. It needs the `widget` extra."""

import base64
import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import msgspec

from redpoint_env import AgentLike, Game, View
from redpoint_env.game.rules import RulesLike
from redpoint_env.pictures import to_svg
from redpoint_env.records import Record
from redpoint_env.records.reader import RecordSource
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import whole_number
from redpoint_env.util.extras import require
from redpoint_env.util.seeding import Seed
from redpoint_training.table import messages
from redpoint_training.table.frames import Data
from redpoint_training.table.host import REFUSALS, Host, refusal
from redpoint_training.table.page import script
from redpoint_training.table.room import USUAL_LEAD, USUAL_VS, Room
from redpoint_training.table.store import RecordOption
from redpoint_training.table.story import Shelves, games_around
from redpoint_training.table.words import language_of

__all__ = ["Replay", "Table"]

_anywidget, _traits = require("anywidget", "widget"), require("traitlets", "widget")
_ipython = require("IPython.display", "widget")


class _Front(_anywidget.AnyWidget):  # type: ignore[name-defined]
    _esm = script("widget")
    boot = _traits.Unicode().tag(sync=True)  # Every view starts from it, and follows it.
    still = _traits.Dict().tag(sync=True)
    place = _traits.Dict().tag(sync=True)  # Where a replay stands.


class _Shown(ABC):
    """A widget, and under it a picture for the saved notebook, which the live widget hides."""

    def __init__(self, lang: str | None) -> None:
        self._id, self._lang = f"redpoint-still-{secrets.token_hex(8)}", language_of(lang)
        self.widget, self._is_shown = _Front(), False
        self.widget.on_msg(self._hear)

    @abstractmethod
    def _answer(self, message: bytes) -> Data: ...

    def _hear(self, _: Any, content: Data, buffers: Any) -> None:
        reply = self._answer(content["message"].encode())
        self.widget.send({"id": content["id"], "reply": json.dumps(reply)})

    def _boot(self, **data: Any) -> None:
        about = {"id": self._id, "channel": self.widget.model_id, "lang": self._lang}
        self.widget.boot = json.dumps(data | about)

    def _draw(self, position: Game | View, names: Sequence[str]) -> None:
        picture = base64.b64encode(to_svg(position, names).encode()).decode()
        image = (
            f'<img class="{self._id}" alt="The table" src="data:image/svg+xml;base64,{picture}">'
        )
        self.widget.still = {"text/html": image, "text/plain": str(position)}
        if self._is_shown:
            _ipython.update_display(self.widget.still, raw=True, display_id=self._id)

    def _ipython_display_(self) -> None:
        _ipython.display(self.widget)
        _ipython.display(self.widget.still, raw=True, display_id=self._id)
        self._is_shown = True

    def _display_(self) -> Any:
        """What marimo shows."""
        return self.widget


class Table(_Shown):
    """A table to play at: end a cell with it. `records` has the finished deals.

    Args:
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal. Agents may be objects.
        deals: Stop after so many.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        lang: "en" or "zh-TW". By default, the browser's.
        hints: An agent to give hints. By default `expert` judges.
        record: A file to add each deal to as it ends. By default it is `games.jsonl` in your
            data folder, and False keeps none.
        name: Your name in the records.
        seed: Which cards.
        lead: "draw" for it in each deal, or "pass" it on to the next seat.

    >>> Table("counter", record=False).records
    []
    """

    def __init__(
        self,
        vs: OpponentsLike = USUAL_VS,
        *,
        deals: int | None = None,
        rules: RulesLike = None,
        lang: str | None = None,
        hints: AgentLike | None = None,
        record: RecordOption = None,
        name: str = "human",
        seed: Seed = None,
        lead: str = USUAL_LEAD,
    ) -> None:
        super().__init__(lang)
        self._room = Room(
            vs,
            deals=deals,
            rules=rules,
            hints=hints,
            record=record,
            name=name,
            seed=seed,
            lead=lead,
        )
        self._host = Host(self._room)
        self._follow(self._host.state())

    @property
    def records(self) -> list[Record]:
        """The deals that have been played to the end at this table."""
        return list(self._room.finished)

    def _answer(self, message: bytes) -> Data:
        reply = self._host.answer(message)
        if "state" in reply:
            self._follow(reply["state"])
        return reply

    def _follow(self, state: Data) -> None:
        self._boot(state=state)
        if not state["awaits_bot"]:
            self._draw(self._room.sitting.view, self._room.sitting.names)


class Replay(_Shown):
    """Recorded games to step through: end a cell with it.

    Args:
        records: A file of records, one `Record`, or several.
        game: Which game to open, from 1. The thousand around it can be chosen.
        agent: Whose value for each legal card is shown. By default `expert` judges.
        lang: "en" or "zh-TW". By default, the browser's.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> shown = Replay("games.jsonl", agent="counter")
    """

    def __init__(
        self,
        records: RecordSource,
        *,
        game: int = 1,
        agent: AgentLike | None = None,
        lang: str | None = None,
    ) -> None:
        super().__init__(lang)
        game, self._shelves = whole_number("game", game, 1), Shelves(agent)
        self._shelf = self._shelves.put(games_around(records, game, messages.MOST_DEALS))
        self._boot(story=self._shelves.story(self._shelf, game))
        self.widget.observe(self._follow, "place")
        self.widget.place = {"game": game, "choice": 0, "side": None}

    def _answer(self, message: bytes) -> Data:
        try:
            game = msgspec.json.decode(message, type=messages.Replay).game
            return {"story": self._shelves.story(self._shelf, game)}
        except REFUSALS as error:
            return refusal(error)

    def _follow(self, _: Any) -> None:
        place = self.widget.place
        record = self._shelves.record(self._shelf, place["game"])
        games = [*(game for game, _ in record.game().positions()), record.game()]
        game, side = games[place["choice"]], place["side"]
        self._draw(game if side is None else game.view(side), record.players)
