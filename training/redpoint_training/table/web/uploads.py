"""Opening a file of records that a person chose in the page."""

import tempfile
import warnings
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from redpoint_env.records import Record, RecordError, TruncatedRecordsWarning, read_records
from redpoint_training.table.web import messages
from redpoint_training.table.web.replies.errors import TranslatableError


class Upload(NamedTuple):
    """The games of an uploaded file."""

    games: list[Record]
    notice: str | None  # The key of a phrase, if these are not the whole file.


def open_upload(content: bytes) -> Upload:
    """Parse a file's bytes, up to the most games that a table opens."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TruncatedRecordsWarning)
        games = _first_games(content, messages.MOST_DEALS + 1)  # One more shows if there are more.
    if not games:
        raise TranslatableError("noGames")
    if len(games) > messages.MOST_DEALS:
        return Upload(games[: messages.MOST_DEALS], notice="onlyFirst")
    if any(warning.category is TruncatedRecordsWarning for warning in caught):
        return Upload(games, notice="cutShort")
    return Upload(games, notice=None)


def _first_games(content: bytes, count: int) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records")  # The reader of records takes only a path.
        path.write_bytes(content)
        try:
            return list(islice(read_records(path), count))
        except RecordError as error:
            detail = str(error).removeprefix(f"{path}, ")
            if error.turn is None:
                raise TranslatableError("badLine", error.line, detail=detail) from None
            raise TranslatableError("badTurn", error.line, error.turn, detail=detail) from None
