"""Putting the files in front/ together as one script, and as one page that needs no other file."""

import base64
import hashlib
import json
from dataclasses import replace
from functools import cache
from importlib import resources
from string import Template
from typing import Literal

from redpoint_env.game.cards import DECK
from redpoint_env.pictures import deck, svg
from redpoint_training.table.web.replies import JsonObject
from redpoint_training.table.words import LANGUAGES, phrases_of

# They are joined in this order and share one scope, so that there is no build step.
_SHARED_SCRIPTS = (
    "dom",
    "text",
    "cards",
    "preferences",
    "felt",
    "animation",
    "panels",
    "help",
    "dialogs",
    "scores",
    "review",
    "controls",
    "guidance",
    "playing",
    "replaying",
    "backend",
    "notices",
    "table",
)


@cache
def bundled_script(entry: Literal["page", "widget"]) -> str:
    """The front end as one module, with its style, words and cards. `entry` mounts it."""
    card_art = _card_art().replace("<", "\\x3c")  # As in `_script_safe_json`.
    constants = [
        f"const STYLE = {_script_safe_json(_front_file('table.css'))};",
        f"const LANGUAGES = {_script_safe_json(LANGUAGES)};",
        f"const WORDS = {_script_safe_json(phrases_of('page'))};",
        f"const ART = `{card_art}`;",
    ]
    scripts = [_script_without_comments(name) for name in (*_SHARED_SCRIPTS, entry)]
    return "\n".join(constants + scripts)


def bundled_page(boot: JsonObject, *, has_server: bool) -> str:
    """The HTML of a page whose script starts from `boot`.

    Users' words travel only in that JSON, and the script sets them only as text. The page's
    content security policy lets it run that one script, and reach nothing but its own server.
    """
    script = bundled_script("page")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = [
        "default-src 'none'",
        "base-uri 'none'",
        "form-action 'none'",
        "img-src data:",
        f"script-src 'sha256-{digest}'",
    ]
    if has_server:
        policy.append("connect-src 'self'")
    template = Template(_front_file("page.html"))
    return template.substitute(
        policy="; ".join(policy), script=script, data=_script_safe_json(boot)
    )


def _card_art() -> str:
    """SVG definitions of each card's face and small chip, and of the back."""
    faces = [deck.face(card, card.points) for card in DECK]
    # Under some rules a black ace is worth nothing, so each has a second face without points.
    black_aces = [card for card in DECK if card.points and not card.is_red]
    plain_faces = [replace(deck.face(ace, 0), name=f"{ace.name}-plain") for ace in black_aces]
    chips = [deck.chip(card) for card in DECK]
    return svg.definitions([*faces, *plain_faces, *chips, deck.back()], "art-")


def _script_without_comments(name: str) -> str:
    """A script, less the lines that are only a comment, which every replay page would carry."""
    lines = _front_file(f"{name}.js").splitlines()
    return "\n".join(line for line in lines if not line.lstrip().startswith("//"))


def _front_file(name: str) -> str:
    file = resources.files("redpoint_training.table") / "front" / name
    return file.read_text(encoding="utf-8")


def _script_safe_json(data: object) -> str:
    """JSON without a "<", so that nothing in it can close the script element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
