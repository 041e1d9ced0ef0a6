"""`redpoint tournament A B C ...`: a cross table and a ranking of several agents."""

import argparse
import sys

from redpoint_training.arena import Tournament, repeat_tournament, tournament
from redpoint_training.arena.tournaments.round_robin import ON_ERROR
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP, keywords_from

SOME_FAILED = 1  # The exit status when an agent was put out.

_FIELD_HELP = 'the field, which may hold line-ups like "a | b | c", or a mix (default: the agents)'
_ON_ERROR_HELP = (
    f"continue (the default) puts out a bot that fails, and exits with status {SOME_FAILED}; "
    "raise stops at the first"
)
# The options that a saved tournament settles, so that `--again` cannot take them.
_SAVED_OPTIONS = ("group", "vs", "deals", "seed", "rules", "control_variate")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=AGENT_HELP)
    arena_options.add_group(parser, "a method's training runs, entered as one; repeat for more")
    arena_options.add_opponents(parser, _FIELD_HELP)
    parser.add_argument(
        "--out",
        metavar="DIR",
        help="write JSON, CSV and a plot here, and play only the pairings that it lacks",
    )
    parser.add_argument("--on-error", choices=ON_ERROR, help=_ON_ERROR_HELP)
    parser.add_argument(
        "--move-seconds",
        type=float,
        metavar="S",
        help="put out a bot that takes longer over a move, or crashes; this is no sandbox",
    )
    parser.add_argument("--again", metavar="FILE", help="run a tournament.json again")
    arena_options.add_shared(parser, "deals for each pairing (default: 1000)")
    arena_options.add_record(parser)


def run(args: argparse.Namespace) -> int:
    with arena_options.bots_print_to_stderr():
        result = _play_new(args) if args.again is None else _play_again(args)
    arena_options.show(result, args)
    if args.json and result.account:  # The report has it, but the JSON does not.
        print(result.account, file=sys.stderr)
    return SOME_FAILED if result.failures else 0


def _play_new(args: argparse.Namespace) -> Tournament:
    agents = args.agents + arena_options.groups(args)
    options = arena_options.given_with_opponents(args, "out", "record", "on_error", "move_seconds")
    return tournament(agents, **options)


def _play_again(args: argparse.Namespace) -> Tournament:
    if args.agents or keywords_from(args, _SAVED_OPTIONS):
        raise ValueError("--again takes the agents, deals, seed and rules from its file")
    if args.on_error == "continue":
        raise ValueError("--again stops at an agent that fails; leave --on-error out")
    options = arena_options.given(args, "out", "record", "move_seconds")
    return repeat_tournament(args.again, **options)
