"""The decisions in records, which the core finds by replaying a chunk of games at a time."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from redpoint_env.core.encodings.rewards import FINAL
from redpoint_env.core.loops import replaying
from redpoint_env.core.rules.state import DEAL
from redpoint_env.records.reader import RecordSource, records_in
from redpoint_env.records.record import Record

_GAMES_IN_A_CHUNK = 1024


class Decisions(NamedTuple):
    """The decisions of some games. The arrays have a row for each, in the order of play.

    Attributes:
        first: The number of `records[0]` in its source, from 1.
        records: The games.
        positions: The core's record of the deal before each decision.
        facts: Each decision's action and results, as `replaying.DECISION` lists them. Its field
            `game` is an index into `records`.
    """

    first: int
    records: list[Record]
    positions: np.ndarray
    facts: np.ndarray

    def names(self) -> list[str]:
        """Who made each decision."""
        games = self.facts["game"].tolist()
        seats = self.positions["player"].tolist()
        return [self.records[game].players[seat] for game, seat in zip(games, seats, strict=True)]


def decisions_in(source: RecordSource, reward: int = FINAL) -> Iterator[Decisions]:
    """A source's decisions in chunks. The last is empty, so that there is always at least one."""
    stream = records_in(source)
    first = 1
    while True:
        records = list(islice(stream, _GAMES_IN_A_CHUNK))
        deals = np.frombuffer(bytearray().join(record.raw for record in records), DEAL)
        positions, facts = unfolded(deals, reward)
        yield Decisions(first, records, positions, facts)
        if not records:
            return
        first += len(records)


def unfolded(deals: np.ndarray, reward: int) -> tuple[np.ndarray, np.ndarray]:
    """Replay some finished deals, and return the `positions` and `facts` of their decisions."""
    capacity = len(deals) * replaying.MAX_DECISIONS
    positions = np.empty(capacity, DEAL)
    facts = np.empty(capacity, replaying.DECISION)
    count = replaying.list_decisions(deals, reward, positions, facts)
    return positions[:count], facts[:count]
