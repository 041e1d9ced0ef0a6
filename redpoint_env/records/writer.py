"""Adding records to a file, so that no game already there or already written is ever lost."""

import contextlib
import gzip
import io
import os
import sys
import warnings
import zlib
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from operator import call
from pathlib import Path
from typing import Any, Self

from redpoint_env.records.lines import MAX_LINE, RecordError, format_line, is_unfinished
from redpoint_env.records.reader import (
    GZIP_FAULTS,
    GZIP_MAGIC,
    PADDING,
    TruncatedRecordsWarning,
    starts_with_a_game,
)
from redpoint_env.records.record import Record
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath, decode, open_atomically

if sys.platform != "win32":
    import fcntl

_LONGEST_LINE = 4 * MAX_LINE  # In bytes.
_GZIP_LEVEL, _AS_GZIP = 6, 16 + zlib.MAX_WBITS
_OPENING = b'{"version"'


class RecordWriter:
    """Appends records to a file. Each game reaches the file before `write` returns.

    Several writers may share a plain file. A game that a kill cut in half is dropped before
    appending, with a warning, and a file that holds anything but records is refused.

    Args:
        path: The file. A new one is gzip if its name ends in `.gz`.

    >>> from redpoint_env import Game
    >>> game = Game(seed=0)
    >>> while not game.is_over:
    ...     game.step(game.legal_actions()[0])
    >>> with RecordWriter("games.jsonl.gz") as writer:
    ...     writer.write(Record.from_game(game))
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        if not self.path.parent.is_dir():
            raise FileNotFoundError(f"cannot write {path}: there is no folder {self.path.parent}")
        self._file = self._open()
        self._gzip: Any = None
        try:
            if self._prepare():
                self._gzip = zlib.compressobj(_GZIP_LEVEL, wbits=_AS_GZIP)
                self._append(b"")
        except BaseException:
            self.close()
            raise

    def write(self, record: Record) -> None:
        """Add one `Record`."""
        if not isinstance(record, Record):
            raise TypeError(f"write takes a Record, from Record.from_game, not {shown(record)}")
        if self._file.closed:
            raise ValueError(f"the writer of {self.path} is closed")
        self._append(format_line(record))

    def _append(self, line: bytes) -> None:
        if self._gzip is None:
            self._file.write(line)
        else:  # No Python runs within this call, so Ctrl-C cannot drop what was compressed.
            steps = partial(self._gzip.compress, line), partial(self._gzip.flush, zlib.Z_SYNC_FLUSH)
            self._file.writelines(map(call, steps))
        self._file.flush()

    def close(self) -> None:
        """Finish the file, and let other writers have it."""
        if self._file.closed:
            return
        with self._file:
            if self._gzip is not None:
                self._file.write(self._gzip.flush())
            self._file.flush()
            self._lock("LOCK_UN")  # Closing would leave it with any forked child.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> io.BufferedWriter:
        # A buffer that holds any line makes each line one write, which no other writer can split.
        return io.BufferedWriter(io.FileIO(self.path, "ab"), _LONGEST_LINE)

    def _lock(self, *operations: str) -> bool:
        """Ask for a lock, and say whether no other writer stands in the way."""
        if sys.platform != "win32":
            try:
                fcntl.flock(self._file, sum(getattr(fcntl, name) for name in operations))
            except OSError as error:  # Some file systems have no locks.
                return not isinstance(error, BlockingIOError)
        return True

    def _prepare(self) -> bool:
        """Make the file fit to append to, and say whether it is gzip."""
        named_gzip = self.path.suffix.lower() == ".gz"
        if not self.path.is_file():  # A pipe or a device.
            return named_gzip
        alone = self._lock("LOCK_EX", "LOCK_NB")
        with self.path.open("rb") as file:
            start = file.read(len(GZIP_MAGIC))
        is_gzip = start == GZIP_MAGIC if start else named_gzip
        if is_gzip and not alone:
            raise ValueError(
                f"another writer has {self.path} open; close it, or share a file that is not gzip"
            )
        if start and alone:
            self._check_content(is_gzip)
            if is_gzip:
                self._mend_gzip()
            else:
                self._mend_plain()
        if not is_gzip:
            self._lock("LOCK_SH")
        return is_gzip

    def _check_content(self, is_gzip: bool) -> None:
        start = b""
        opener: Any = gzip.open if is_gzip else open
        with opener(self.path, "rb") as file, contextlib.suppress(EOFError, *GZIP_FAULTS):
            start = file.read1(_LONGEST_LINE).strip()
        if decode(start, "replace")[1] != "utf-8":
            raise ValueError(f"cannot add to {self.path}: it is UTF-16; save it as UTF-8")
        try:
            has_game = starts_with_a_game(self.path)
        except RecordError as error:
            raise ValueError(f"will not add to a file that is not records: {error}") from None
        if not has_game and not _OPENING.startswith(start[: len(_OPENING)]):
            raise ValueError(f"will not add to a file that is not records: {self.path}")

    def _mend_plain(self) -> None:
        with self.path.open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_LINE))
            tail = file.read()
        last = max(map(tail.rstrip().rfind, (b"\n", b"\r"))) + 1
        if _is_cut(tail[last:]):
            self._file.truncate(start + last)
            self._warn_of_cut()
        elif not tail.endswith(b"\n"):
            self._file.write(b"\n")
            self._file.flush()

    def _mend_gzip(self) -> None:
        """Nothing can follow an unfinished gzip stream, so such a file is written again."""
        try:
            last = b"".join(deque(_gzip_lines(self.path), maxlen=1))
        except GZIP_FAULTS as error:
            raise ValueError(f"cannot add to {self.path}: its gzip is damaged ({error})") from None
        if last.endswith(b"\n") and not _is_cut(last):
            return
        with (
            open_atomically(self.path) as draft,
            gzip.GzipFile("", "wb", _GZIP_LEVEL, draft, 0) as out,
        ):
            for line, _ in pairwise(_gzip_lines(self.path)):
                out.write(line)
            out.write(b"" if _is_cut(last) else last + b"\n")
            self._file.close()  # Windows replaces no file that is open.
        self._file = self._open()
        self._lock("LOCK_EX")
        if _is_cut(last):
            self._warn_of_cut()

    def _warn_of_cut(self) -> None:
        message = f"{self.path} was cut off at its end; new games follow its whole ones"
        warnings.warn(message, TruncatedRecordsWarning, stacklevel=5)


def _is_cut(line: bytes) -> bool:
    return is_unfinished(line.decode(errors="replace").strip(PADDING))


def _gzip_lines(path: Path) -> Iterator[bytes]:
    """The lines that are not blank. An unfinished stream ends with a line that is cut off."""
    with gzip.open(path, "rt", encoding="latin-1") as file:  # Any bytes, and any line ending.
        try:
            yield from filter(bytes.strip, (line.encode("latin-1") for line in file))
        except EOFError:
            yield _OPENING
