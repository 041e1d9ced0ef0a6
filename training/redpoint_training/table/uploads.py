"""A file of records that was chosen in the page."""

import tempfile
import warnings
from itertools import islice
from pathlib import Path

from redpoint_env.records import Record, RecordError, TruncatedRecordsWarning, read_records
from redpoint_training.table import messages
from redpoint_training.table.words import Refusal


def games_in(content: bytes) -> tuple[dict[int, Record], str | None]:
    """Its games by number, and the key of a notice if these are not the whole file."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TruncatedRecordsWarning)
        path = Path(folder, "records")
        path.write_bytes(content)
        try:
            games = dict(enumerate(islice(read_records(path), messages.MOST_DEALS + 1), 1))
        except RecordError as error:
            detail = str(error).removeprefix(f"{path}, ")
            if error.turn is None:
                raise Refusal("badLine", error.line, detail=detail) from None
            raise Refusal("badTurn", error.line, error.turn, detail=detail) from None
    if not games:
        raise Refusal("noGames")
    if games.pop(messages.MOST_DEALS + 1, None):
        return games, "onlyFirst"
    is_cut = any(each.category is TruncatedRecordsWarning for each in caught)
    return games, "cutShort" if is_cut else None
