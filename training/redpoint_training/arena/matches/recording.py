"""Writing the games of a match to a file of records."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from redpoint_env.records import Record, RecordWriter, TruncatedRecordsWarning, read_records
from redpoint_env.seats.labels import marked
from redpoint_env.util.files import StrPath
from redpoint_training.arena.matches.match import Block, Match

WriteGames = Callable[[Match, Block], None]


@contextlib.contextmanager
def recorder(path: StrPath | None) -> Iterator[WriteGames]:
    """Open a file of records, and give a function that adds a block's games to it.

    That adds no game that the file already holds, so a run may be repeated or resumed. Without a
    path, it does nothing.
    """
    if path is None:
        yield lambda match, block: None
        return
    with RecordWriter(path) as writer:
        written = _hashes_of_records_in(writer.path)

        def write_games(match: Match, block: Block) -> None:
            for record in _records_of(match, block):
                if hash(record) not in written:
                    written.add(hash(record))
                    writer.write(record)

        yield write_games


def _hashes_of_records_in(path: Path) -> set[int]:
    if not path.is_file():  # It may be a pipe or a device.
        return set()
    # A gzip file looks cut off for as long as the writer has it open.
    with warnings.catch_warnings(action="ignore", category=TruncatedRecordsWarning):
        return {hash(record) for record in read_records(path)}


def _records_of(match: Match, block: Block) -> Iterator[Record]:
    """Each game of a block, with the names of those who played it."""
    assert block.games is not None
    names = [marked(player.name, player.cheats) for player in match.players]
    setup = match.set_up(block.first, len(block.outcomes))
    lineups = setup.lineups[:, : match.rules.players]
    for game, lineup in zip(block.games, lineups, strict=True):
        yield Record.from_game(game, [names[member] for member in lineup])
