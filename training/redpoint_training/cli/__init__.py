"""The `redpoint` command. A subcommand is a module with `add_arguments` and `run`."""

import argparse
import codecs
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence

from redpoint_env import __version__
from redpoint_env.game.spellings import SUIT_LETTERS, SUIT_SYMBOLS
from redpoint_env.util.text import printable

COMMANDS = {
    "train": "train an agent, and score it",
    "benchmark": "score a learning method on three fixed tasks",
    "eval": "score an agent against opponents, on duplicate deals",
    "compare": "the paired difference between two agents, rule sets or groups of runs",
    "tournament": "a cross table and ranking of several agents",
    "exploit": "measure what an agent gives away to a best response",
    "generate": "write an agent's games as arrays to learn from",
    "play": "play against the bots, in the terminal or the browser",
    "analyze": "rank the cards of a position",
    "review": "rate a player's moves in recorded games, and list the mistakes",
    "replay": "step through a recorded deal in a web page",
}
# Exit statuses. The last two are those that a shell gives for SIGINT and SIGPIPE.
BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141
_IN_ASCII = str.maketrans(SUIT_SYMBOLS + "×", SUIT_LETTERS + "x") | {ord("±"): "+/-"}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    if os.getcwd() not in sys.path:  # As in `python`, a saved model may import a module from here.
        sys.path.append(os.getcwd())
    codecs.register_error("redpoint", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="redpoint")
    args = _parser_for(argv).parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout again as it exits, which would print the error after all.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (ValueError, TypeError, OSError, ImportError) as error:
        _tell("error", error)
        return BAD_INPUT
    except KeyboardInterrupt as interrupt:
        _tell("interrupted", " ".join(getattr(interrupt, "__notes__", [])) or "stopped")
        return INTERRUPTED
    return status or 0


def _parser_for(argv: list[str]) -> argparse.ArgumentParser:
    """A parser that lists every command, and knows the options of the one that `argv` names."""
    parser = argparse.ArgumentParser(prog="redpoint", description="Pick Red Points (撿紅點).")
    parser.add_argument("--version", action="version", version=f"redpoint-env {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if argv[:1] == [name]:  # Only the chosen command pays for its imports.
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _spell_out(error: UnicodeError) -> tuple[bytes, int]:
    """What stands for the characters that a terminal cannot encode, such as suits in Big5."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_IN_ASCII)
    return text.encode("ascii", "backslashreplace"), error.end


def _tell(kind: str, message: object) -> None:
    lines = (printable(line) for line in str(message).split("\n"))
    print(f"redpoint: {kind}: " + "\n".join(lines), file=sys.stderr)


def _show_warning(message: object, *_: object, **__: object) -> None:
    _tell("warning", message)
