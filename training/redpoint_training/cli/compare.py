"""`redpoint compare A B`: the paired difference between two agents, rules or groups of runs."""

import argparse

from redpoint_training.arena import compare
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP, add_rules

_Side = str | list[str]  # An agent, or the runs of a group.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"A, then B: {AGENT_HELP}")
    for side in ("a", "b"):
        parser.add_argument(
            f"--group-{side}",
            nargs="+",
            action="extend",
            metavar="RUN",
            help=f"a group of training runs, in place of agent {side.upper()}",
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
    a, b = _sides(args)
    options = arena_options.given_with_opponents(args, "rules_b", "until_clear")
    with arena_options.bots_print_to_stderr():
        result = compare(a, b, keep_scores=False, **options)
    arena_options.show(result, args)


def _sides(args: argparse.Namespace) -> tuple[_Side, _Side | None]:
    """Sides A and B. Each is its group if it has one, and else the next agent. B may be missing."""
    agents = iter(args.agents)
    a = args.group_a or next(agents, None)
    b = args.group_b or next(agents, None)
    left_over = list(agents)
    if a is None or left_over:
        raise ValueError("compare takes two sides: A B, or --group-a RUN ... --group-b RUN ...")
    return a, b
