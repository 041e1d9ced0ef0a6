"""Wrappers that record each deal that an environment finishes."""

from collections.abc import Sequence
from typing import Any

import gymnasium
from pettingzoo.utils import BaseWrapper

from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.gym_env import RedPointEnv
from redpoint_env.records.record import Record, checked_names
from redpoint_env.records.writer import RecordWriter
from redpoint_env.seats.agents import name_of
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath

LEARNER = "learner"


def record_games(env: Any, path: StrPath, players: Sequence[str] | None = None) -> Any:
    """Wrap an environment, so that each deal that it finishes is added to a file.

    Args:
        env: The PettingZoo environment, or the Gymnasium one.
        path: The file of records.
        players: A name for each seat. In the Gymnasium environment, whose seat rotates, it names
            the learner and then the opponents in playing order.

    >>> env = record_games(gymnasium.make("RedPoint-v0"), "games.jsonl")
    >>> env.close()
    """
    inner = getattr(env, "unwrapped", None)
    if not isinstance(inner, RedPointAEC | RedPointEnv):
        raise TypeError(f"record_games wraps redpoint_v0.env() or RedPoint-v0, not {shown(env)}")
    names = None if players is None else checked_names(players, inner.rules)
    wrapper = _RecordedAEC if isinstance(inner, RedPointAEC) else _RecordedSeat
    return wrapper(env, RecordWriter(path), names)


class _RecordedAEC(BaseWrapper):
    def __init__(self, env: Any, writer: RecordWriter, names: tuple[str, ...] | None) -> None:
        super().__init__(env)
        self._writer, self._names, self._inner = writer, names, env.unwrapped

    def step(self, action: Any) -> None:
        game = self._inner._live_game()
        was_over = game.is_over
        super().step(action)
        if game.is_over and not was_over:
            self._writer.write(Record.from_game(game, self._names))

    def close(self) -> None:
        self._writer.close()
        super().close()


class _RecordedSeat(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Any, writer: RecordWriter, names: tuple[str, ...] | None) -> None:
        super().__init__(env)
        self._writer, self._names, self._inner = writer, names, env.unwrapped

    @property
    def spec(self) -> Any:  # type: ignore[override]
        """What is made again from this, as by `check_env`, records nothing."""
        return self.env.spec

    def step(self, action: Any) -> Any:
        result = super().step(action)
        if self._inner._live_game().is_over:
            self._writer.write(Record.from_game(self._inner.game, self._seated_names()))
        return result

    def _seated_names(self) -> list[str]:
        learner, seats = self._inner.seat, range(self._inner.rules.players)
        if self._names is not None:
            return [self._names[seat - learner] for seat in seats]
        agents, lineup = self._inner._driver.agents, self._inner._driver.lineups[0]
        return [LEARNER if seat == learner else name_of(agents[lineup[seat]]) for seat in seats]

    def close(self) -> None:
        self._writer.close()
        super().close()
