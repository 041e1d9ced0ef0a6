"""Options that several commands share, and the parsers of their values."""

import argparse
import os
from collections.abc import Iterable
from typing import Any

from redpoint_env import Rules
from redpoint_env.util.checks import int_if_whole
from redpoint_env.util.files import as_path

AGENT_HELP = (
    "a built-in bot (greedy, counter, pimc:worlds=512, expert, ...), a run folder or checkpoint, "
    "or my_bot.py:MyBot"
)
OPPONENTS_HELP = "one for all other seats, one for each in turn, or a mix like greedy@3 counter@1"
_RULES_HELP = "house rules, such as players=3,capture=compulsory"


def add_rules(
    parser: argparse.ArgumentParser, flag: str = "--rules", about: str = _RULES_HELP
) -> None:
    """Add an option that holds a `Rules`, or None when it is not given. `about` is its help."""
    parser.add_argument(flag, type=_parse_rules, metavar="RULES", help=about)


def _parse_rules(text: str) -> Rules:
    try:
        return Rules.parse(text)
    except (ValueError, TypeError) as error:
        # For any other kind of error, argparse replaces the message with its own.
        raise argparse.ArgumentTypeError(str(error)) from None


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def add_quiet(parser: argparse.ArgumentParser) -> None:
    """Add `--quiet`, which sets `progress` to False. Without it, that is None."""
    parser.add_argument(
        "--quiet", dest="progress", action="store_false", default=None, help="show no progress"
    )


def add_running(parser: argparse.ArgumentParser, about_ray: str) -> None:
    """Add the options of a long job: its cores, a cluster, and how it reports."""
    about_workers = "default: one for each core, up to OMP_NUM_THREADS"
    parser.add_argument("--workers", type=int, metavar="N", help=about_workers)
    parser.add_argument("--ray", metavar="ADDRESS", help=about_ray)
    add_quiet(parser)
    add_json(parser)


def keywords_from(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """These options, as keyword arguments for a library function.

    Those that are None were not typed, and are left out so that the function's defaults apply.
    """
    values = {name: getattr(args, name) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def whole(text: str) -> int | float:
    """Parse a count, which may be written as 2e6. A fraction is left for the library to refuse."""
    if text.lstrip("-").isdecimal():
        return int(text)  # A float would lose the last digits of a long one.
    return int_if_whole(float(text))


def underscored(word: str) -> str:
    """Parse a choice such as `self_play`, which may be typed with a hyphen."""
    return word.replace("-", "_")


def mix_of(words: list[str]) -> str | dict[str, float]:
    """Parse words like `greedy@3 counter` as a mix. One name without a weight stays a name."""
    mix: dict[str, float] = {}
    for word in words:
        name, weight = _name_and_weight(word)
        mix[name] = mix.get(name, 0) + weight
    if len(mix) == 1 and not _has_weight(words[0]):
        return words[0]
    return mix


def opponents_of(words: list[str]) -> str | list[str] | dict[str, float]:
    """Parse words as a line-up, or as a mix if any of them has a weight."""
    if any(_has_weight(word) for word in words):
        return mix_of(words)
    return words


def _has_weight(word: str) -> bool:
    name, _ = _name_and_weight(word)
    return name != word


def _name_and_weight(word: str) -> tuple[str, float]:
    """Split a word like `greedy@3`. The weight is 1 if it has none, or if its @ is in a path."""
    name, at_sign, weight = word.rpartition("@")
    if not at_sign or os.path.exists(as_path(word)):
        return word, 1.0
    try:
        return name, float(weight)
    except ValueError:
        return word, 1.0
