"""Reading a file of records as a stream."""

import contextlib
import gzip
import io
import os
import warnings
import zlib
from collections.abc import Generator, Iterable, Iterator
from typing import Any, TextIO

from redpoint_env.records.lines import MAX_LINE, RecordError, is_unfinished, parse_line
from redpoint_env.records.record import Record
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath, decode

GZIP_MAGIC = b"\x1f\x8b"
GZIP_FAULTS = (gzip.BadGzipFile, zlib.error)
# A byte order mark, DOS's end of file, and the zeros that a power cut can leave.
PADDING = " \t\r\n\ufeff\xa0\u3000\x1a\0"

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
    name = os.fspath(path)
    try:
        with _open_text(name) as text:
            lines = _numbered_lines(text, name)
            for number, line in lines:
                try:
                    record = parse_line(line)
                except RecordError as fault:
                    if is_unfinished(line) and next(lines, None) is None:
                        raise EOFError from None
                    raise _located(fault, name, number) from None
                yield record
    except EOFError:
        message = f"{name} is cut off at its end; the whole games before that were read"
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
        if os.path.isfile(path) and starts_with_a_game(path):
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


@contextlib.contextmanager
def _open_text(path: str) -> Iterator[TextIO]:
    with contextlib.ExitStack() as stack:
        file: Any = stack.enter_context(open(path, "rb"))
        if file.peek(2)[:2] == GZIP_MAGIC:
            file = stack.enter_context(gzip.GzipFile(fileobj=file))
        try:
            encoding = decode(file.peek(2)[:2], "replace")[1]
        except GZIP_FAULTS as error:
            raise _located(_damaged(error), path, 1) from None
        # A bad byte is reported with its line, and a character cut in half is only a cut.
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        yield stack.enter_context(io.TextIOWrapper(file, encoding, errors))


def _numbered_lines(text: TextIO, path: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. No more of a line than the limit is ever held."""
    number = 1
    try:
        while line := text.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE and not line.endswith("\n"):
                fault = RecordError(f"it is longer than {MAX_LINE:,} characters")
                raise _located(fault, path, number)
            if line := line.strip(PADDING):
                yield number, line
            number += 1
    except GZIP_FAULTS as error:
        raise _located(_damaged(error), path, number) from None


def _damaged(error: Exception) -> RecordError:
    return RecordError(f"the gzip data is damaged ({error})")


def _located(fault: RecordError, path: str, line: int) -> RecordError:
    turn = "" if fault.turn is None else f", turn {fault.turn}"
    return RecordError(f"{path}, line {line}{turn}: {fault}", line, fault.turn)
