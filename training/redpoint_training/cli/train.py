"""`redpoint train`."""

import argparse
from typing import Any

from redpoint_env import Rules
from redpoint_training.cli.arena_options import bots_print_to_stderr, show
from redpoint_training.cli.options import add_json, add_quiet, add_rules, mix_of, whole
from redpoint_training.learning.config import SETTINGS, default_text
from redpoint_training.learning.run import train

_OPPONENTS_HELP = (
    "an agent, or a mix drawn for each deal, such as greedy@3 counter self@2, where 'self' is "
    "the pool of past snapshots (default: greedy; self_play plays every seat itself)"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder for the run")
    parser.add_argument("--config", metavar="FILE", help="settings as TOML; flags override them")
    parser.add_argument("--resume", action="store_true", help="continue the run in DIR")
    add_running(parser)
    parser.add_argument("--opponents", nargs="+", metavar="AGENT[@WEIGHT]", help=_OPPONENTS_HELP)
    add_rules(parser)
    for name, setting in SETTINGS.items():
        kind = setting.metadata["kind"]
        if name == "opponents" or kind is Rules:
            continue
        how: dict[str, Any] = {"type": {int: whole, float: float}.get(kind, str), "metavar": "X"}
        if isinstance(kind, tuple):
            how = {"choices": kind, "type": underscored}
        elif kind is bool:
            how = {"action": argparse.BooleanOptionalAction}
        about = f"{setting.metadata['help']} (default: {default_text(name)})"
        parser.add_argument(f"--{name.replace('_', '-')}", help=about, **how)


def underscored(word: str) -> str:
    return word.replace("-", "_")


def add_running(parser: argparse.ArgumentParser) -> None:
    about_workers = "default: one for each core, up to OMP_NUM_THREADS"
    parser.add_argument("--workers", type=int, metavar="N", help=about_workers)
    parser.add_argument("--ray", metavar="ADDRESS", help="make the data on this Ray cluster")
    add_quiet(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    settings = {name: getattr(args, name) for name in SETTINGS if getattr(args, name) is not None}
    if args.opponents:
        settings["opponents"] = mix_of(args.opponents)
    running = {name: getattr(args, name) for name in ("resume", "workers", "ray", "progress")}
    with bots_print_to_stderr():
        result = train(args.out, args.config, **running, **settings)
    show(result, args)
