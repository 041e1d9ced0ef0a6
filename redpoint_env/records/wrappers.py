"""Recording each deal that an environment finishes."""

from collections.abc import Sequence
from typing import Any

import gymnasium
from pettingzoo.utils import BaseWrapper

from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.batch import BatchEnv
from redpoint_env.envs.gym_env import RedPointEnv
from redpoint_env.game.deal import Game
from redpoint_env.records.record import Record, checked_names
from redpoint_env.records.writer import RecordWriter
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath

LEARNER = "learner"


def record_games(env: Any, path: StrPath, players: Sequence[str] | None = None) -> Any:
    """Return the environment, such that each deal that it finishes is added to a file.

    A single environment is wrapped. A batch or a vector environment itself starts to record.
    Either way, `close()` finishes the file.

    Args:
        env: Any of this package's environments.
        path: The file of records.
        players: A name for each seat. With opponents, where the learner's seat rotates, it names
            the learner and then the opponents in playing order.

    >>> env = record_games(gymnasium.make("RedPoint-v1"), "games.jsonl")
    >>> env.close()
    """
    inner = getattr(env, "unwrapped", env)
    inner = getattr(inner, "batch", inner)
    if not isinstance(inner, RedPointAEC | RedPointEnv | BatchEnv):
        raise TypeError(f"record_games wraps an environment of redpoint_env, not {shown(env)}")
    names = None if players is None else checked_names(players, inner.rules)
    if not isinstance(inner, BatchEnv):
        wrapper = _RecordedAEC if isinstance(inner, RedPointAEC) else _RecordedSeat
        return wrapper(env, _Recorder(path, names))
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


class _RecordedAEC(BaseWrapper):
    def __init__(self, env: Any, recorder: _Recorder) -> None:
        super().__init__(env)
        self._recorder, self._inner = recorder, env.unwrapped

    def step(self, action: Any) -> None:
        was_over = any(self._inner.terminations.values()) or not self._inner.agents
        super().step(action)
        if not was_over and any(self._inner.terminations.values()):
            self._recorder.add(self._inner.game)

    def close(self) -> None:
        self._recorder.close()
        super().close()


class _RecordedSeat(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Any, recorder: _Recorder) -> None:
        super().__init__(env)
        self._recorder, self._inner = recorder, env.unwrapped

    @property
    def spec(self) -> Any:  # type: ignore[override]
        """What is made again from this, as by `check_env`, records nothing."""
        return self.env.spec

    def step(self, action: Any) -> Any:
        result = super().step(action)
        if (game := self._inner.game).is_over:
            self._recorder.add(game, self._inner.names)
        return result

    def close(self) -> None:
        self._recorder.close()
        super().close()
