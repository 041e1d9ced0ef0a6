"""The games that a page may ask to replay.

A shelf is a list of numbered games under a key: the deals of a sitting, the games of an opened
file, or one watched game. A page has the key in its address, and so comes back after a reload.
"""

import os
import secrets
from collections import deque
from itertools import islice

from redpoint_env import AgentLike
from redpoint_env.records import Record
from redpoint_env.records.reader import RecordSource, records_in
from redpoint_training.table.web.replies import JsonObject
from redpoint_training.table.web.replies.errors import TranslatableError
from redpoint_training.table.web.replies.replays import replay_data

_MOST_SHELVES = 16


class Shelves:
    """The shelves that were filled most lately. `adviser` gives the values in their replays."""

    def __init__(self, adviser: AgentLike | None) -> None:
        self._adviser = adviser
        self._shelves: dict[str, dict[int, Record]] = {}  # The oldest first.

    def put(self, games: dict[int, Record], shelf: str | None = None) -> str:
        """Put games, by their numbers, on a shelf, and return its key. By default it is new."""
        if shelf is None:
            shelf = secrets.token_hex(4)
        self._shelves.pop(shelf, None)  # So that it goes back in as the newest.
        self._shelves[shelf] = games
        if len(self._shelves) > _MOST_SHELVES:
            oldest = next(iter(self._shelves))
            del self._shelves[oldest]
        return shelf

    def record(self, shelf: str, number: int) -> Record:
        """One game, unless its shelf has been dropped."""
        games = self._shelves.get(shelf, {})
        if number not in games:
            raise TranslatableError("gameGone")
        return games[number]

    def replay_data(self, shelf: str, number: int) -> JsonObject:
        """One game to step through, with the numbers of all that are on its shelf."""
        data = replay_data(self.record(shelf, number), number, self._adviser)
        return data | {"shelf": shelf, "games": list(self._shelves[shelf])}


def games_around(records: RecordSource, number: int, most: int) -> dict[int, Record]:
    """Up to `most` games in a row, by their numbers from 1, with this one near their middle."""
    last_wanted = max(most, number + most // 2)
    numbered = enumerate(islice(records_in(records), last_wanted), 1)
    games = dict(deque(numbered, maxlen=most))  # It keeps the last of them.
    if number not in games:
        source = records if isinstance(records, str | os.PathLike) else "what was given"
        raise ValueError(f"there is no game {number}: {source} holds {max(games, default='none')}")
    return games
