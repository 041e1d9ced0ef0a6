"""What a table keeps on disk: the finished deals, the latest sitting, and the server's secret."""

import json
import os
import secrets
import warnings
from pathlib import Path
from typing import cast

import msgspec
import platformdirs

from redpoint_env.records import Record, RecordWriter
from redpoint_env.util.files import StrPath, as_path, write_atomically
from redpoint_env.util.formats import Format

RecordOption = StrPath | bool | None  # A file, None for the usual one, or False for none.
SITTINGS = Format("sittings")
_SECRET_BYTES = 24


class Kept(msgspec.Struct):
    """A sitting, as much as is needed to go on with it."""

    tables: list[list[str]]  # The opponents' names in each line-up.
    weights: list[float]
    lead: str
    deals: list[str]  # As lines of records.


def data_folder() -> Path:
    usual = platformdirs.user_data_dir("redpoint", appauthor=False)
    folder = as_path(os.environ.get("REDPOINT_DATA_DIR") or usual)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class Store:
    """A file of records, and beside it one that holds the latest sitting."""

    def __init__(self, record: RecordOption) -> None:
        self.path: Path | None = None
        if record is not False:
            usual = record is None or record is True
            self.path = as_path(data_folder() / "games.jsonl" if usual else cast(StrPath, record))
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

    def add(self, record: Record, sitting: Kept) -> None:
        if self.path is None:
            return
        with RecordWriter(self.path) as writer:  # A notebook never says when it is done.
            writer.write(record)
        if self.path.is_file():
            fields = msgspec.structs.asdict(sitting) | {"version": SITTINGS.version}
            write_atomically(f"{self.path}.sitting", json.dumps(fields))

    def last(self) -> Kept | None:
        file = Path(f"{self.path}.sitting")
        if self.path is None or not file.is_file() or not self.path.stat().st_size:
            return None
        try:
            fields = msgspec.json.decode(file.read_bytes(), type=dict)
            fields = SITTINGS.upgraded(fields, fields.get("version"))
            return msgspec.convert(fields, Kept)
        except (ValueError, TypeError, msgspec.MsgspecError) as error:
            warnings.warn(f"cannot go on from {file}: {error}", stacklevel=4)
            return None
