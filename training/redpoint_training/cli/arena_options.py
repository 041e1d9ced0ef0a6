"""Options that `eval`, `compare` and `tournament` share."""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from redpoint_training.arena import Group
from redpoint_training.cli.options import (
    OPPONENTS_HELP,
    add_json,
    add_quiet,
    add_rules,
    opponents_of,
)

_SHARED = ("deals", "seed", "rules", "control_variate", "workers", "ray", "progress")


def add_opponents(parser: argparse.ArgumentParser, about: str = "") -> None:
    about = about or f"{OPPONENTS_HELP} (default: greedy)"
    parser.add_argument("--vs", nargs="+", action="extend", metavar="OPPONENT", help=about)


def add_group(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--group", nargs="+", action="append", metavar="RUN", help=about)


def groups(args: argparse.Namespace) -> list[Group]:
    return [Group(runs) for runs in args.group or ()]


def add_record(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", metavar="FILE", help="add the games to a file of records")


def add_shared(parser: argparse.ArgumentParser, about_deals: str) -> None:
    off: dict[str, Any] = {"action": "store_false", "default": None}
    parser.add_argument("--deals", type=int, metavar="N", help=about_deals)
    parser.add_argument("--seed", type=int, metavar="S", help="which deals to play (default: 0)")
    about = "house rules, such as players=3 (default: those that the agents learned under)"
    add_rules(parser, about=about)
    parser.add_argument(
        "--no-control-variate", dest="control_variate", help="report plain means", **off
    )
    about = "cores to use (default: all, up to OMP_NUM_THREADS)"
    parser.add_argument("--workers", type=int, metavar="N", help=about)
    parser.add_argument("--ray", metavar="ADDRESS", help="play on the Ray cluster at HOST:PORT")
    add_quiet(parser)
    add_json(parser)


def given(args: argparse.Namespace, *others: str) -> dict[str, Any]:
    """The options that were typed, so that the library's defaults are the only ones."""
    values = {name: getattr(args, name) for name in (*_SHARED, *others)}
    return {name: value for name, value in values.items() if value is not None}


@contextlib.contextmanager
def bots_print_to_stderr() -> Iterator[None]:
    """Keep stdout for the result, whatever a bot prints here or in a worker process."""
    sys.stdout.flush()
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)


def given_with_opponents(args: argparse.Namespace, *others: str) -> dict[str, Any]:
    return given(args, *others) | ({"vs": opponents_of(args.vs)} if args.vs else {})


def show(result: Any, args: argparse.Namespace) -> None:
    print(json.dumps(result.to_dict(), indent=2, allow_nan=False) if args.json else result)
