"""Writing the games of a match as records."""

import contextlib
import warnings
from collections.abc import Callable, Iterator

from redpoint_env.records import Record, RecordWriter, TruncatedRecordsWarning, read_records
from redpoint_env.seats.labels import marked
from redpoint_env.util.files import StrPath
from redpoint_training.arena.matches.match import Block, Match


@contextlib.contextmanager
def recorder(path: StrPath | None) -> Iterator[Callable[[Match, Block], None]]:
    """A function that adds a block's games to `path`, or does nothing without one.

    It adds no game that the file already holds, so a run may be repeated or resumed.
    """
    if path is None:
        yield lambda match, block: None
        return

    def write(match: Match, block: Block) -> None:
        assert block.games is not None
        names = [marked(each.name, each.cheats) for each in match.members]
        lineups = match.set_up(block.first, len(block.outcomes))[1][:, : match.rules.players]
        for game, lineup in zip(block.games, lineups, strict=True):
            record = Record.from_game(game, [names[index] for index in lineup])
            if hash(record) not in held:
                held.add(hash(record))
                writer.write(record)

    with RecordWriter(path) as writer:
        # A gzip file looks cut off for as long as the writer has it open.
        with warnings.catch_warnings(action="ignore", category=TruncatedRecordsWarning):
            held = set(map(hash, read_records(writer.path) if writer.path.is_file() else ()))
        yield write
