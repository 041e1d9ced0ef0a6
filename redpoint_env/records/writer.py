"""Adding records to a file, so that no game already there or already written is ever lost.

Writers take locks on the file. Those of a plain file share one, and each line is one write, so
their lines never mix. A gzip stream cannot be shared, so its writer holds the lock alone. A writer
that finds itself alone first mends the end of the file, where a kill may have left half a game.
"""

import gzip
import io
import os
import sys
import warnings
import zlib
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from operator import call
from typing import Any, Literal, Self

from redpoint_env.records.lines import LINE_START, MAX_LINE, RecordError, format_line, is_unfinished
from redpoint_env.records.reader import (
    GZIP_MAGIC,
    TruncatedRecordsWarning,
    lines_in,
    starts_with_a_game,
)
from redpoint_env.records.record import Record
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath, as_path, open_atomically

if sys.platform != "win32":
    import fcntl

_LONGEST_LINE = 4 * MAX_LINE  # In bytes, of which a character takes at most four.
_GZIP_LEVEL = 6
_WITH_GZIP_HEADER = 16 + zlib.MAX_WBITS  # As zlib's `wbits`.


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
        self._compressor: zlib._Compress | None = None
        try:
            is_gzip = self._prepare()
            if is_gzip:
                self._compressor = zlib.compressobj(_GZIP_LEVEL, wbits=_WITH_GZIP_HEADER)
                self._append(b"")  # This writes the header.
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
        if self._compressor is None:
            self._file.write(line)
        else:
            compress = partial(self._compressor.compress, line)
            flush = partial(self._compressor.flush, zlib.Z_SYNC_FLUSH)
            # No Python runs within this call, so Ctrl-C cannot drop what was compressed.
            self._file.writelines(map(call, (compress, flush)))
        self._file.flush()

    def close(self) -> None:
        """Finish the file, and let other writers have it."""
        if self._file.closed:
            return
        with self._file:
            if self._compressor is not None:
                self._file.write(self._compressor.flush())
            self._file.flush()
            self._lock("release")  # Closing would leave the lock with any forked child.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> io.BufferedWriter:
        # A buffer that holds any line makes each line one write, which no other writer can split.
        return io.BufferedWriter(io.FileIO(self.path, "ab"), _LONGEST_LINE)

    def _lock(self, request: Literal["try_exclusive", "exclusive", "shared", "release"]) -> bool:
        """Change this writer's lock. It returns False only if another writer stands in the way."""
        if sys.platform == "win32":  # It has no such locks.
            return True
        operations = {
            "try_exclusive": fcntl.LOCK_EX | fcntl.LOCK_NB,
            "exclusive": fcntl.LOCK_EX,
            "shared": fcntl.LOCK_SH,
            "release": fcntl.LOCK_UN,
        }
        try:
            fcntl.flock(self._file, operations[request])
        except BlockingIOError:
            return False
        except OSError:  # Some file systems have no locks.
            pass
        return True

    def _prepare(self) -> bool:
        """Lock the file and make it fit to append to. Return whether it is gzip."""
        is_named_gzip = self.path.suffix.lower() == ".gz"
        if not self.path.is_file():  # A pipe or a device.
            return is_named_gzip
        is_only_writer = self._lock("try_exclusive")
        with self.path.open("rb") as file:
            first_bytes = file.read(len(GZIP_MAGIC))
        is_new = not first_bytes
        is_gzip = is_named_gzip if is_new else first_bytes == GZIP_MAGIC
        if is_gzip and not is_only_writer:
            raise ValueError(
                f"another writer has {self.path} open; close it, or share a file that is not gzip"
            )
        if is_only_writer and not is_new:
            was_cut = self._mend(is_gzip)
            if was_cut:
                message = f"{self.path} was cut off at its end; new games follow its whole ones"
                warnings.warn(message, TruncatedRecordsWarning, stacklevel=3)
        if not is_gzip:
            self._lock("shared")
        return is_gzip

    def _mend(self, is_gzip: bool) -> bool:
        """Make the file end with a whole line. Return whether half a game had to be dropped."""
        try:
            self._check_holds_records()
            return self._mend_gzip() if is_gzip else self._mend_plain()
        except RecordError as error:
            raise ValueError(f"will not add to a file that is not records: {error}") from None

    def _check_holds_records(self) -> None:
        """Raise unless the file is UTF-8, and starts with a game or with a part of one of ours."""
        _, first_line = next(lines_in(self.path, utf8=True), (1, ""))
        starts_as_ours = LINE_START.startswith(first_line.strip()[: len(LINE_START)])
        if not starts_with_a_game(self.path) and not starts_as_ours:
            raise RecordError(str(self.path))

    def _mend_plain(self) -> bool:
        """Mend a plain file in place, since other writers may be waiting with it open."""
        with self.path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            tail_start = file.seek(max(0, size - _LONGEST_LINE))
            tail = file.read()
        trimmed = tail.rstrip()
        last_line_start = max(trimmed.rfind(b"\n"), trimmed.rfind(b"\r")) + 1
        if is_unfinished(tail[last_line_start:].decode(errors="replace")):
            self._file.truncate(tail_start + last_line_start)
            return True
        if not tail.endswith(b"\n"):
            self._append(b"\n")
        return False

    def _mend_gzip(self) -> bool:
        """Mend a gzip file. Nothing can follow an unfinished stream, so that is written again."""
        last_line = ""
        for _, line in lines_in(self.path):
            last_line = line
        if is_unfinished(last_line):
            self._rewrite_without_last_line()
            return True
        if last_line and not last_line.endswith("\n"):
            self._append(gzip.compress(b"\n", mtime=0))
        return False

    def _rewrite_without_last_line(self) -> None:
        with (
            open_atomically(self.path) as new_file,
            gzip.GzipFile("", "wb", _GZIP_LEVEL, fileobj=new_file, mtime=0) as compressed,
        ):
            lines = (line for _, line in lines_in(self.path))
            for line, _next_line in pairwise(lines):
                compressed.write(line.encode(errors="surrogateescape"))
            self._file.close()  # Windows replaces no file that is open.
        self._file = self._open()
        self._lock("exclusive")
