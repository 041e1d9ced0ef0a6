"""Reading a file of records as a stream."""

import contextlib
import gzip
import io
import os
import warnings
import zlib
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from redpoint_env.records.lines import MAX_LINE, PADDING, RecordError, is_unfinished, parse_line
from redpoint_env.records.record import Record
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath, as_path, decode

GZIP_MAGIC = b"\x1f\x8b"
OPENING = '{"version"'  # How every line that is written starts.

RecordSource = StrPath | Record | Iterable[Record]


class TruncatedRecordsWarning(UserWarning):
    """A file stops in the middle of a game. The whole games before that are good.

    >>> import warnings
    >>> warnings.simplefilter("error", TruncatedRecordsWarning)  # To stop there instead.
    """


def read_records(path: StrPath) -> Generator[Record, None, None]:
    """Each game in a file, replayed through the rules. Memory stays flat.

    A bad line raises `RecordError`, after the games before it have been yielded.

    Args:
        path: A file of JSON Lines, plain or gzip.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> next(read_records("games.jsonl")).players
    ('counter', 'greedy', 'greedy', 'greedy')
    """
    with contextlib.closing(lines_in(path)) as lines:
        for number, line in lines:
            try:
                yield parse_line(line)
            except RecordError as fault:
                if not is_unfinished(line) or next(lines, None) is not None:
                    raise _located(fault, path, number) from None
                message = f"{path} is cut off at its end; the whole games before that were read"
                warnings.warn(message, TruncatedRecordsWarning, stacklevel=2)


def starts_with_a_game(path: StrPath) -> bool:
    """Whether a file has a first record. If it has something else there, that is an error."""
    with (
        warnings.catch_warnings(action="ignore", category=TruncatedRecordsWarning),
        contextlib.closing(read_records(path)) as records,
    ):
        return next(records, None) is not None


def spare_records(path: StrPath) -> None:
    """Refuse a file of games as the place for some other output."""
    with contextlib.suppress(RecordError, OSError):
        if as_path(path).is_file() and starts_with_a_game(path):
            raise ValueError(f"{path} holds records, which this would destroy; give another name")


def records_in(source: RecordSource) -> Iterator[Record]:
    """The records of a file, of one record, or of any iterable of them."""
    if isinstance(source, str | os.PathLike):
        yield from read_records(source)
        return
    for record in source if isinstance(source, Iterable) else [source]:
        if not isinstance(record, Record):
            raise TypeError(f"expected a file's name or records, not {shown(record)}")
        yield record


def lines_in(path: StrPath, utf8: bool = False) -> Generator[tuple[int, str], None, None]:
    """The lines that are not blank, by number. No more of a line than the limit is ever held.

    A gzip stream that is unfinished ends with a line that is cut off.
    """
    number = 1
    try:
        with contextlib.ExitStack() as stack:
            file: Any = stack.enter_context(as_path(path).open("rb"))
            if file.peek(2)[:2] == GZIP_MAGIC:
                file = stack.enter_context(gzip.GzipFile(fileobj=file))
            encoding = decode(file.peek(2)[:2], "replace")[1]
            if utf8 and encoding != "utf-8":
                raise RecordError("it is UTF-16; save it as UTF-8")
            # A bad byte is reported with its line, and a character cut in half is only a cut.
            errors = "surrogateescape" if encoding == "utf-8" else "replace"
            text = stack.enter_context(io.TextIOWrapper(file, encoding, errors))
            while line := text.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE and not line.endswith("\n"):
                    raise RecordError(f"it is longer than {MAX_LINE:,} characters")
                if line.strip(PADDING):
                    yield number, line
                number += 1
    except EOFError:
        yield number, OPENING
    except (gzip.BadGzipFile, zlib.error) as error:
        raise _located(RecordError(f"the gzip data is damaged ({error})"), path, number) from None
    except RecordError as fault:
        raise _located(fault, path, number) from None


def _located(fault: RecordError, path: StrPath, line: int) -> RecordError:
    turn = "" if fault.turn is None else f", turn {fault.turn}"
    return RecordError(f"{path}, line {line}{turn}: {fault}", line, fault.turn)
