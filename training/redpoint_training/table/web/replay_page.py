"""`replay`: a recorded game as a web page that needs no server."""

import os
from pathlib import Path

from redpoint_env import AgentLike
from redpoint_env.records.reader import RecordSource, refuse_to_overwrite_records
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath, as_path, write_atomically
from redpoint_training.table.web.bundle import bundled_page
from redpoint_training.table.web.replies.replays import replay_data
from redpoint_training.table.web.shelves import games_around


def replay(
    records: RecordSource, html: StrPath, *, game: int = 1, agent: AgentLike | None = None
) -> Path:
    """Write a web page that steps through a recorded game, and return its path.

    Args:
        records: A file of records, one `Record`, or several.
        html: The page to write.
        game: Which game, from 1.
        agent: Whose value for each legal card is shown. By default `expert` judges.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> replay("games.jsonl", "game.html", agent="counter").name
    'game.html'
    """
    number = whole_number("game", game, 1)
    out = as_path(html)
    record = games_around(records, number, most=1)[number]
    refuse_to_overwrite_records(out)  # It refuses to write over a file of games.
    boot = {"replay": replay_data(record, number, agent)}
    write_atomically(out, bundled_page(boot, has_server=False))
    return Path(os.path.expanduser(html))  # Unlike `out`, it stays relative if `html` is.
