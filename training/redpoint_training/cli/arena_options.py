"""What the commands that play games share: the arena's options, and how a result is printed."""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import Any, Protocol

from redpoint_training.arena import Group
from redpoint_training.cli.options import (
    OPPONENTS_HELP,
    add_json,
    add_quiet,
    add_rules,
    keywords_from,
    opponents_of,
)

# The options of `add_shared` that are keyword arguments of the arena's functions.
_SHARED = ("deals", "seed", "rules", "control_variate", "workers", "ray", "progress")
_VS_HELP = f"{OPPONENTS_HELP} (default: greedy)"
_STDOUT = 1
_STDERR = 2


def add_opponents(parser: argparse.ArgumentParser, about: str = _VS_HELP) -> None:
    """Add `--vs`, which `given_with_opponents` reads. `about` is its help."""
    parser.add_argument("--vs", nargs="+", action="extend", metavar="OPPONENT", help=about)


def add_group(parser: argparse.ArgumentParser, about: str) -> None:
    """Add `--group`, which may be repeated, and which `groups` reads. `about` is its help."""
    parser.add_argument("--group", nargs="+", action="append", metavar="RUN", help=about)


def add_record(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", metavar="FILE", help="add the games to a file of records")


def add_shared(parser: argparse.ArgumentParser, about_deals: str) -> None:
    """Add the options that `eval`, `compare` and `tournament` all have, which `given` reads."""
    parser.add_argument("--deals", type=int, metavar="N", help=about_deals)
    parser.add_argument("--seed", type=int, metavar="S", help="which deals to play (default: 0)")
    add_rules(
        parser,
        about="house rules, such as players=3 (default: those that the agents learned under)",
    )
    parser.add_argument(
        "--no-control-variate",
        dest="control_variate",
        action="store_false",
        default=None,
        help="report plain means",
    )
    parser.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="cores to use (default: all, up to OMP_NUM_THREADS)",
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="play on the Ray cluster at HOST:PORT")
    add_quiet(parser)
    add_json(parser)


def groups(args: argparse.Namespace) -> list[Group]:
    """A `Group` for each `--group` that was typed."""
    return [Group(runs) for runs in args.group or ()]


def given(args: argparse.Namespace, *others: str) -> dict[str, Any]:
    """Those of the shared options, and of some others, that were typed, as keyword arguments."""
    return keywords_from(args, (*_SHARED, *others))


def given_with_opponents(args: argparse.Namespace, *others: str) -> dict[str, Any]:
    """As `given`, with `--vs` too."""
    options = given(args, *others)
    if args.vs:
        options["vs"] = opponents_of(args.vs)
    return options


@contextlib.contextmanager
def bots_print_to_stderr() -> Iterator[None]:
    """Send all that is printed to stderr, so that stdout is kept for the result.

    The file descriptor is redirected too, since worker processes inherit that.
    """
    sys.stdout.flush()
    saved_stdout = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved_stdout, _STDOUT)
        os.close(saved_stdout)


class _HasJson(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def show(result: _HasJson, args: argparse.Namespace) -> None:
    """Print a result's report, or with `--json`, its JSON."""
    if args.json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        print(result)
