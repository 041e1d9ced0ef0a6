"""`redpoint review FILE`."""

import argparse

from redpoint_training.analysis.mistakes import TOP, WORLDS, review
from redpoint_training.cli.analysis_options import add_rollouts
from redpoint_training.cli.arena_options import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="records, as --record writes them")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--player", metavar="NAME", help="whose moves (default: everyone's)")
    who.add_argument("--seat", dest="player", type=int, metavar="N", help="or which seat's")
    parser.add_argument("--games", type=int, metavar="N", help="only the player's first N games")
    parser.add_argument(
        "--top", type=int, default=TOP, metavar="N", help="moves to list (default: %(default)s)"
    )
    parser.add_argument("--quiet", dest="progress", action="store_false", help="show no progress")
    add_rollouts(parser, WORLDS, "deals to search each choice in")


def run(args: argparse.Namespace) -> None:
    names = ("games", "top", "rollout", "worlds", "seed", "progress")
    show(review(args.file, args.player, **{name: getattr(args, name) for name in names}), args)
