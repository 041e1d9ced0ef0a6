"""The one front end, put together from the files in front/, and the replay page."""

import base64
import hashlib
import json
import os
from dataclasses import replace
from functools import cache
from importlib import resources
from pathlib import Path
from string import Template

from redpoint_env import AgentLike
from redpoint_env.game.cards import DECK
from redpoint_env.pictures import deck, svg
from redpoint_env.records.reader import RecordSource, spare_records
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath, as_path, write_atomically
from redpoint_training.table.frames import Data
from redpoint_training.table.story import games_around, story
from redpoint_training.table.words import LANGUAGES, words_of

# They share one scope, so that a single file needs no build step.
_SCRIPTS = (
    *("parts", "felt", "panels", "help", "settings", "scores"),
    *("debrief", "playing", "replaying", "link", "table"),
)


def _source(name: str) -> str:
    return (resources.files(__package__) / "front" / name).read_text(encoding="utf-8")


def _json(data: object) -> str:
    """It goes inside a script element."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


@cache
def script(entry: str) -> str:
    """The front end as one module, with its style and its cards. `entry` mounts it."""
    faces = [deck.face(card, card.points) for card in DECK]
    aces = (card for card in DECK if card.points and not card.is_red)
    faces += [replace(deck.face(card, 0), name=f"{card.name}-plain") for card in aces]
    art = svg.definitions([*faces, *map(deck.chip, DECK), deck.back()], "art-")
    values = {"STYLE": _source("table.css"), "LANGUAGES": LANGUAGES, "WORDS": words_of("page")}
    constants = [f"const {name} = {_json(value)};" for name, value in values.items()]
    constants.append("const ART = `{}`;".format(art.replace("<", "\\x3c")))
    return "\n".join([*constants, *(_source(f"{name}.js") for name in (*_SCRIPTS, entry))])


def page(boot: Data) -> str:
    """Users' words travel only in the JSON, and the script sets them only as text."""
    source = script("page")
    digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    policy = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
    policy += f"script-src 'sha256-{digest}'" + "; connect-src 'self'" * ("story" not in boot)
    return Template(_source("page.html")).substitute(policy=policy, script=source, data=_json(boot))


def replay(
    records: RecordSource, html: StrPath, *, game: int = 1, agent: AgentLike | None = None
) -> Path:
    """Write a web page that steps through a recorded game, and return its path.

    Args:
        records: A file of records, one `Record`, or several.
        html: The page to write.
        game: Which game, from 1.
        agent: Whose value for each legal card is shown. By default `expert` judges.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> replay("games.jsonl", "game.html", agent="counter").name
    'game.html'
    """
    game, out = whole_number("game", game, 1), as_path(html)
    record = games_around(records, game, 1)[game]
    spare_records(out)
    write_atomically(out, page({"story": story(record, game, agent)}))
    return Path(os.path.expanduser(html))
