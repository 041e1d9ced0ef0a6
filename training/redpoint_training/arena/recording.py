"""Writing the games of a match as records."""

import contextlib
import os
import warnings
from collections.abc import Callable, Generator, Iterator

import numpy as np

from redpoint_env.core.rules.state import TURNS
from redpoint_env.game.deal import Game
from redpoint_env.records import Record, RecordWriter, TruncatedRecordsWarning, read_records
from redpoint_env.util.files import StrPath
from redpoint_training.arena.entrants import marked
from redpoint_training.arena.match import Block, Match

_REPEATS = (
    "gets the same game from every seat, because the agent plays as its opponents do. Training and "
    "test sets split from it would overlap; make data with `redpoint generate`, or generate()"
)
_TOO_MANY_FOR_CHANCE = 16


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
    has_warned = False

    def write(match: Match, block: Block) -> None:
        nonlocal has_warned
        assert block.games is not None
        names = [marked(each.name, each.cheats) for each in match.entrants]
        lineups = match.set_up(block.first, len(block.outcomes))[1][:, : match.rules.players]
        if not has_warned and (has_warned := _repeats_games(block, np.array(names)[lineups])):
            warnings.warn(f"{path} {_REPEATS}", stacklevel=2)
        # A gzip file looks cut off for as long as the writer has it open.
        with warnings.catch_warnings(action="ignore", category=TruncatedRecordsWarning):
            for row in range(len(block.games)):
                game = Game.of(match.rules, block.games[row : row + 1])
                record = Record.from_game(game, [names[index] for index in lineups[row]])
                if record not in written:  # Reads on as far as the record, or to the end for good.
                    writer.write(record)

    def written_before() -> Generator[Record, None, None]:
        if resumes and os.path.isfile(path):
            yield from read_records(path)

    with RecordWriter(path) as writer, contextlib.closing(written_before()) as written:
        yield write


def _repeats_games(block: Block, names: np.ndarray) -> bool:
    """Unlike agents may agree through a deal by chance, but not through every one."""
    assert block.games is not None
    deals = len(block.outcomes)
    games, names = block.games["plays"].reshape(deals, -1, TURNS), names.reshape(deals, -1)
    repeated = (games == games[:, :1]).all(axis=(1, 2)) & (games.shape[1] > 1)
    is_one_agent = (names == names[:, :1]).all(axis=1)
    return bool((repeated & is_one_agent).any() or repeated.sum() == deals >= _TOO_MANY_FOR_CHANCE)
