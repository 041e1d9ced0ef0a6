"""Recording each deal that an environment finishes."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from pettingzoo.utils import BaseWrapper

from redpoint_env.core.loops.batch import caller_seat
from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.batch import BatchEnv
from redpoint_env.envs.gym_env import RedPointEnv
from redpoint_env.game.deal import Game
from redpoint_env.records.record import Record, checked_names
from redpoint_env.records.writer import RecordWriter
from redpoint_env.seats.agents import Agent, name_of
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
    inner = getattr(getattr(inner, "_rows", None), "batch", inner)
    if not isinstance(inner, RedPointAEC | RedPointEnv | BatchEnv):
        raise TypeError(f"record_games wraps an environment of redpoint_env, not {shown(env)}")
    names = None if players is None else checked_names(players, inner.rules)
    if not isinstance(inner, BatchEnv):
        wrapper = _RecordedAEC if isinstance(inner, RedPointAEC) else _RecordedSeat
        return wrapper(env, _Recorder(path, names))
    with inner._exclusive:
        if inner._recorder is not None:
            raise ValueError(
                f"this batch already records to {inner._recorder.path}; close it first"
            )
        inner._keep_ended()
        inner._recorder = _Recorder(path, names)
    return env


class _Recorder(RecordWriter):
    def __init__(self, path: StrPath, names: Sequence[str] | None) -> None:
        super().__init__(path)
        self._names = names

    def add(self, game: Game, seated: tuple[list[Agent], np.ndarray] | None = None) -> None:
        """`seated` has the opponents and their line-up, where there is one learner."""
        names, seats = self._names, range(game.rules.players)
        if seated is not None:
            (agents, lineup), learner = seated, caller_seat(seated[1])
            if names is None:
                names = [LEARNER if s == learner else name_of(agents[lineup[s]]) for s in seats]
            else:
                names = [names[seat - learner] for seat in seats]
        self.write(Record.from_game(game, names))


class _RecordedAEC(BaseWrapper):
    def __init__(self, env: Any, recorder: _Recorder) -> None:
        super().__init__(env)
        self._recorder, self._inner = recorder, env.unwrapped

    def step(self, action: Any) -> None:
        game = self._inner._live_game()
        was_over = game.is_over
        super().step(action)
        if game.is_over and not was_over:
            self._recorder.add(game)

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
        if (game := self._inner._live_game()).is_over:
            self._recorder.add(game, (self._inner._driver.agents, self._inner._driver.lineups[0]))
        return result

    def close(self) -> None:
        self._recorder.close()
        super().close()
