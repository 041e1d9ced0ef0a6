"""`redpoint analyze POSITION`: rank the cards of a position."""

import argparse
import sys

from redpoint_env.position.notation import MAX_LENGTH
from redpoint_env.util.files import decode
from redpoint_training.analysis.ranking import WORLDS, analyze
from redpoint_training.cli import analysis_options
from redpoint_training.cli.arena_options import bots_print_to_stderr, show
from redpoint_training.cli.options import keywords_from

_POSITION_HELP = (
    'a position, like "hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD", or - to read it from '
    "standard input"
)
_MOST_BYTES_IN_A_CHARACTER = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("position", nargs="+", metavar="POSITION", help=_POSITION_HELP)
    analysis_options.add_shared(parser, WORLDS, "deals to try each card in")


def run(args: argparse.Namespace) -> None:
    position = " ".join(args.position)
    if position == "-":
        position = _read_position()
    options = keywords_from(args, ("rollout", "worlds", "seed", "progress"))
    with bots_print_to_stderr():
        result = analyze(position, **options)
    show(result, args)


def _read_position() -> str:
    """Standard input, which may be endless, up to where the parser would refuse it as too long."""
    content = sys.stdin.buffer.read(_MOST_BYTES_IN_A_CHARACTER * (MAX_LENGTH + 1))
    text, _ = decode(content, "replace")
    return text
