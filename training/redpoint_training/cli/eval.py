"""`redpoint eval AGENT`."""

import argparse
from pathlib import Path
from typing import Any

from redpoint_env.records.reader import spare_records
from redpoint_env.util.files import as_path, standard_stream
from redpoint_training.arena import evaluate, evaluate_table
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP, opponents_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"{AGENT_HELP}; or a mix like greedy@3 counter@1"
    parser.add_argument("agent", nargs="*", metavar="AGENT", help=about)
    arena_options.add_group(parser, "score the mean of a method's training runs")
    about = "score every agent at one table, in playing order"
    parser.add_argument("--table", nargs="+", metavar="AGENT", help=about)
    arena_options.add_opponents(parser)
    arena_options.add_shared(parser, "deals, each played from every seat (default: 1000)")
    parser.add_argument("--scores", metavar="FILE", help="write each game's score, as CSV")
    arena_options.add_record(parser)


def run(args: argparse.Namespace) -> None:
    options = arena_options.given_with_opponents(args, "record")
    typed = opponents_of(args.agent)
    scored = [*(typed if isinstance(typed, list) else [typed]), *arena_options.groups(args)]
    if len(scored) + bool(args.table) != 1:
        raise ValueError("eval takes one AGENT, a mix like a@3 b@1, a --group or a --table")
    if args.table and args.vs:
        raise ValueError("--table names every seat, so it takes no --vs")
    if args.scores is not None:
        _check_writable(as_path(args.scores), args)
    with arena_options.bots_print_to_stderr():
        if args.table:
            result: Any = evaluate_table(args.table, keep_scores=False, **options)
        else:
            result = evaluate(scored[0], keep_scores=args.scores is not None, **options)
    arena_options.show(result, args)
    if args.scores is not None:
        result.save_scores(args.scores)


def _check_writable(scores: Path, args: argparse.Namespace) -> None:
    """Before the run, which may be long."""
    if not args.agent:
        raise ValueError("--scores holds one agent's games; for several, use --record")
    if scores.is_dir() or not scores.parent.is_dir():
        raise ValueError(f"cannot write {scores}: --scores takes a file in a folder that exists")
    if args.record is not None and as_path(args.record).resolve() == scores.resolve():
        raise ValueError("--scores and --record need a file each")
    if args.json and standard_stream(scores) == 1:
        raise ValueError("with --json, stdout holds only JSON; give --scores a file")
    spare_records(scores)
