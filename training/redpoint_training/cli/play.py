"""`redpoint play`: play against the bots, in the terminal or the browser."""

import argparse
from typing import Any

from redpoint_training.cli.options import AGENT_HELP, OPPONENTS_HELP, add_rules, opponents_of
from redpoint_training.table.sittings.manager import SittingManager
from redpoint_training.table.sittings.score_sheets import LEADS
from redpoint_training.table.terminal import play
from redpoint_training.table.web.server import DEFAULT_PORT, LOOPBACK, serve
from redpoint_training.table.words import language_of

_SITTING_OPTIONS = ("vs", "deals", "rules", "hints", "record", "name", "seed", "lead")
_SERVER_OPTIONS = ("host", "port")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vs",
        nargs="+",
        action="extend",
        metavar="OPPONENT",
        help=f"{OPPONENTS_HELP} (default: expert): {AGENT_HELP}",
    )
    parser.add_argument("--deals", type=int, metavar="N", help="stop after N (default: ask)")
    add_rules(parser)
    parser.add_argument("--lang", help="en or zh-TW (default: zh-TW in such a locale, else en)")
    parser.add_argument(
        "--hints", metavar="AGENT", help="who gives the hints (default: expert judges)"
    )
    recording = parser.add_mutually_exclusive_group()
    recording.add_argument(
        "--record",
        metavar="FILE",
        help="add each finished deal to this file (default: games.jsonl in your data folder)",
    )
    recording.add_argument(
        "--no-record", dest="record", action="store_const", const=False, help="keep nothing on disk"
    )
    parser.add_argument("--name", help="your name in the records (default: human)")
    parser.add_argument("--seed", type=int, metavar="S", help="the same cards again")
    parser.add_argument("--lead", choices=LEADS, help="draw for it (default), or pass it on")
    parser.add_argument("--browser", action="store_true", help="play on a table in the browser")
    parser.add_argument(
        "--port",
        type=int,
        metavar="N",
        help=f"with --browser (default: {DEFAULT_PORT}); 0 picks a free one",
    )
    parser.add_argument(
        "--host",
        metavar="ADDRESS",
        help=f"with --browser, where to listen (default: {LOOPBACK}, for this computer alone)",
    )


def run(args: argparse.Namespace) -> None:
    if args.vs is not None:
        args.vs = opponents_of(args.vs)
    sitting_options = _typed_options(args, _SITTING_OPTIONS)
    server_options = _typed_options(args, _SERVER_OPTIONS)
    if args.browser:
        lang = language_of(args.lang)  # A bad one is refused before any file is made.
        serve(SittingManager(**sitting_options), lang=lang, **server_options)
    elif server_options:
        raise ValueError("--port and --host need --browser")
    else:
        play(lang=args.lang, **sitting_options)


def _typed_options(args: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    """Those of these options that were typed. The others are left to the library's defaults."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}
