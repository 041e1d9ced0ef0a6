"""`redpoint review FILE`: rate a player's moves in recorded games, and list the mistakes."""

import argparse

from redpoint_training.analysis.judge import WORLDS
from redpoint_training.analysis.mistakes import TOP, review
from redpoint_training.cli import analysis_options
from redpoint_training.cli.arena_options import bots_print_to_stderr, show
from redpoint_training.cli.options import keywords_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="records, as --record writes them")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--player", metavar="NAME", help="whose moves (default: everyone's)")
    who.add_argument("--seat", dest="player", type=int, metavar="N", help="or which seat's")
    parser.add_argument("--games", type=int, metavar="N", help="only the player's first N games")
    parser.add_argument(
        "--top", type=int, default=TOP, metavar="N", help="moves to list (default: %(default)s)"
    )
    analysis_options.add_shared(parser, WORLDS, "deals to search each choice in")


def run(args: argparse.Namespace) -> None:
    options = keywords_from(args, ("games", "top", "rollout", "worlds", "seed"))
    is_quiet = args.progress is False
    with bots_print_to_stderr():
        result = review(args.file, args.player, progress=not is_quiet, **options)
    show(result, args)
