"""The page, put together from its markup, style, script, cards and data."""

import base64
import hashlib
import json
from importlib import resources
from string import Template
from typing import Any

from redpoint_env.game.cards import DECK
from redpoint_env.pictures import deck, svg


def page(story: dict[str, Any]) -> str:
    """Users' words travel only in the JSON, and the script sets them only as text."""
    style, script = _source("page.css"), _source("page.js")
    faces = [deck.face(card, story["cards"][card]["points"]) for card in DECK]
    data = json.dumps(story, separators=(",", ":"), allow_nan=False)
    allowed = f"img-src data:; style-src {_digest(style)}; script-src {_digest(script)}"
    return Template(_source("page.html")).substitute(
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; {allowed}",
        style=style,
        script=script,
        cards=svg.definitions([*faces, *map(deck.chip, DECK), deck.back()], "art-"),
        data=data.replace("<", "\\u003c"),
    )


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
