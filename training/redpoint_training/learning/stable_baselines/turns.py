"""Turn-based games as a Stable-Baselines3 `VecEnv` whose rows show whoever is to move."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array
from pettingzoo import AECEnv, ParallelEnv
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from redpoint_agents.stored.trial import MASK
from redpoint_env import BatchEnv
from redpoint_env.util.checks import shown
from redpoint_training.learning.stable_baselines.inputs import Inputs, mask_in

Infos = list[dict[str, Any]]

NO_SCORE = (
    "in this environment the model plays every seat, so its rewards say nothing of its strength. "
    "For Red Point, use redpoint_training.evaluate(model) or ArenaCallback. For evaluate_policy or "
    "an EvalCallback, give one seat against opponents, such as gymnasium.make('RedPoint-v1')"
)


class Turns(VecEnv):
    """A step can pay every seat, where a `VecEnv` has one reward, so the rest is in attributes.

    A step returns the mover's reward and the mover's `info`, to which its `seat` is added.

    Attributes:
        game_space: The space of what an agent observes in the game itself.
        movers: The seat that made each row's last move.
        paid: By row and seat, the rewards of that step. It is always the same array.
        cut_short: The row, seat and last observation of each agent that the step truncated.
        is_followed: Whether the model has taken in the last step, and not somebody else.
    """

    def __init__(
        self,
        sources: Sequence[Any],
        seats: int,
        game_space: spaces.Space[Any],
        actions: spaces.Discrete,
    ) -> None:
        self._sources = sources
        self.seats = seats
        self.game_space = game_space
        self._inputs = Inputs(game_space)
        super().__init__(len(sources), self._inputs.space, actions)
        if rate := getattr(self.source, "metadata", {}).get("render_fps"):
            self.metadata["render_fps"] = rate
        self.movers = np.zeros(self.num_envs, np.int64)
        self.paid = np.zeros((self.num_envs, seats), np.float32)
        self.cut_short: list[tuple[int, int, Any]] = []
        self.is_followed = False
        self._totals = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._started = time.monotonic()

    @property
    def source(self) -> Any:
        """The environment behind the first row."""
        return self._sources[0]

    @abstractmethod
    def _begin(self) -> Any:
        """Start a game in every row, and return the observations."""

    @abstractmethod
    def _move(self, actions: np.ndarray) -> tuple[Any, np.ndarray, Infos]:
        """Set the attributes; return the observations, which rows began anew, and the infos."""

    @abstractmethod
    def action_masks(self) -> np.ndarray:
        """For each row, a flag for each action, 1 where it is legal."""

    def reset(self) -> Any:
        self.is_followed = False
        observations = self._begin()
        self._reset_seeds()
        self._reset_options()
        self._totals[:], self._lengths[:] = 0, 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """A game that ends reports the mean of its seats' totals, as a `Monitor` would."""
        self.is_followed = False
        observations, ended, infos = self._move(self._actions)
        self._totals += self.paid.mean(axis=1)
        self._lengths += 1
        elapsed = time.monotonic() - self._started
        for row in np.flatnonzero(ended):
            infos[row]["episode"] = {"r": self._totals[row], "l": self._lengths[row], "t": elapsed}
        self._totals[ended], self._lengths[ended] = 0, 0
        self._movers_pay = self.paid[np.arange(self.num_envs), self.movers]
        self._rewards = self._movers_pay.copy()
        return observations, self._rewards, ended, infos

    def follow(self) -> np.ndarray:
        """`paid`, with what a callback has since done to the rewards that the step returned."""
        self.is_followed = True
        paid = self.paid.copy()
        paid[np.arange(self.num_envs), self.movers] += self._rewards - self._movers_pay
        return paid

    def get_images(self) -> list[np.ndarray]:
        """A picture of each game that was made with `render_mode="rgb_array"`."""
        return [each.render() for each in self._sources if _render_mode(each) == "rgb_array"]

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or super().has_attr(attr_name)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name == "action_masks":
            return self.action_masks()[list(self._get_indices(indices))]
        return [getattr(source, method_name)(*args, **kwargs) for source in self._each(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        sources = [self._sources[row] for row in self._get_indices(indices)]
        if attr_name == "render_mode":
            return [_render_mode(self.source) for _ in sources]
        return [getattr(source, attr_name) for source in sources]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for source in self._each(indices):
            setattr(source, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """Whatever adds up a row's rewards asks for a `Monitor` first, and is stopped here."""
        if wrapper_class is Monitor:
            raise TypeError(NO_SCORE)
        return [isinstance(self._sources[row], wrapper_class) for row in self._get_indices(indices)]

    def close(self) -> None:
        self.env_method("close")

    def _each(self, indices: VecEnvIndices) -> list[Any]:
        """The environments behind some rows, once each."""
        sources = (self._sources[row] for row in self._get_indices(indices))
        return list({id(source): source for source in sources}.values())


class BatchTurns(Turns):
    def __init__(self, batch: BatchEnv) -> None:
        self._batch, layout = batch, batch.layout
        both = layout.space(batch.rules), spaces.Discrete(layout.actions)
        super().__init__([batch] * batch.num_envs, batch.rules.players, *both)

    def _begin(self) -> np.ndarray:
        self._latest = self._batch.reset(self._seeds[0])
        return self._latest.observation

    def _move(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, Infos]:
        step = self._batch.step(actions)
        self.movers = self._latest.player
        self.paid[:] = step.rewards
        self._latest = step
        scores = step.scores[np.arange(self.num_envs), self.movers]
        rows = zip(self.movers.tolist(), scores.tolist(), strict=True)
        return step.observation, step.terminated, [{"seat": seat, "score": s} for seat, s in rows]

    def action_masks(self) -> np.ndarray:
        return self._latest.action_mask


class AECTurns(Turns):
    """Rewards come from `last`, so a seat is paid in the step before its own next turn."""

    def __init__(self, envs: Sequence[AECEnv]) -> None:
        if len(set(map(id, envs))) < len(envs):
            raise ValueError("the list holds one environment twice; make a new one for each place")
        seen, actions = _shared_spaces(envs)
        super().__init__(envs, max(len(env.possible_agents) for env in envs), seen, actions)
        self._seen: list[Any] = [None] * len(envs)
        self._masks = np.ones((len(envs), actions.n), np.int8)
        self._to_move = np.zeros(len(envs), np.int64)

    def _begin(self) -> Any:
        for row in range(self.num_envs):
            self._new_game(row, self._seeds[row], self._options[row] or None)
        return self._observations()

    def _move(self, actions: np.ndarray) -> tuple[Any, np.ndarray, Infos]:
        self.movers = self._to_move.copy()
        self.paid[:] = 0
        self.cut_short = []
        ended = np.zeros(self.num_envs, bool)
        infos = []
        for row, env in enumerate(self._sources):
            mover = env.agent_selection
            env.step(int(actions[row]))
            info = {"seat": int(self.movers[row]), **env.infos.get(mover, {})}
            info.pop("episode", None)  # Stable-Baselines3 takes that for a `Monitor`'s.
            infos.append(info)
            ended[row] = not self._find_mover(row, self.paid[row])
            if ended[row]:
                self._new_game(row)
        return self._observations(), ended, infos

    def action_masks(self) -> np.ndarray:
        return self._masks

    def _new_game(self, row: int, seed: int | None = None, options: Any = None) -> None:
        self._sources[row].reset(seed=seed, options=options)
        if not self._find_mover(row, np.zeros(self.seats)):  # What it pays now, no move earned.
            raise ValueError(f"a game of {self._sources[row]} ended before anybody had moved")

    def _find_mover(self, row: int, paid: np.ndarray) -> bool:
        """Pay each agent that is called, until one has a move to make or none is left."""
        env = self._sources[row]
        while env.agents:
            observation, reward, terminated, truncated, info = env.last()
            seat = env.possible_agents.index(env.agent_selection)
            paid[seat] += reward
            if not (terminated or truncated):
                masks = (mask_in(observation), info.get(MASK), 1)
                self._masks[row] = next(mask for mask in masks if mask is not None)
                self._seen[row] = self._inputs.of(observation)
                self._to_move[row] = seat
                return True
            if not terminated and observation is not None:
                self.cut_short.append((row, seat, deepcopy(self._inputs.of(observation))))
            env.step(None)
        return False

    def _observations(self) -> Any:
        out: Any = create_empty_array(self.observation_space, self.num_envs)
        return concatenate(self.observation_space, self._seen, out)


def _render_mode(env: Any) -> str | None:
    return getattr(env, "render_mode", None)


def _shared_spaces(envs: Sequence[AECEnv]) -> tuple[Any, spaces.Discrete]:
    pairs = [
        (env.observation_space(agent), env.action_space(agent))
        for env in envs
        for agent in env.possible_agents
    ]
    seen, actions = pairs[0]
    if any(pair != pairs[0] for pair in pairs):
        raise ValueError(
            "one policy plays every agent, so all need the same observation and action spaces; "
            "SuperSuit's pad_observations_v0 and pad_action_space_v0 can make them so"
        )
    if not isinstance(actions, spaces.Discrete) or actions.start != 0:
        raise ValueError(f"the actions must be a Discrete space that starts at 0, not {actions}")
    return seen, actions


def as_turns(env: Any) -> Turns:
    if isinstance(env, BatchEnv):
        return BatchTurns(env)
    if isinstance(env, ParallelEnv):
        raise TypeError("SelfPlayPPO takes a game's AEC form: give it env(), not parallel_env()")
    envs = list(env) if isinstance(env, list | tuple) else [env]
    if not envs or not all(isinstance(each, AECEnv) for each in envs):
        raise TypeError(
            "SelfPlayPPO takes a PettingZoo AEC environment, a list of them or a BatchEnv, not "
            f"{shown(env)}. For one seat in a Gymnasium environment or a VecEnv, use MaskablePPO"
        )
    return AECTurns(envs)
