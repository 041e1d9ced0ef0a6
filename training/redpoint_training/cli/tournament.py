"""`redpoint tournament A B C ...`."""

import argparse
import sys

from redpoint_training.arena import repeat_tournament, tournament
from redpoint_training.arena.tournaments.round_robin import ON_ERROR
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP

SOME_FAILED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=AGENT_HELP)
    arena_options.add_group(parser, "a method's training runs, entered as one; repeat for more")
    about = 'the field, which may hold line-ups like "a | b | c", or a mix (default: the agents)'
    arena_options.add_opponents(parser, about)
    about = "write JSON, CSV and a plot here, and play only the pairings that it lacks"
    parser.add_argument("--out", metavar="DIR", help=about)
    about = (
        f"continue (the default) puts out a bot that fails, and exits with status {SOME_FAILED}; "
        "raise stops at the first"
    )
    parser.add_argument("--on-error", choices=ON_ERROR, help=about)
    about = "put out a bot that takes longer over a move, or crashes; this is no sandbox"
    parser.add_argument("--move-seconds", type=float, metavar="S", help=about)
    parser.add_argument("--again", metavar="FILE", help="run a tournament.json again")
    arena_options.add_shared(parser, "deals for each pairing (default: 1000)")
    arena_options.add_record(parser)


def run(args: argparse.Namespace) -> int:
    options = arena_options.given_with_opponents(args, "out", "record", "on_error", "move_seconds")
    agents = args.agents + arena_options.groups(args)
    settled = {"vs", "deals", "seed", "rules", "control_variate"}
    if args.again is not None and (agents or options.keys() & settled):
        raise ValueError("--again takes the agents, deals, seed and rules from its file")
    if args.again is not None and options.pop("on_error", "raise") != "raise":
        raise ValueError("--again stops at an agent that fails; leave --on-error out")
    with arena_options.bots_print_to_stderr():
        if args.again is None:
            result = tournament(agents, **options)
        else:
            result = repeat_tournament(args.again, **options)
    arena_options.show(result, args)
    if args.json and result.account:
        print(result.account, file=sys.stderr)
    return SOME_FAILED if result.failures else 0
