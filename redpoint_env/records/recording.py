"""Recording each deal that an environment finishes."""

from collections.abc import Sequence
from typing import NoReturn, TypeVar

from redpoint_env.envs.base import Recording
from redpoint_env.game.deal import Game
from redpoint_env.records.record import Record, checked_names
from redpoint_env.records.writer import RecordWriter
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath

Env = TypeVar("Env")

LEARNER = "learner"  # Its name in a record, unless the user gives one.


def record_games(env: Env, path: StrPath, players: Sequence[str] | None = None) -> Env:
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
    inner = _innermost(env)
    if not isinstance(inner, Recording):
        raise TypeError(f"record_games takes an environment of redpoint_env, not {shown(env)}")
    names = None if players is None else checked_names(players, inner.rules)
    inner.record_to(lambda: _Recorder(path, names))
    return env


def _innermost(env: object) -> object:
    """The environment that holds the deals, inside any wrappers and adapters."""
    env = getattr(env, "unwrapped", env)
    batch = getattr(env, "batch", None)  # A vector environment steps a `BatchEnv`.
    if batch is not None:
        return batch
    return getattr(env, "table", env)  # A parallel environment steps an AEC one.


class _Recorder(RecordWriter):
    """The writer that an environment hands each finished deal to."""

    def __init__(self, path: StrPath, names: Sequence[str] | None) -> None:
        super().__init__(path)
        self._names = names

    def add(self, game: Game, seated: list[str | None] | None = None) -> None:
        """Write a deal. `seated` has any opponents' names by seat, and None for the learner."""
        self.write(Record.from_game(game, self._names_by_seat(seated)))

    def _names_by_seat(self, seated: list[str | None] | None) -> Sequence[str] | None:
        if seated is None:
            return self._names
        if self._names is None:
            return [name or LEARNER for name in seated]
        # The user's names start at the learner, wherever it sits in this deal.
        learners_seat = seated.index(None)
        players = len(seated)
        return [self._names[(seat - learners_seat) % players] for seat in range(players)]

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"an environment that records to {self.path} cannot be copied")
