"""Options that `analyze` and `review` share."""

import argparse

from redpoint_training.cli.options import add_json, add_quiet


def add_rollouts(parser: argparse.ArgumentParser, worlds: int, about_worlds: str) -> None:
    parser.add_argument(
        "--rollout",
        metavar="AGENT",
        help="an agent to play every seat after the card (default: expert judges)",
    )
    about_worlds += " (default: %(default)s)"
    parser.add_argument("--worlds", type=int, default=worlds, metavar="N", help=about_worlds)
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="which worlds to draw")
    add_quiet(parser)
    add_json(parser)
