"""`redpoint compare A B`."""

import argparse

from redpoint_training.arena import compare
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP, add_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"A, then B: {AGENT_HELP}")
    for side in "ab":
        about = f"a group of training runs, in place of agent {side.upper()}"
        parser.add_argument(
            f"--group-{side}", nargs="+", action="extend", metavar="RUN", help=about
        )
    arena_options.add_opponents(parser)
    parser.add_argument(
        "--until-clear",
        action="store_true",
        help="stop as soon as the difference is clear, by a method that allows repeated looks",
    )
    add_rules(parser, "--rules-b", "other rules for side B, which is agent A again unless given")
    arena_options.add_shared(
        parser, "deals to play (default: 1000), or the budget of --until-clear (default: 100000)"
    )


def run(args: argparse.Namespace) -> None:
    agents = iter(args.agents)
    a, b = (group or next(agents, None) for group in (args.group_a, args.group_b))
    if a is None or next(agents, None) is not None:
        raise ValueError("compare takes two sides: A B, or --group-a RUN ... --group-b RUN ...")
    options = arena_options.given_with_opponents(args, "rules_b", "until_clear")
    with arena_options.bots_print_to_stderr():
        result = compare(a, b, keep_scores=False, **options)
    arena_options.show(result, args)
