"""Options that `analyze` and `review` share."""

import argparse

from redpoint_training.cli.options import add_json, add_quiet


def add_shared(parser: argparse.ArgumentParser, default_worlds: int, about_worlds: str) -> None:
    """Add the options that say how a card is judged, and how the result is shown."""
    parser.add_argument(
        "--rollout",
        metavar="AGENT",
        help="an agent to play every seat after the card (default: expert judges)",
    )
    parser.add_argument(
        "--worlds",
        type=int,
        default=default_worlds,
        metavar="N",
        help=f"{about_worlds} (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="which worlds to draw")
    add_quiet(parser)
    add_json(parser)
