"""One recorded game as a web page that needs no other file."""

import os
from pathlib import Path

from redpoint_env import AgentLike
from redpoint_env.records import Record
from redpoint_env.records.reader import RecordSource, records_in, spare_records
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath, write_atomically
from redpoint_training.table.replay_page.page import page
from redpoint_training.table.replay_page.steps import story


def replay(
    records: RecordSource, html: StrPath, *, game: int = 1, agent: AgentLike = "expert"
) -> Path:
    """Write a web page that steps through a recorded game, and return its path.

    Args:
        records: A file of records, one `Record`, or several.
        html: The page to write.
        game: Which game, from 1.
        agent: Whose value for each legal card is shown.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> replay("games.jsonl", "game.html", agent="counter").name
    'game.html'
    """
    game, out = whole_number("game", game, 1), Path(html)
    if isinstance(records, str | os.PathLike) and out.exists() and out.samefile(records):
        raise ValueError(f"{html} holds the records; give the page another name")
    spare_records(out)
    write_atomically(out, page(story(_pick(records, game), game, agent)))
    return out


def _pick(records: RecordSource, game: int) -> Record:
    count = 0
    for count, record in enumerate(records_in(records), 1):
        if count == game:
            return record
    source = records if isinstance(records, str | os.PathLike) else "what was given"
    raise ValueError(f"there is no game {game}: {source} holds {count or 'none'}")
