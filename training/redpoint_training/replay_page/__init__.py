"""One recorded game as a web page that needs no other file."""

import os
from pathlib import Path
from typing import Any

from redpoint_env.checks import whole_number
from redpoint_env.files import StrPath, write_atomically
from redpoint_env.records import Record
from redpoint_env.records.reader import RecordSource, records_in
from redpoint_training.replay_page.page import page
from redpoint_training.replay_page.steps import story

__all__ = ["replay"]


def replay(records: RecordSource, html: StrPath, *, game: int = 1, agent: Any = "expert") -> Path:
    """Write a page that steps through a game, with `agent`'s value for each legal card.

    `records` is a file of records, a `Record`, or several; `game` counts them from 1.
    """
    game, out = whole_number("game", game, 1), Path(html)
    if isinstance(records, str | os.PathLike) and out.exists() and out.samefile(records):
        raise ValueError(f"{html} holds the records; give the page another name")
    write_atomically(out, page(story(_pick(records, game), game, agent)))
    return out


def _pick(records: RecordSource, game: int) -> Record:
    count = 0
    for count, record in enumerate(records_in(records), 1):
        if count == game:
            return record
    source = records if isinstance(records, str | os.PathLike) else "what was given"
    raise ValueError(f"there is no game {game}: {source} holds {count or 'none'}")
