"""The file in which a person's finished deals are kept, each with its sitting."""

import errno
import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from redpoint_env.records import Record, RecordWriter, TruncatedRecordsWarning
from redpoint_env.records.lines import format_line
from redpoint_env.records.reader import lines_in
from redpoint_env.util.files import StrPath, as_path
from redpoint_env.util.text import printable
from redpoint_training.table.sittings.file_format import notes_for
from redpoint_training.table.sittings.loading import load_sheets
from redpoint_training.table.sittings.score_sheets import ScoreSheet, Setup

RecordOption = StrPath | bool | None  # A file; None or True for the default one; False for none.
_PHRASE_BY_ERRNO = {
    errno.ENOSPC: "diskFull",
    errno.EDQUOT: "diskFull",
    errno.EFBIG: "diskFull",
    errno.EACCES: "notAllowed",
    errno.EPERM: "notAllowed",
    errno.EROFS: "notAllowed",
}


class Unkept(NamedTuple):
    """How many finished deals are not in the file yet, and why."""

    deals: int
    file: str
    cause: str  # The key of a phrase in words.toml, whose blank takes the detail.
    detail: str


class _WaitingDeal(NamedTuple):
    record: Record
    notes: dict[str, Any]


def data_folder() -> Path:
    """The user's folder for this program's files. It is made if need be."""
    default = platformdirs.user_data_dir("redpoint", appauthor=False)
    folder = as_path(os.environ.get("REDPOINT_DATA_DIR") or default)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class Store:
    """A file of records. A deal that cannot be written waits, in order, until it can.

    Attributes:
        path: The file, or None if nothing is to be kept.
        unkept: What the last attempt to write left waiting, or None if it left nothing.
    """

    def __init__(self, record: RecordOption) -> None:
        self.path: Path | None = None
        self.unkept: Unkept | None = None
        self._is_default_file = False
        self._waiting: list[_WaitingDeal] = []
        if record is False:
            return
        if record is None or record is True:
            self._is_default_file = True
            record = data_folder() / "games.jsonl"
        self.path = as_path(record)
        RecordWriter(self.path).close()  # A file that will not do is refused now.

    def load_sheets(self, person: str) -> list[ScoreSheet]:
        """The sittings in the file, the latest last."""
        if self.path is None or not self.path.is_file():
            return []
        # Every deal in the default file is the person's, whatever name they had then.
        return load_sheets(self.path, None if self._is_default_file else person)

    def add(self, record: Record, setup: Setup) -> None:
        """Keep a finished deal of a sitting: now if possible, or else at a later `flush`."""
        self._waiting.append(_WaitingDeal(record, notes_for(record, setup)))
        self.flush()

    def flush(self) -> None:
        """Write the deals that wait. If that fails, `unkept` says why."""
        if self.path is None or not self._waiting:
            return
        unkept = None
        try:
            self._write_waiting(self.path)
        except (OSError, ValueError) as error:
            if self._waiting:  # Or else it was only closing the file that failed.
                unkept = Unkept(
                    deals=len(self._waiting),
                    file=printable(self.path),
                    cause=_phrase_for(error),
                    detail=printable(error),
                )
        self.unkept = unkept

    def _write_waiting(self, path: Path) -> None:
        """Open the file, write, and close it again: a notebook never says when it is done."""
        is_retry = self.unkept is not None
        with warnings.catch_warnings():
            if is_retry:
                # Opening drops half a line that the failed write left. Its deal is still waiting.
                warnings.simplefilter("ignore", TruncatedRecordsWarning)
            writer = RecordWriter(path)
        with writer:
            if is_retry and _is_in_file(self._waiting[0], path):
                del self._waiting[0]  # Its write failed only after the last character.
            while self._waiting:
                deal = self._waiting[0]
                writer.write(deal.record, notes=deal.notes)
                del self._waiting[0]


def _is_in_file(deal: _WaitingDeal, path: Path) -> bool:
    wanted = format_line(deal.record, deal.notes).decode().strip()
    return path.is_file() and any(line.strip() == wanted for _, line in lines_in(path))


def _phrase_for(error: Exception) -> str:
    """The key of the phrase that says why a write failed."""
    if isinstance(error, FileNotFoundError):
        return "noFolder"
    if isinstance(error, OSError) and error.errno in _PHRASE_BY_ERRNO:
        return _PHRASE_BY_ERRNO[error.errno]
    return "otherCause"
