"""`redpoint generate AGENT --out DIR`: write an agent's games as arrays to learn from."""

import argparse
import json

from redpoint_env.game.encodings import ENCODERS
from redpoint_env.game.rewards import REWARDS
from redpoint_env.util.files import as_path
from redpoint_env.util.text import printable
from redpoint_training.cli.arena_options import bots_print_to_stderr
from redpoint_training.cli.options import (
    AGENT_HELP,
    add_json,
    add_quiet,
    add_rules,
    keywords_from,
    whole,
)
from redpoint_training.learning.generation import DESCRIPTION, generate

# Each adds an array, or a part of one, to what is written. Beside it is its help.
_SWITCHES = {
    "values": "add the agent's value for each action",
    "state": "add the whole deal, hidden cards included",
    "history": "add every play and flip to the observation",
    "features": "add a row of features for each legal card",
    "planes": "add the card planes to the menu",
}
_SETTINGS = ("decisions", "epsilon", "seed", "out", "rules", "reward", "encoding", "workers")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder for the pieces")
    parser.add_argument("--decisions", type=whole, metavar="N", help="at least (default: 100000)")
    parser.add_argument("--epsilon", type=float, metavar="P", help="the chance of a random card")
    parser.add_argument("--seed", type=int, metavar="S", help="which deals to play (default: 0)")
    parser.add_argument("--encoding", choices=ENCODERS, help="default: cards")
    parser.add_argument("--reward", choices=REWARDS, help="default: final")
    for name, about in _SWITCHES.items():
        parser.add_argument(f"--{name}", action="store_true", help=about)
    add_rules(parser)
    parser.add_argument("--workers", type=int, metavar="N", help="cores to use")
    add_quiet(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    options = keywords_from(args, (*_SWITCHES, *_SETTINGS, "progress"))
    with bots_print_to_stderr():
        generate(args.agent, **options)
    description = (as_path(args.out) / DESCRIPTION).read_text()
    if args.json:
        print(description.strip())
    else:
        print(_summary(description, args.out))


def _summary(description: str, out: str) -> str:
    """One line about a data set, from the JSON that describes it."""
    facts = json.loads(description)
    summary = f"Wrote {facts['decisions']:,} decisions of {facts['games']:,} games to {out}"
    if facts["cheats"]:
        summary += f"; {facts['agent']} cheats"
    return printable(summary)
