"""`redpoint eval AGENT`: score an agent against opponents, or every agent at one table."""

import argparse

from redpoint_env.records.reader import refuse_to_overwrite_records
from redpoint_env.util.files import as_path, standard_stream
from redpoint_training.arena import Group, evaluate, evaluate_table
from redpoint_training.cli import arena_options
from redpoint_training.cli.options import AGENT_HELP, opponents_of

_Scored = str | dict[str, float] | Group  # An agent, a mix or a group of runs.
_STDOUT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent", nargs="*", metavar="AGENT", help=f"{AGENT_HELP}; or a mix like greedy@3 counter@1"
    )
    arena_options.add_group(parser, "score the mean of a method's training runs")
    parser.add_argument(
        "--table",
        nargs="+",
        metavar="AGENT",
        help="score every agent at one table, in playing order",
    )
    arena_options.add_opponents(parser)
    arena_options.add_shared(parser, "deals, each played from every seat (default: 1000)")
    parser.add_argument("--scores", metavar="FILE", help="write each game's score, as CSV")
    arena_options.add_record(parser)


def run(args: argparse.Namespace) -> None:
    scored = _named_to_score(args)
    expected = 0 if args.table else 1
    if len(scored) != expected:
        raise ValueError("eval takes one AGENT, a mix like a@3 b@1, a --group or a --table")
    if args.table and args.vs:
        raise ValueError("--table names every seat, so it takes no --vs")
    if args.scores is not None:
        _check_scores_file(args)
    if args.table:
        _score_table(args)
    else:
        _score_agent(scored[0], args)


def _named_to_score(args: argparse.Namespace) -> list[_Scored]:
    """Each agent, mix and group that was typed. All the words of a mix count as one."""
    agents_or_mix = opponents_of(args.agent)
    if isinstance(agents_or_mix, list):
        return [*agents_or_mix, *arena_options.groups(args)]
    return [agents_or_mix, *arena_options.groups(args)]


def _score_table(args: argparse.Namespace) -> None:
    options = arena_options.given(args, "record")
    with arena_options.bots_print_to_stderr():
        result = evaluate_table(args.table, keep_scores=False, **options)
    arena_options.show(result, args)


def _score_agent(agent: _Scored, args: argparse.Namespace) -> None:
    options = arena_options.given_with_opponents(args, "record")
    saves_scores = args.scores is not None
    with arena_options.bots_print_to_stderr():
        result = evaluate(agent, keep_scores=saves_scores, **options)
    arena_options.show(result, args)
    if saves_scores:
        result.save_scores(args.scores)


def _check_scores_file(args: argparse.Namespace) -> None:
    """Refuse a `--scores` that could not be written, now and not after a long run."""
    path = as_path(args.scores)
    if not args.agent:
        raise ValueError("--scores holds one agent's games; for several, use --record")
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"cannot write {path}: --scores takes a file in a folder that exists")
    if args.record is not None and as_path(args.record).resolve() == path.resolve():
        raise ValueError("--scores and --record need a file each")
    if args.json and standard_stream(path) == _STDOUT:
        raise ValueError("with --json, stdout holds only JSON; give --scores a file")
    refuse_to_overwrite_records(path)
