"""`redpoint replay FILE --html OUT`: write a web page that steps through a recorded game."""

import argparse

from redpoint_env.util.text import printable
from redpoint_training.cli.options import AGENT_HELP
from redpoint_training.table.web.replay_page import replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file of recorded games")
    parser.add_argument("--html", required=True, metavar="OUT", help="the page to write")
    parser.add_argument(
        "--game", type=int, default=1, metavar="N", help="which game, from 1 (default: 1)"
    )
    parser.add_argument(
        "--agent", help=f"whose values are shown (default: expert judges): {AGENT_HELP}"
    )


def run(args: argparse.Namespace) -> None:
    page = replay(args.file, args.html, game=args.game, agent=args.agent)
    print(f"Wrote {printable(page)}")
