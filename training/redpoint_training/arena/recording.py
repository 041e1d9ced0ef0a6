"""Writing the games of a match as records."""

import contextlib
from collections.abc import Callable, Iterator

from redpoint_env.files import StrPath
from redpoint_env.game import game_of
from redpoint_training.arena.entrants import marked
from redpoint_training.arena.match import Block, Match


@contextlib.contextmanager
def recorder(path: StrPath | None) -> Iterator[Callable[[Match, Block], None]]:
    """A function that writes a block's games to `path`, or does nothing without one."""
    if path is None:
        yield lambda match, block: None
        return
    from redpoint_env.records import Record, RecordWriter

    def write(match: Match, block: Block) -> None:
        assert block.games is not None
        seatings = map(match.seated, range(match.rules.players))
        names = [[marked(each.name, each.cheats) for each in seated] for seated in seatings]
        for row in range(len(block.games)):
            game = game_of(match.rules, block.games[row : row + 1])
            writer.write(Record.from_game(game, names[row % len(names)]))

    with RecordWriter(path) as writer:
        yield write
