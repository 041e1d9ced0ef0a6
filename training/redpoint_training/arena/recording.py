"""Writing the games of a match as records."""

import contextlib
import os
import warnings
from collections.abc import Callable, Generator, Iterator

from redpoint_env.game.deal import game_of
from redpoint_env.util.files import StrPath
from redpoint_training.arena.entrants import marked
from redpoint_training.arena.match import Block, Match


@contextlib.contextmanager
def recorder(
    path: StrPath | None, resumes: bool = False
) -> Iterator[Callable[[Match, Block], None]]:
    """A function that adds a block's games to `path`, or does nothing without one.

    A run that `resumes` writes its games in the order of its last try, so it passes over them for
    as long as it finds them in the file.
    """
    if path is None:
        yield lambda match, block: None
        return
    from redpoint_env.records import Record, RecordWriter, TruncatedRecordsWarning, read_records

    def write(match: Match, block: Block) -> None:
        assert block.games is not None
        names = [marked(each.name, each.cheats) for each in match.entrants]
        lineups = match.set_up(block.first, len(block.outcomes))[1][:, : match.rules.players]
        # A gzip file looks cut off for as long as the writer has it open.
        with warnings.catch_warnings(action="ignore", category=TruncatedRecordsWarning):
            for row in range(len(block.games)):
                game = game_of(match.rules, block.games[row : row + 1])
                record = Record.from_game(game, [names[index] for index in lineups[row]])
                if record not in written:  # Reads on as far as the record, or to the end for good.
                    writer.write(record)

    def written_before() -> Generator[Record, None, None]:
        if resumes and os.path.isfile(path):
            yield from read_records(path)

    with RecordWriter(path) as writer, contextlib.closing(written_before()) as written:
        yield write
