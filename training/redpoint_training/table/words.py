"""The languages of the terminal and the page, and looking up their phrases in words.toml.

A phrase has a key, a text in each language, and blanks such as {0} for the caller to fill.
"""

import locale
import tomllib
import warnings
from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import Literal, Protocol

from redpoint_env.util.checks import shown

LANGUAGES = {"en": "English", "zh-TW": "繁體中文"}  # In the order of each phrase's texts.
_TRADITIONAL_CHINESE_TAGS = ("zh-tw", "zh-hk", "zh-mo", "zh-hant")


class PhraseLookup(Protocol):
    """Gives a phrase's text in one language, with its blanks filled."""

    def __call__(self, key: str, *blanks: object) -> str: ...


@cache
def phrases_of(interface: Literal["page", "terminal"]) -> dict[str, list[str]]:
    """An interface's phrases by their keys. Each has a text for each of `LANGUAGES`."""
    file = resources.files(__package__) / "words.toml"
    sections = tomllib.loads(file.read_text("utf-8"))
    return sections["both"] | sections[interface]


def terminal_phrases(lang: str | None) -> PhraseLookup:
    """The terminal's phrases in a language, or with None in the locale's."""
    language = language_of(lang) or _locale_language()
    column = list(LANGUAGES).index(language)

    def look_up(key: str, *blanks: object) -> str:
        return phrases_of("terminal")[key][column].format(*blanks)

    return look_up


def language_of(lang: str | None) -> str | None:
    """The key of `LANGUAGES` that a user means. None stays None, for the browser or the locale."""
    if lang is None:
        return None
    if isinstance(lang, str):
        tag = _language_tag(lang)
        if tag == "zh" or tag.startswith(_TRADITIONAL_CHINESE_TAGS):
            return "zh-TW"
        if tag == "en" or tag.startswith("en-"):
            return "en"
    raise ValueError(f"lang must be en or zh-TW, not {shown(lang)}")


def easiest_first(agents: Iterable[str]) -> list[str]:
    """Agents' names in the order of their levels in words.toml, and then those that have none."""
    with_levels = [
        key.removeprefix("level=") for key in phrases_of("page") if key.startswith("level=")
    ]
    order = {name: index for index, name in enumerate(with_levels)}
    return sorted(agents, key=lambda name: order.get(name, len(order)))


def _locale_language() -> str:
    try:
        with warnings.catch_warnings(action="ignore"):  # Python 3.15 withdraws the deprecation.
            name, _encoding = locale.getdefaultlocale(("LC_ALL", "LC_MESSAGES", "LANG"))
    except ValueError:  # A locale that Python does not know.
        return "en"
    if name and _language_tag(name).startswith(_TRADITIONAL_CHINESE_TAGS):
        return "zh-TW"
    return "en"


def _language_tag(name: str) -> str:
    """One spelling of a language's name: zh_TW becomes zh-tw."""
    return name.lower().replace("_", "-")
