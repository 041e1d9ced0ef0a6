"""`redpoint play`."""

import argparse

from redpoint_training.cli.options import AGENT_HELP, OPPONENTS_HELP, add_rules, opponents_of
from redpoint_training.table.server import LOOPBACK, PORT, serve
from redpoint_training.table.sheets import LEADS
from redpoint_training.table.terminal import play


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"{OPPONENTS_HELP} (default: expert): {AGENT_HELP}"
    parser.add_argument("--vs", nargs="+", action="extend", metavar="OPPONENT", help=about)
    parser.add_argument("--deals", type=int, metavar="N", help="stop after N (default: ask)")
    add_rules(parser)
    parser.add_argument("--lang", help="en or zh-TW (default: zh-TW in such a locale, else en)")
    parser.add_argument(
        "--hints", metavar="AGENT", help="who gives the hints (default: expert judges)"
    )
    keeping = parser.add_mutually_exclusive_group()
    about = "add each finished deal to this file (default: games.jsonl in your data folder)"
    keeping.add_argument("--record", metavar="FILE", help=about)
    about = "keep nothing on disk"
    keeping.add_argument(
        "--no-record", dest="record", action="store_const", const=False, help=about
    )
    parser.add_argument("--name", help="your name in the records (default: human)")
    parser.add_argument("--seed", type=int, metavar="S", help="the same cards again")
    parser.add_argument("--lead", choices=LEADS, help="draw for it (default), or pass it on")
    parser.add_argument("--browser", action="store_true", help="play on a table in the browser")
    about = f"with --browser (default: {PORT}); 0 picks a free one"
    parser.add_argument("--port", type=int, metavar="N", help=about)
    about = f"with --browser, where to listen (default: {LOOPBACK}, for this computer alone)"
    parser.add_argument("--host", metavar="ADDRESS", help=about)


def run(args: argparse.Namespace) -> None:
    args.vs = args.vs and opponents_of(args.vs)
    given = {name: value for name, value in vars(args).items() if value is not None}
    given = {name: given[name] for name in given.keys() - {"command", "run", "browser"}}
    if args.browser:
        serve(**given)
    elif given.keys() & {"port", "host"}:
        raise ValueError("--port and --host need --browser")
    else:
        play(**given)
