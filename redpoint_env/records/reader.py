"""Reading a file of records as a stream."""

import contextlib
import gzip
import io
import os
import warnings
import zlib
from collections.abc import Generator, Iterable, Iterator

from redpoint_env.records.lines import (
    LINE_START,
    MAX_LINE,
    PADDING,
    RecordError,
    is_unfinished,
    parse_line,
)
from redpoint_env.records.record import Record
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath, as_path, decode

GZIP_MAGIC = b"\x1f\x8b"  # The first bytes of every gzip file.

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
                is_cut_off_at_end = is_unfinished(line) and next(lines, None) is None
                if not is_cut_off_at_end:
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


def refuse_to_overwrite_records(path: StrPath) -> None:
    """Raise if a file that is about to be overwritten holds records."""
    with contextlib.suppress(RecordError, OSError):
        if as_path(path).is_file() and starts_with_a_game(path):
            raise ValueError(f"{path} holds records, which this would destroy; give another name")


def records_in(source: RecordSource) -> Iterator[Record]:
    """The records of a file, of one record, or of any iterable of them."""
    if isinstance(source, str | os.PathLike):
        yield from read_records(source)
        return
    records = source if isinstance(source, Iterable) else [source]
    for record in records:
        if not isinstance(record, Record):
            raise TypeError(f"expected a file's name or records, not {shown(record)}")
        yield record


def lines_in(path: StrPath, utf8: bool = False) -> Generator[tuple[int, str], None, None]:
    """Each line of a file that is not blank, after its number. With `utf8`, UTF-16 is refused.

    No more of a line than the limit is ever held.
    """
    number = 1
    try:
        with _open_text(path, utf8) as text:
            while line := text.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE and not line.endswith("\n"):
                    raise RecordError(f"it is longer than {MAX_LINE:,} characters")
                if line.strip(PADDING):
                    yield number, line
                number += 1
    except EOFError:
        # A gzip stream is unfinished. Callers learn of that as they do of any other cut.
        yield number, LINE_START
    except (gzip.BadGzipFile, zlib.error) as error:
        raise _located(RecordError(f"the gzip data is damaged ({error})"), path, number) from None
    except RecordError as fault:
        raise _located(fault, path, number) from None


@contextlib.contextmanager
def _open_text(path: StrPath, utf8: bool) -> Iterator[io.TextIOWrapper]:
    """Open a file as text. Its first bytes say whether it is gzip, and whether it is UTF-16."""
    with contextlib.ExitStack() as stack:
        file: io.BufferedReader | gzip.GzipFile = stack.enter_context(as_path(path).open("rb"))
        if file.peek(2).startswith(GZIP_MAGIC):
            file = stack.enter_context(gzip.GzipFile(fileobj=file))
        _, encoding = decode(file.peek(2)[:2], "replace")
        if utf8 and encoding != "utf-8":
            raise RecordError("it is UTF-16; save it as UTF-8")
        # Decoding never fails here, so that a bad byte is reported with its line, and a character
        # that was cut in half counts only as a cut.
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        yield stack.enter_context(io.TextIOWrapper(file, encoding, errors))


def _located(fault: RecordError, path: StrPath, line: int) -> RecordError:
    """The same error, with its file, its line and any turn before its message."""
    turn = "" if fault.turn is None else f", turn {fault.turn}"
    return RecordError(f"{path}, line {line}{turn}: {fault}", line, fault.turn)
