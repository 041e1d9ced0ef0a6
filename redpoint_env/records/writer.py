"""Adding records to a file, so that no game already there or already written is ever lost."""

import gzip
import io
import os
import sys
import warnings
import zlib
from collections import deque
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from operator import call
from typing import Any, Self

from redpoint_env.records.lines import MAX_LINE, RecordError, format_line, is_unfinished
from redpoint_env.records.reader import (
    GZIP_MAGIC,
    OPENING,
    TruncatedRecordsWarning,
    lines_in,
    starts_with_a_game,
)
from redpoint_env.records.record import Record
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath, as_path, open_atomically

if sys.platform != "win32":
    import fcntl

_LONGEST_LINE = 4 * MAX_LINE  # In bytes.
_GZIP_LEVEL, _AS_GZIP = 6, 16 + zlib.MAX_WBITS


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
        self.path = as_path(path)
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

    def write(self, record: Record, *, notes: Mapping[str, Any] | None = None) -> None:
        """Add one `Record`. `notes` are further keys for its line, which the reader ignores."""
        if not isinstance(record, Record):
            raise TypeError(f"write takes a Record, from Record.from_game, not {shown(record)}")
        if self._file.closed:
            raise ValueError(f"the writer of {self.path} is closed")
        self._append(format_line(record, notes))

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
        if start and alone and self._mend(is_gzip):
            message = f"{self.path} was cut off at its end; new games follow its whole ones"
            warnings.warn(message, TruncatedRecordsWarning, stacklevel=3)
        if not is_gzip:
            self._lock("LOCK_SH")
        return is_gzip

    def _mend(self, is_gzip: bool) -> bool:
        """Refuse a file that is not records, and say whether half a game had to be dropped."""
        try:
            _, first = next(lines_in(self.path, utf8=True), (1, ""))
            if not (
                starts_with_a_game(self.path) or OPENING.startswith(first.strip()[: len(OPENING)])
            ):
                raise RecordError(str(self.path))
            return self._mend_gzip() if is_gzip else self._mend_plain()
        except RecordError as error:
            raise ValueError(f"will not add to a file that is not records: {error}") from None

    def _mend_plain(self) -> bool:
        """In place, since other writers may be waiting with the file open."""
        with self.path.open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_LINE))
            tail = file.read()
        last = max(map(tail.rstrip().rfind, (b"\n", b"\r"))) + 1
        if is_cut := is_unfinished(tail[last:].decode(errors="replace")):
            self._file.truncate(start + last)
        elif not tail.endswith(b"\n"):
            self._append(b"\n")
        return is_cut

    def _mend_gzip(self) -> bool:
        """Nothing can follow an unfinished gzip stream, so such a file is written again."""
        last = "".join(line for _, line in deque(lines_in(self.path), maxlen=1))
        if not is_unfinished(last):
            if not last.endswith("\n") and last:
                self._append(gzip.compress(b"\n", mtime=0))
            return False
        with (
            open_atomically(self.path) as draft,
            gzip.GzipFile("", "wb", _GZIP_LEVEL, draft, 0) as out,
        ):
            for (_, line), _ in pairwise(lines_in(self.path)):
                out.write(line.encode(errors="surrogateescape"))
            self._file.close()  # Windows replaces no file that is open.
        self._file = self._open()
        self._lock("LOCK_EX")
        return True
