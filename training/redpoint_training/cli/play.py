"""`redpoint play`."""

import argparse

from redpoint_training.cli.options import AGENT_HELP, OPPONENTS_HELP, add_rules, opponents_of
from redpoint_training.table.terminal import play


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"{OPPONENTS_HELP} (default: expert): {AGENT_HELP}"
    parser.add_argument("--vs", nargs="+", action="extend", metavar="OPPONENT", help=about)
    parser.add_argument("--deals", type=int, metavar="N", help="stop after N (default: ask)")
    add_rules(parser)
    parser.add_argument("--lang", help="en or zh-TW (default: zh-TW in such a locale, else en)")
    parser.add_argument("--hints", metavar="AGENT", help="who gives the hints (default: expert)")
    parser.add_argument("--record", metavar="FILE", help="add each finished deal to this file")
    parser.add_argument("--name", help="your name in the records (default: human)")
    parser.add_argument("--seed", type=int, metavar="S", help="the same cards again")


def run(args: argparse.Namespace) -> None:
    args.vs = args.vs and opponents_of(args.vs)
    names = ("vs", "deals", "rules", "lang", "hints", "record", "name", "seed")
    play(**{name: getattr(args, name) for name in names if getattr(args, name) is not None})
