"""The languages of the terminal and the page. What they say is in words.toml."""

import locale
import tomllib
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from importlib import resources

from redpoint_env.util.checks import shown

LANGUAGES = {"en": "English", "zh-TW": "繁體中文"}
_TRADITIONAL = ("zh-tw", "zh-hk", "zh-mo", "zh-hant")


@cache
def words_of(place: str) -> dict[str, list[str]]:
    """Each phrase of the "page" or the "terminal", in the order of `LANGUAGES`."""
    parts = tomllib.loads((resources.files(__package__) / "words.toml").read_text("utf-8"))
    return parts["both"] | parts[place]


class Refusal(ValueError):
    """An error that the page can say in its own language. `detail` is in English."""

    def __init__(self, key: str, *blanks: object, detail: str = "") -> None:
        super().__init__(words_of("page")[key][0].format(*blanks))
        self.phrase = (key, *blanks)
        self.detail = detail


def language_of(lang: str | None) -> str | None:
    """A key of `LANGUAGES`. None leaves the choice to the browser or the locale."""
    tag = _tag(lang) if isinstance(lang, str) else ""
    if tag == "zh" or tag.startswith(_TRADITIONAL):
        return "zh-TW"
    if tag.partition("-")[0] == "en":
        return "en"
    if lang is not None:
        raise ValueError(f"lang must be en or zh-TW, not {shown(lang)}")
    return None


def easiest_first(agents: Iterable[str]) -> list[str]:
    """Names in the order of their levels in words.toml, and then those that have none."""
    keys = [key for key in words_of("page") if key.startswith("level=")]
    places = {key.removeprefix("level="): place for place, key in enumerate(keys)}
    return sorted(agents, key=lambda name: places.get(name, len(places)))


def terminal_words(lang: str | None) -> Callable[..., str]:
    """A function from a phrase's key and its blanks to the text."""
    column = list(LANGUAGES).index(language_of(lang) or _users_language())
    return lambda key, *blanks: words_of("terminal")[key][column].format(*blanks)


def _users_language() -> str:
    try:
        with warnings.catch_warnings(action="ignore"):  # Python 3.15 withdraws the deprecation.
            name = locale.getdefaultlocale(("LC_ALL", "LC_MESSAGES", "LANG"))[0]
    except ValueError:
        name = None
    return "zh-TW" if _tag(name or "").startswith(_TRADITIONAL) else "en"


def _tag(name: str) -> str:
    return name.lower().replace("_", "-")
