"""Seating a one-seat learner's earlier copies among its opponents."""

import pickle
from collections import deque
from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import SubprocVecEnv

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.sb3 import live_model
from redpoint_env import Agent
from redpoint_env.game.rules import as_rules
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import real_number, shown, whole_number
from redpoint_env.util.files import StrPath, as_path
from redpoint_training.learning.config import SELF
from redpoint_training.learning.league import League, Mix
from redpoint_training.learning.stable_baselines import saving
from redpoint_training.parallel.packing import pack
from redpoint_training.sb3 import CardPolicy, RankPolicy

_LARGEST_POOL = 100
_HOTTEST = 1e6


class LeagueCallback(BaseCallback):
    """Has a Stable-Baselines3 model that learns one seat play against its own earlier copies.

    It takes a snapshot when learning starts, and then every so often. From then on its `opponents`
    replace those that the environment was made with. `pool` has the snapshots as agents, oldest
    first.

    Args:
        every: Steps between two snapshots.
        opponents: An agent, a line-up or a dict of weights, in which "self" stands for a snapshot
            that is drawn from the pool for each deal.
        pool_size: How many of the latest snapshots play.
        temperature: At 0 a snapshot plays its best card. At 1 it samples, as it did in learning.
        folder: Where to save each snapshot. A run that goes on takes its pool from there.

    >>> from sb3_contrib import MaskablePPO
    >>> from redpoint_training import RedPointVecEnv
    >>> league = LeagueCallback(32, opponents={"self": 3, "greedy": 1})
    >>> _ = MaskablePPO("MlpPolicy", RedPointVecEnv(4), n_steps=16).learn(64, league)
    >>> len(league.pool)
    3
    """

    def __init__(
        self,
        every: int = 100_000,
        *,
        opponents: OpponentsLike = SELF,
        pool_size: int = 5,
        temperature: float = 0,
        folder: StrPath | None = None,
    ) -> None:
        super().__init__()
        self._every = whole_number("every", every, 1)
        self._opponents = opponents
        self._pool_size = whole_number("pool_size", pool_size, 1, _LARGEST_POOL)
        self._temperature = real_number("temperature", temperature, 0, _HOTTEST)
        self._folder = None if folder is None else as_path(folder)
        self._run: str | None = None
        self._steps_since = 0
        self.pool: deque[Agent] = deque(maxlen=self._pool_size)

    def _init_callback(self) -> None:
        if not _has_opponents(self.training_env):
            raise TypeError(
                "LeagueCallback needs one seat against opponents: RedPoint-v0, RedPoint-v1 or a "
                "RedPointVecEnv. In SelfPlayPPO the latest policy has every seat"
            )
        live_model(self.model)  # If it cannot play, neither can its snapshots.
        self._rules = as_rules(saving.note_environment(self.model))
        self._league = League(self._opponents, self._rules, self._pool_size)
        if not self._league.plays_itself:
            example = {SELF: 3, "greedy": 1}
            given = shown(self._opponents)
            raise ValueError(f"a league's opponents need {SELF!r}, as in {example}, not {given}")
        if self._run != saving.run_of(self.model):
            self._take_up_run()
        self._seat()

    def _take_up_run(self) -> None:
        kept = [saving.as_it_was(self.model, path) for path in self._files()[-self._pool_size :]]
        self.pool.clear()
        self.pool.extend(map(self._agent_of, kept))
        self._steps_since = 0
        if not self.pool:
            self._take_snapshot()
        self._run = saving.run_of(self.model)

    def _on_step(self) -> bool:
        self._steps_since += self.training_env.num_envs
        if self._steps_since >= self._every:
            self._steps_since = 0
            self._take_snapshot()
            self._seat()
        return True

    def _files(self) -> list[Path]:
        """The saved snapshots, oldest first."""
        files = self._folder.glob("snapshot-*.zip") if self._folder else []
        return sorted((file for file in files if _number(file).isdecimal()), key=_place)

    def _take_snapshot(self) -> None:
        self.pool.append(self._agent_of(saving.as_it_is_now(self.model)))
        if self._folder is None:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        place = 0
        if files := self._files():
            saving.check_own_model(self.model, files[-1])
            place = _place(files[-1]) + 1
        saving.save_model(self.model, self._folder / f"snapshot-{place:04}.zip")

    def _agent_of(self, snapshot: BaseAlgorithm) -> Agent:
        """Our own networks play in compiled code, which is many times as fast."""
        agent = live_model(snapshot, self._temperature)
        policy = agent.policy
        if type(policy) in (CardPolicy, RankPolicy) and not (agent.transforms or agent.scalings):
            weights = policy.network.weights(self._rules)
            return NetworkAgent(weights, SELF, temperature=self._temperature)
        agent.name = SELF
        return agent

    def _seat(self) -> None:
        mix = self._league.mix_with(list(self.pool))
        is_remote = isinstance(self.training_env.unwrapped, SubprocVecEnv)
        self.training_env.env_method("set_opponents", _Parcel(mix) if is_remote else mix)


class _Parcel:
    """Arrives in another process as the mix itself, though that may hold a notebook's classes."""

    def __init__(self, mix: Mix) -> None:
        self._content = pack(mix)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._content,)


def _has_opponents(env: Any) -> bool:
    try:
        return bool(env.has_attr("set_opponents"))
    except AttributeError:  # SuperSuit's vectors cannot be asked.
        return False


def _number(file: Path) -> str:
    return file.stem.partition("-")[2]


def _place(file: Path) -> int:
    return int(_number(file))
