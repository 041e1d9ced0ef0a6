"""`redpoint train`."""

import argparse
from typing import Any

from redpoint_training.cli.arena_options import bots_print_to_stderr, show
from redpoint_training.cli.options import (
    add_rules,
    add_running,
    keywords_from,
    mix_of,
    underscored,
    whole,
)
from redpoint_training.learning.config import SETTINGS, default_text
from redpoint_training.learning.run import train

_OPPONENTS_HELP = (
    "an agent, or a mix drawn for each deal, such as greedy@3 counter self@2, where 'self' is "
    "a recent frozen copy of the learner (default: greedy; self_play plays every seat itself)"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder for the run")
    parser.add_argument("--config", metavar="FILE", help="settings as TOML; flags override them")
    parser.add_argument("--resume", action="store_true", help="continue the run in DIR")
    add_running(parser, about_ray="make the data on this Ray cluster")
    parser.add_argument("--opponents", nargs="+", metavar="AGENT[@WEIGHT]", help=_OPPONENTS_HELP)
    add_rules(parser)
    for name, setting in SETTINGS.items():
        if name not in ("opponents", "rules"):
            about = f"{setting.metadata['help']} (default: {default_text(name)})"
            parsing = _parsing_of(setting.metadata["kind"])
            parser.add_argument(f"--{name.replace('_', '-')}", help=about, **parsing)


def _parsing_of(kind: type | tuple[str, ...]) -> dict[str, Any]:
    """The arguments of `add_argument` for a kind of setting: a type, or the allowed words."""
    if isinstance(kind, tuple):
        return {"choices": kind, "type": underscored}
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    parsers = {int: whole, float: float}
    return {"type": parsers.get(kind, str), "metavar": "X"}


def run(args: argparse.Namespace) -> None:
    settings = keywords_from(args, SETTINGS)
    if args.opponents:
        settings["opponents"] = mix_of(args.opponents)
    running = keywords_from(args, ("resume", "workers", "ray", "progress"))
    with bots_print_to_stderr():
        result = train(args.out, args.config, **running, **settings)
    show(result, args)
