"""`redpoint eval AGENT`."""

import argparse

from redpoint_training.arena import evaluate
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    arena_options.add_opponents(parser)
    arena_options.add_shared(parser, "deals, each played from every seat (default: 1000)")
    arena_options.add_record(parser)


def run(args: argparse.Namespace) -> None:
    options = arena_options.given(args, "vs", "record")
    arena_options.show(evaluate(args.agent, keep_scores=False, **options), args)
