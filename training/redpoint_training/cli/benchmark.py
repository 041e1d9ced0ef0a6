"""`redpoint benchmark`."""

import argparse

from redpoint_training.benchmarking import benchmark, load_benchmark
from redpoint_training.cli.arena_options import bots_print_to_stderr, show
from redpoint_training.cli.options import add_running, keywords_from

_METHOD_HELP = (
    "my_method.py:learn, where learn(task, seed) returns an agent or yields agents; or a baseline "
    "to run again: self_play, ppo_mlp or ppo_rank"
)
_SHOW_HELP = "run nothing, and report a stored result: its folder, or a baseline's name"
_RUNNING = ("out", "name", "quick", "resume", "workers", "ray", "progress")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("method", nargs="?", metavar="METHOD", help=_METHOD_HELP)
    what.add_argument("--show", metavar="RESULT", help=_SHOW_HELP)
    parser.add_argument("--out", metavar="DIR", help="a new folder for the result")
    parser.add_argument("--name", help="what the report calls the method")
    parser.add_argument(
        "--quick", action="store_true", help="only try the method, in about a minute; no result"
    )
    parser.add_argument("--resume", action="store_true", help="carry on in DIR")
    parser.add_argument(
        "--against",
        nargs="+",
        metavar="RESULT",
        help="stored results to compare with (default: the baselines)",
    )
    add_running(parser, about_ray="share the runs over this Ray cluster")


def run(args: argparse.Namespace) -> None:
    if args.show is None:
        with bots_print_to_stderr():
            result = benchmark(args.method, against=args.against, **keywords_from(args, _RUNNING))
    else:
        for option in ("out", "name", "quick", "resume"):
            if getattr(args, option):
                raise ValueError(f"--show runs and writes nothing, so it does not take --{option}")
        result = load_benchmark(args.show, args.against)
    show(result, args)
