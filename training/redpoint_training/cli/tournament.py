"""`redpoint tournament A B C ...`."""

import argparse

from redpoint_training.arena import repeat_tournament, tournament
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=AGENT_HELP)
    arena_options.add_group(parser, "a method's training runs, entered as one; repeat for more")
    about = 'the field, which may hold line-ups like "a | b | c", or a mix (default: the agents)'
    arena_options.add_opponents(parser, about)
    parser.add_argument(
        "--out", metavar="DIR", help="write JSON, CSV and a plot here, and resume from here"
    )
    parser.add_argument("--again", metavar="FILE", help="run a tournament.json again")
    arena_options.add_shared(parser, "deals for each pairing (default: 1000)")
    arena_options.add_record(parser)


def run(args: argparse.Namespace) -> None:
    options = arena_options.given_with_opponents(args, "out", "record")
    agents = args.agents + arena_options.groups(args)
    settled = {"vs", "deals", "seed", "rules", "control_variate"}
    if args.again is not None and (agents or options.keys() & settled):
        raise ValueError("--again takes the agents, deals, seed and rules from its file")
    with arena_options.bots_print_to_stderr():
        if args.again is None:
            result = tournament(agents, **options)
        else:
            result = repeat_tournament(args.again, **options)
    arena_options.show(result, args)
