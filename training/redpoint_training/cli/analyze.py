"""`redpoint analyze POSITION`."""

import argparse
import sys

from redpoint_env.position.notation import MAX_LENGTH
from redpoint_env.util.files import decode
from redpoint_training.analysis.ranking import WORLDS, analyze
from redpoint_training.cli.analysis_options import add_rollouts
from redpoint_training.cli.arena_options import bots_print_to_stderr, show

_POSITION_HELP = (
    'a position, like "hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD", or - to read it from '
    "standard input"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("position", nargs="+", metavar="POSITION", help=_POSITION_HELP)
    add_rollouts(parser, WORLDS, "deals to try each card in")


def run(args: argparse.Namespace) -> None:
    position = " ".join(args.position)
    if position == "-":
        content = sys.stdin.buffer.read(4 * MAX_LENGTH + 4)  # Enough to be over the limit.
        position = decode(content, "replace")[0]
    options = {name: getattr(args, name) for name in ("rollout", "worlds", "seed", "progress")}
    with bots_print_to_stderr():
        result = analyze(position, **options)
    show(result, args)
