"""The decisions in records, unfolded a block of games at a time by the core."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from redpoint_env.core.encodings.rewards import FINAL
from redpoint_env.core.loops import replaying
from redpoint_env.core.rules.state import DEAL
from redpoint_env.records.reader import RecordSource, records_in
from redpoint_env.records.record import Record

_BLOCK = 1024


class Decisions(NamedTuple):
    """The arrays have a row for each decision, in the order of play."""

    first: int  # The number of `records[0]` in its source, from 1; `facts["game"]` adds to it.
    records: list[Record]
    positions: np.ndarray
    facts: np.ndarray

    def names(self) -> list[str]:
        """Who made each decision."""
        movers = zip(self.facts["game"].tolist(), self.positions["player"].tolist(), strict=True)
        return [self.records[game].players[seat] for game, seat in movers]


def decisions_in(source: RecordSource, reward: int = FINAL) -> Iterator[Decisions]:
    """Blocks of decisions. The last is empty, so there is always one to take shapes from."""
    stream, first = records_in(source), 1
    while True:
        records = list(islice(stream, _BLOCK))
        deals = np.frombuffer(bytearray().join(record.raw for record in records), DEAL)
        yield Decisions(first, records, *unfolded(deals, reward))
        if not records:
            return
        first += len(records)


def unfolded(deals: np.ndarray, reward: int) -> tuple[np.ndarray, np.ndarray]:
    """The position before each decision of some finished deals, and its facts."""
    room = len(deals) * replaying.MAX_DECISIONS
    positions, facts = np.empty(room, DEAL), np.empty(room, replaying.DECISION)
    made = replaying.unfold(deals, reward, positions, facts)
    return positions[:made], facts[:made]
