"""Seating frozen copies of a one-seat learner among its opponents."""

import pickle
from collections import deque
from pathlib import Path

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnv

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.stable_baselines.loading import live_model
from redpoint_env import Agent
from redpoint_env.game.rules import as_rules
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import real_number, shown, whole_number
from redpoint_env.util.files import StrPath, as_path
from redpoint_training.learning.agent_settings import SELF
from redpoint_training.learning.league import League, Mix
from redpoint_training.learning.stable_baselines.frozen_copies import frozen_copy, load_frozen_copy
from redpoint_training.learning.stable_baselines.ownership import check_own_model, run_of
from redpoint_training.learning.stable_baselines.saving import note_environment, save_model
from redpoint_training.parallel.packing import pack
from redpoint_training.sb3 import CardPolicy, RankPolicy

_LARGEST_POOL = 100
_HIGHEST_TEMPERATURE = 1e6
_FILE_PREFIX = "snapshot-"  # A saved copy's name is this and its number.


class LeagueCallback(BaseCallback):
    """Has a Stable-Baselines3 model that learns one seat play against its own earlier copies.

    It makes a frozen copy of the model when learning starts, and then every so often. From then on
    its `opponents` replace those that the environment was made with. `pool` has the copies as
    agents, oldest first.

    Args:
        every: Steps between two copies.
        opponents: An agent, a line-up or a dict of weights, in which "self" stands for a copy that
            is drawn from the pool for each deal.
        pool_size: How many of the latest copies play.
        temperature: At 0 a copy plays its best card. At 1 it samples, as it did in learning.
        folder: Where to save each copy. A run that goes on takes its pool from there.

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
        self._temperature = real_number("temperature", temperature, 0, _HIGHEST_TEMPERATURE)
        self._folder = None if folder is None else as_path(folder)
        self._run: str | None = None  # The name of the run that the pool belongs to.
        self._steps_since_copy = 0
        self.pool: deque[Agent] = deque(maxlen=self._pool_size)

    def _init_callback(self) -> None:
        if not _has_opponents(self.training_env):
            raise TypeError(
                "LeagueCallback needs one seat against opponents: RedPoint-v0, RedPoint-v1 or a "
                "RedPointVecEnv. In SelfPlayPPO the latest policy has every seat"
            )
        live_model(self.model)  # If the model is refused as an agent, its copies would be too.
        self._rules = as_rules(note_environment(self.model))
        self._league = League(self._opponents, self._rules, self._pool_size)
        if not self._league.plays_itself:
            example = {SELF: 3, "greedy": 1}
            given = shown(self._opponents)
            raise ValueError(f"a league's opponents need {SELF!r}, as in {example}, not {given}")
        if self._run != run_of(self.model):
            self._start_pool()
        self._seat_opponents()

    def _start_pool(self) -> None:
        """Fill the pool with the run's latest saved copies, or else with one of the model now."""
        latest_files = self._saved_copies()[-self._pool_size :]
        copies = [load_frozen_copy(self.model, file) for file in latest_files]
        self.pool.clear()
        self.pool.extend(self._as_opponent(each) for each in copies)
        self._steps_since_copy = 0
        if not self.pool:
            self._add_copy()
        self._run = run_of(self.model)

    def _on_step(self) -> bool:
        self._steps_since_copy += self.training_env.num_envs
        if self._steps_since_copy >= self._every:
            self._steps_since_copy = 0
            self._add_copy()
            self._seat_opponents()
        return True

    def _saved_copies(self) -> list[Path]:
        """The files of the copies in the folder, oldest first."""
        if self._folder is None:
            return []
        files = self._folder.glob(f"{_FILE_PREFIX}*.zip")
        numbered = [file for file in files if file.stem.removeprefix(_FILE_PREFIX).isdecimal()]
        return sorted(numbered, key=_number_of)

    def _add_copy(self) -> None:
        """Put a frozen copy of the model in the pool, and in the folder if there is one."""
        self.pool.append(self._as_opponent(frozen_copy(self.model)))
        if self._folder is None:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        number = 0
        if files := self._saved_copies():
            check_own_model(self.model, files[-1])  # Another run may have come to use the folder.
            number = _number_of(files[-1]) + 1
        save_model(self.model, self._folder / f"{_FILE_PREFIX}{number:04}.zip")

    def _as_opponent(self, model_copy: BaseAlgorithm) -> Agent:
        """The agent of a frozen copy. Our own networks play in compiled code, which is faster."""
        agent = live_model(model_copy, self._temperature)
        is_our_network = type(agent.policy) in (CardPolicy, RankPolicy)
        reads_plain_observations = not agent.transforms and not agent.scalings
        if is_our_network and reads_plain_observations:
            weights = agent.policy.network.weights(self._rules)
            return NetworkAgent(weights, SELF, temperature=self._temperature)
        agent.name = SELF
        return agent

    def _seat_opponents(self) -> None:
        """Give every row of the environment the opponents, with the pool in the place of "self"."""
        mix = self._league.mix_with(list(self.pool))
        is_remote = isinstance(self.training_env.unwrapped, SubprocVecEnv)
        self.training_env.env_method("set_opponents", _PackedMix(mix) if is_remote else mix)


class _PackedMix:
    """A mix on its way to another process, where it unpickles as the mix itself.

    `SubprocVecEnv` sends arguments by plain pickle, which cannot send a notebook's classes.
    """

    def __init__(self, mix: Mix) -> None:
        self._content = pack(mix)

    def __reduce__(self) -> tuple[object, ...]:
        return pickle.loads, (self._content,)


def _has_opponents(env: VecEnv) -> bool:
    try:
        return bool(env.has_attr("set_opponents"))
    except AttributeError:  # SuperSuit's vectors cannot be asked.
        return False


def _number_of(saved_copy: Path) -> int:
    return int(saved_copy.stem.removeprefix(_FILE_PREFIX))
