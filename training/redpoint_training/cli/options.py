"""Options that several commands share."""

import argparse

from redpoint_env import Rules

AGENT_HELP = (
    "a built-in bot (greedy, counter, pimc:worlds=512, expert, ...), a run folder or checkpoint, "
    "or my_bot.py:MyBot"
)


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
