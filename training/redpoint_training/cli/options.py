"""Options that several commands share."""

import argparse
import os

from redpoint_env import Rules
from redpoint_env.util.checks import int_if_whole
from redpoint_env.util.files import as_path

AGENT_HELP = (
    "a built-in bot (greedy, counter, pimc:worlds=512, expert, ...), a run folder or checkpoint, "
    "or my_bot.py:MyBot"
)


OPPONENTS_HELP = "one for all other seats, one for each in turn, or a mix like greedy@3 counter@1"


def _rules(text: str) -> Rules:
    try:
        return Rules.parse(text)
    except (ValueError, TypeError) as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_rules(parser: argparse.ArgumentParser, flag: str = "--rules", about: str = "") -> None:
    """An option that holds a `Rules`, or None when it is not given."""
    about = about or "house rules, such as players=3,capture=compulsory"
    parser.add_argument(flag, type=_rules, metavar="RULES", help=about)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def add_quiet(parser: argparse.ArgumentParser) -> None:
    """An option `progress` that is False, or None when it is not given."""
    about = "show no progress"
    parser.add_argument("--quiet", dest="progress", action="store_false", default=None, help=about)


def whole(text: str) -> int | float:
    """A count, which may be written as 2e6. Whoever takes it refuses a fraction."""
    return int(text) if text.lstrip("-").isdecimal() else int_if_whole(float(text))


def mix_of(words: list[str]) -> str | dict[str, float]:
    """Agents that are drawn by weight, as in `greedy@3 counter`; or the only one."""
    mix: dict[str, float] = {}
    for name, weight in map(_weighed, words):
        mix[name] = mix.get(name, 0) + weight
    return words[0] if list(mix) == words[:1] else mix


def opponents_of(words: list[str]) -> str | list[str] | dict[str, float]:
    """A line-up, or a mix if any word has a weight."""
    return words if all(_weighed(word)[0] == word for word in words) else mix_of(words)


def _weighed(word: str) -> tuple[str, float]:
    name, at, weight = word.rpartition("@")
    try:
        return (name, float(weight)) if at and not os.path.exists(as_path(word)) else (word, 1.0)
    except ValueError:  # The @ is part of a path.
        return word, 1.0
