"""`redpoint eval AGENT`."""

import argparse
import os
from pathlib import Path

from redpoint_env.records.reader import spare_records
from redpoint_env.util.files import standard_stream
from redpoint_training.arena import evaluate
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=AGENT_HELP)
    arena_options.add_opponents(parser)
    arena_options.add_shared(parser, "deals, each played from every seat (default: 1000)")
    parser.add_argument("--scores", metavar="FILE", help="write each game's score, as CSV")
    arena_options.add_record(parser)


def run(args: argparse.Namespace) -> None:
    options = arena_options.given_with_opponents(args, "record")
    if args.scores is not None:
        _check_writable(Path(args.scores), args)
    with arena_options.bots_print_to_stderr():
        result = evaluate(args.agent, keep_scores=args.scores is not None, **options)
    arena_options.show(result, args)
    if args.scores is not None:
        result.save_scores(args.scores)


def _check_writable(scores: Path, args: argparse.Namespace) -> None:
    """Before the run, which may be long."""
    if scores.is_dir() or not scores.parent.is_dir():
        raise ValueError(f"cannot write {scores}: --scores takes a file in a folder that exists")
    if args.record is not None and os.path.realpath(args.record) == os.path.realpath(scores):
        raise ValueError("--scores and --record need a file each")
    if args.json and standard_stream(scores) == 1:
        raise ValueError("with --json, stdout holds only JSON; give --scores a file")
    spare_records(scores)
