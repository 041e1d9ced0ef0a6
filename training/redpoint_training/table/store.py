"""What a table keeps on disk: the finished deals with their sittings, and the server's secret."""

import errno
import os
import secrets
import warnings
from pathlib import Path
from typing import Any, NamedTuple, cast

import msgspec
import platformdirs

from redpoint_env.records import Record, RecordWriter, TruncatedRecordsWarning
from redpoint_env.records.lines import format_line
from redpoint_env.records.reader import lines_in
from redpoint_env.util.files import StrPath, as_path
from redpoint_env.util.text import printable
from redpoint_training.table.past import note_of, read_sheets
from redpoint_training.table.sheets import Setup, Sheet

RecordOption = StrPath | bool | None  # A file, None for the usual one, or False for none.
_SECRET_BYTES = 24
_CAUSES = {  # Each is the key of a phrase.
    errno.ENOSPC: "diskFull",
    errno.EDQUOT: "diskFull",
    errno.EFBIG: "diskFull",
    errno.EACCES: "notAllowed",
    errno.EPERM: "notAllowed",
    errno.EROFS: "notAllowed",
}


class Unkept(NamedTuple):
    """Why some finished deals are not in the file yet."""

    deals: int
    file: str
    cause: str  # The key of a phrase, whose blank takes the detail.
    detail: str


def data_folder() -> Path:
    usual = platformdirs.user_data_dir("redpoint", appauthor=False)
    folder = as_path(os.environ.get("REDPOINT_DATA_DIR") or usual)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def notes_for(record: Record, setup: Setup) -> dict[str, Any]:
    """A deal's note. A mix that is too long for a line is left out of it."""
    try:
        format_line(record, note_of(setup))
    except ValueError:
        return note_of(msgspec.structs.replace(setup, tables=[], weights=[]))
    return note_of(setup)


class Store:
    """A file of records. A deal that cannot be written waits, in order, until it can."""

    def __init__(self, record: RecordOption) -> None:
        self.path: Path | None = None
        self.unkept: Unkept | None = None
        self._is_usual = record is None or record is True
        self._waiting: list[tuple[Record, dict[str, Any]]] = []
        if record is not False:
            path = data_folder() / "games.jsonl" if self._is_usual else cast(StrPath, record)
            self.path = as_path(path)
            RecordWriter(self.path).close()  # A file that will not do is refused now.

    def secret(self) -> str:
        """It lasts from one start to the next, so that an open page can carry on."""
        fresh = secrets.token_hex(_SECRET_BYTES)
        if self.path is None:
            return fresh
        (file := data_folder() / "secret").touch(0o600)
        if len(file.read_text().strip()) < len(fresh):
            file.write_text(fresh)
        return file.read_text().strip()

    def sheets(self, person: str) -> list[Sheet]:
        """The sittings in the file, the latest last."""
        if self.path is None or not self.path.is_file():
            return []
        return read_sheets(self.path, None if self._is_usual else person)

    def add(self, record: Record, setup: Setup) -> None:
        self._waiting.append((record, notes_for(record, setup)))
        self.catch_up()

    def catch_up(self) -> None:
        """Write the deals that wait. If that fails, `unkept` says why."""
        if self.path is None or not self._waiting:
            return
        try:
            self._write_waiting(self.path)
        except (OSError, ValueError) as error:
            count, file = len(self._waiting), printable(self.path)
            self.unkept = Unkept(count, file, _cause_of(error), printable(error)) if count else None
        else:
            self.unkept = None

    def _write_waiting(self, path: Path) -> None:
        # Half a line that a failed write left is dropped here, and its deal is still waiting.
        with warnings.catch_warnings():
            if self.unkept:
                warnings.simplefilter("ignore", TruncatedRecordsWarning)
            writer = RecordWriter(path)
        with writer:  # A notebook never says when it is done.
            if self.unkept and _holds(path, format_line(*self._waiting[0])):
                del self._waiting[0]  # Its write failed only after the last character.
            while self._waiting:
                record, notes = self._waiting[0]
                writer.write(record, notes=notes)
                del self._waiting[0]


def _holds(path: Path, line: bytes) -> bool:
    wanted = line.decode().strip()
    return path.is_file() and any(each.strip() == wanted for _, each in lines_in(path))


def _cause_of(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "noFolder"
    if isinstance(error, OSError) and error.errno in _CAUSES:
        return _CAUSES[error.errno]
    return "otherCause"
