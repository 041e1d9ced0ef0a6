"""The table in a notebook. It needs the `widget` extra."""

import base64
import json
import secrets
from typing import Any

from redpoint_env import AgentLike, Game, View
from redpoint_env.game.rules import RulesLike
from redpoint_env.pictures import to_svg
from redpoint_env.records import Record, RecordWriter
from redpoint_env.records.reader import RecordSource
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import whole_number
from redpoint_env.util.extras import require
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed
from redpoint_training.table.frames import Data
from redpoint_training.table.host import Host
from redpoint_training.table.page import script
from redpoint_training.table.story import pick, story
from redpoint_training.table.terminal.phrases import language_of

__all__ = ["Replay", "Table"]

_anywidget, _traits = require("anywidget", "widget"), require("traitlets", "widget")


class _Front(_anywidget.AnyWidget):  # type: ignore[name-defined]
    _esm = script("widget")
    boot = _traits.Unicode().tag(sync=True)


class _Shown:
    """A widget, and under it a picture for the saved notebook, which the live widget hides."""

    def __init__(self, boot: Data) -> None:
        self._still = f"redpoint-still-{secrets.token_hex(8)}"
        self.widget = _Front(boot=json.dumps(boot | {"still": self._still}))
        self._is_shown = False

    def _position(self) -> tuple[Game | View, list[str]]:
        raise NotImplementedError

    def _draw(self, update: bool) -> None:
        picture = to_svg(*self._position())
        source = f"data:image/svg+xml;base64,{base64.b64encode(picture.encode()).decode()}"
        bundle = {
            "text/html": f'<img class="{self._still}" alt="The table" src="{source}">',
            "text/plain": str(self._position()[0]),
        }
        show = require("IPython.display", "widget").display
        show(bundle, raw=True, display_id=self._still, update=update)

    def _ipython_display_(self) -> None:
        require("IPython.display", "widget").display(self.widget)
        self._draw(update=False)
        self._is_shown = True


class Table(_Shown):
    """A table to play at: end a cell with it. `records` has the finished deals.

    Args:
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal. Agents may be objects.
        deals: Stop after so many.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        lang: "en" or "zh-TW". By default, the browser's.
        hints: An agent to give hints. By default `expert` judges.
        record: A file to add each deal to as it ends.
        name: Your name in the records.
        seed: Which cards.
        lead: "draw" for it in each deal, or "pass" it on to the next seat.

    >>> Table("counter", seed=0).records
    []
    """

    def __init__(
        self,
        vs: OpponentsLike = "expert",
        *,
        deals: int | None = None,
        rules: RulesLike = None,
        lang: str | None = None,
        hints: AgentLike | None = None,
        record: StrPath | None = None,
        name: str = "human",
        seed: Seed = None,
        lead: str = "draw",
    ) -> None:
        self._host = Host(
            vs, deals=deals, rules=rules, hints=hints, name=name, seed=seed, lead=lead
        )
        super().__init__({"lang": language_of(lang)})
        if record is not None:
            RecordWriter(record).close()  # A file that will not do is refused now.
            self._host.keep = lambda finished: _add(record, finished)
        self.widget.on_msg(self._answer)

    @property
    def records(self) -> list[Record]:
        """The deals that have been played to the end."""
        return list(self._host.finished)

    def _position(self) -> tuple[Game | View, list[str]]:
        sitting = self._host.sitting
        return sitting.view, [sitting.name, *(each.label for each in sitting.seated)]

    def _answer(self, _: Any, content: Data, buffers: Any) -> None:
        before = self._host.sitting.view
        reply = self._host.answer(content["message"].encode())
        self.widget.send({"id": content["id"], "reply": json.dumps(reply)})
        if self._is_shown and self._host.sitting.view != before:
            self._draw(update=True)


def _add(path: StrPath, record: Record) -> None:
    with RecordWriter(path) as writer:  # A notebook never says when it is done.
        writer.write(record)


class Replay(_Shown):
    """A recorded game to step through: end a cell with it.

    Args:
        records: A file of records, one `Record`, or several.
        game: Which game, from 1.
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
        self._record = pick(records, whole_number("game", game, 1))
        super().__init__({"lang": language_of(lang), "story": story(self._record, game, agent)})

    def _position(self) -> tuple[Game | View, list[str]]:
        return next(self._record.positions())[0], list(self._record.players)
