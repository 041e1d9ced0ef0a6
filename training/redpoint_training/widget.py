"""The table in a notebook. It needs the `widget` extra."""

import base64
import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence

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
from redpoint_training.table.sittings.manager import DEFAULT_LEAD, DEFAULT_VS, SittingManager
from redpoint_training.table.sittings.store import RecordOption
from redpoint_training.table.web import messages
from redpoint_training.table.web.backend import Backend
from redpoint_training.table.web.bundle import bundled_script
from redpoint_training.table.web.replies import JsonObject
from redpoint_training.table.web.replies.errors import REFUSALS, error_reply
from redpoint_training.table.web.shelves import Shelves, games_around
from redpoint_training.table.words import language_of

__all__ = ["Replay", "Table"]

_anywidget = require("anywidget", "widget")
_traitlets = require("traitlets", "widget")
_ipython = require("IPython.display", "widget")


class _Widget(_anywidget.AnyWidget):  # type: ignore[name-defined]
    """The front end, and the values that it shares with Python. Its half is front/widget.js."""

    _esm = bundled_script("widget")
    boot = _traitlets.Unicode().tag(sync=True)  # JSON that each view starts from, and follows.
    still = _traitlets.Dict().tag(sync=True)  # The still picture, by its MIME types.
    place = _traitlets.Dict().tag(sync=True)  # Where a replay stands: game, choice and side.


class _NotebookOutput(ABC):
    """A widget, and under it a still picture for the saved notebook. A live widget hides that."""

    def __init__(self, lang: str | None) -> None:
        self._picture_id = f"redpoint-still-{secrets.token_hex(8)}"
        self._lang = language_of(lang)
        self._is_displayed = False
        self.widget = _Widget()
        self.widget.on_msg(self._on_message)

    @abstractmethod
    def _answer(self, message: bytes) -> JsonObject:
        """The reply to one of the front end's messages."""

    def _on_message(self, _widget: object, content: JsonObject, _buffers: object) -> None:
        """Answer a message under its own id, by which the view that asked knows the reply."""
        reply = self._answer(content["message"].encode())
        self.widget.send({"id": content["id"], "reply": json.dumps(reply)})

    def _set_boot(self, data: JsonObject) -> None:
        about = {"id": self._picture_id, "channel": self.widget.model_id, "lang": self._lang}
        self.widget.boot = json.dumps(data | about)

    def _update_picture(self, position: Game | View, names: Sequence[str]) -> None:
        encoded = base64.b64encode(to_svg(position, names).encode()).decode()
        source = f"data:image/svg+xml;base64,{encoded}"
        self.widget.still = {
            "text/html": f'<img class="{self._picture_id}" alt="The table" src="{source}">',
            "text/plain": str(position),
        }
        if self._is_displayed:
            _ipython.update_display(self.widget.still, raw=True, display_id=self._picture_id)

    def _ipython_display_(self) -> None:
        """Show it in Jupyter."""
        _ipython.display(self.widget)
        _ipython.display(self.widget.still, raw=True, display_id=self._picture_id)
        self._is_displayed = True

    def _display_(self) -> _Widget:
        """What marimo shows."""
        return self.widget


class Table(_NotebookOutput):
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
        vs: OpponentsLike = DEFAULT_VS,
        *,
        deals: int | None = None,
        rules: RulesLike = None,
        lang: str | None = None,
        hints: AgentLike | None = None,
        record: RecordOption = None,
        name: str = "human",
        seed: Seed = None,
        lead: str = DEFAULT_LEAD,
    ) -> None:
        super().__init__(lang)
        self._manager = SittingManager(
            vs,
            deals=deals,
            rules=rules,
            hints=hints,
            record=record,
            name=name,
            seed=seed,
            lead=lead,
        )
        self._backend = Backend(self._manager)
        self._publish_state(self._backend.state())

    @property
    def records(self) -> list[Record]:
        """The deals that have been played to the end at this table."""
        return list(self._manager.finished)

    def _answer(self, message: bytes) -> JsonObject:
        reply = self._backend.answer(message)
        if "state" in reply:
            self._publish_state(reply["state"])
        return reply

    def _publish_state(self, state: JsonObject) -> None:
        """Bring every view of this table up to date, and the picture once the bots have moved."""
        self._set_boot({"state": state})
        if not state["awaits_bot"]:
            sitting = self._manager.sitting
            self._update_picture(sitting.view, sitting.names)


class Replay(_NotebookOutput):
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
        number = whole_number("game", game, 1)
        self._shelves = Shelves(agent)
        self._shelf = self._shelves.put(games_around(records, number, messages.MOST_DEALS))
        self._set_boot({"replay": self._shelves.replay_data(self._shelf, number)})
        self.widget.observe(self._on_place_changed, "place")
        self.widget.place = {"game": number, "choice": 0, "side": None}

    def _answer(self, message: bytes) -> JsonObject:
        try:
            question = msgspec.json.decode(message, type=messages.Replay)
            return {"replay": self._shelves.replay_data(self._shelf, question.game)}
        except REFUSALS as error:
            return error_reply(error)

    def _on_place_changed(self, _change: object) -> None:
        """Make the picture show where the replay stands, from the side that it is seen from."""
        place = self.widget.place
        record = self._shelves.record(self._shelf, place["game"])
        finished = record.game()
        before_each_choice = [game for game, _ in finished.positions()]
        game = [*before_each_choice, finished][place["choice"]]
        seat = place["side"]  # None opens all the cards.
        self._update_picture(game if seat is None else game.view(seat), record.players)
