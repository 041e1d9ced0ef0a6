"""Recording each deal that an environment finishes."""

from collections.abc import Sequence
from typing import Any, NoReturn

from redpoint_env.envs.base import Recording
from redpoint_env.game.deal import Game
from redpoint_env.records.record import Record, checked_names
from redpoint_env.records.writer import RecordWriter
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath

LEARNER = "learner"


def record_games(env: Any, path: StrPath, players: Sequence[str] | None = None) -> Any:
    """Make an environment add each deal that it finishes to a file, and return it.

    Its `close()` finishes the file.

    Args:
        env: Any of this package's environments.
        path: The file of records.
        players: A name for each seat. With opponents, where the learner's seat rotates, it names
            the learner and then the opponents in playing order.

    >>> import gymnasium
    >>> env = record_games(gymnasium.make("RedPoint-v1"), "games.jsonl")
    >>> env.close()
    """
    inner = getattr(env, "unwrapped", env)
    inner = getattr(inner, "batch", None) or getattr(inner, "table", inner)
    if not isinstance(inner, Recording):
        raise TypeError(f"record_games takes an environment of redpoint_env, not {shown(env)}")
    names = None if players is None else checked_names(players, inner.rules)
    inner.record_to(lambda: _Recorder(path, names))
    return env


class _Recorder(RecordWriter):
    def __init__(self, path: StrPath, names: Sequence[str] | None) -> None:
        super().__init__(path)
        self._names = names

    def add(self, game: Game, seated: list[str | None] | None = None) -> None:
        """`seated` has the opponents' names by seat, and None for the learner, if there is one."""
        names = self._names
        if seated is not None and names is None:
            names = [name or LEARNER for name in seated]
        elif seated is not None and names is not None:
            names = [names[seat - seated.index(None)] for seat in range(len(seated))]
        self.write(Record.from_game(game, names))

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"an environment that records to {self.path} cannot be copied")
