"""The `VecEnv` in which `SelfPlayPPO` learns, apart from the kind of game behind it."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from redpoint_env import BatchEnv
from redpoint_training.learning.stable_baselines.turns.inputs import PolicyInput, PolicyInputs

Infos = list[dict[str, object]]

NO_SCORE = (
    "in this environment the model plays every seat, so its rewards say nothing of its strength. "
    "For Red Point, use redpoint_training.evaluate(model) or ArenaCallback. For evaluate_policy or "
    "an EvalCallback, give one seat against opponents, such as gymnasium.make('RedPoint-v1')"
)


class Truncation(NamedTuple):
    """A seat whose game was cut short, as by a time limit, and the last thing that it observed."""

    row: int
    seat: int
    last_input: PolicyInput


class TurnVecEnv(VecEnv):
    """A vector with a turn-based game in each row, which shows the seat that is to move.

    A step is one move in each row. It returns the mover's reward, and the mover's `info` with its
    `seat` added. But a move can pay every seat, and a `VecEnv` has no place for that. So the rest
    of what the last step did is in attributes.

    Args:
        envs: The environment behind each row. One `BatchEnv` stands behind all of them.
        seats: The most seats that any row has.
        game_space: The space of what an agent observes in the game itself, with any mask.
        action_space: That of every seat.

    Attributes:
        movers: The seat that made each row's last move.
        seat_rewards: By row and seat, the rewards of that step. It is always the same array.
        truncations: The seats whose game that step cut short.
        last_step_is_collected: Whether the model took that step for a rollout. It is False after
            anybody else has reset or stepped the environment.
    """

    def __init__(
        self,
        envs: Sequence[AECEnv | BatchEnv],
        seats: int,
        game_space: spaces.Space,
        action_space: spaces.Discrete,
    ) -> None:
        self._envs = envs
        self.seats = seats
        self.game_space = game_space
        self._inputs = PolicyInputs(game_space)
        super().__init__(len(envs), self._inputs.space, action_space)
        frame_rate = getattr(self.first_env, "metadata", {}).get("render_fps")
        if frame_rate:
            self.metadata["render_fps"] = frame_rate

        self.movers = np.zeros(self.num_envs, np.int64)
        self.seat_rewards = np.zeros((self.num_envs, seats), np.float32)
        self.truncations: list[Truncation] = []
        self.last_step_is_collected = False

        self._every_row = np.arange(self.num_envs)
        self._episode_rewards = np.zeros(self.num_envs)
        self._episode_lengths = np.zeros(self.num_envs, np.int64)
        self._started = time.monotonic()

    @property
    def first_env(self) -> AECEnv | BatchEnv:
        """The environment behind the first row. `redpoint_agents` checks its wrappers."""
        return self._envs[0]

    @abstractmethod
    def _start_games(self) -> PolicyInput:
        """Start a game in every row, and return the observations."""

    @abstractmethod
    def _move(self, actions: np.ndarray) -> tuple[PolicyInput, np.ndarray, Infos]:
        """Make a move in every row, and start a new game in each row where that ends one.

        It sets `movers`, `seat_rewards` and `truncations`. It returns the next movers'
        observations, a flag for each row whose game ended, and the infos.
        """

    @abstractmethod
    def action_masks(self) -> np.ndarray:
        """For each row, a flag for each action, 1 where it is legal."""

    def reset(self) -> PolicyInput:
        self.last_step_is_collected = False
        observations = self._start_games()
        self._reset_seeds()
        self._reset_options()
        self._episode_rewards[:] = 0
        self._episode_lengths[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Make the moves. A game that ends reports an `episode`, with its seats' mean reward."""
        self.last_step_is_collected = False
        observations, ended, infos = self._move(self._actions)

        self._episode_rewards += self.seat_rewards.mean(axis=1)
        self._episode_lengths += 1
        elapsed = time.monotonic() - self._started
        for row in np.flatnonzero(ended):
            infos[row]["episode"] = {  # In the form that a `Monitor` gives.
                "r": self._episode_rewards[row],
                "l": self._episode_lengths[row],
                "t": elapsed,
            }
        self._episode_rewards[ended] = 0
        self._episode_lengths[ended] = 0

        # A callback may change the returned array in place. The original shows by how much.
        self._original_rewards = self.seat_rewards[self._every_row, self.movers]
        self._returned_rewards = self._original_rewards.copy()
        return observations, self._returned_rewards, ended, infos

    def collect_seat_rewards(self) -> np.ndarray:
        """A copy of `seat_rewards` to learn from, with any callback's change to the movers'."""
        self.last_step_is_collected = True
        changes = self._returned_rewards - self._original_rewards
        seat_rewards = self.seat_rewards.copy()
        seat_rewards[self._every_row, self.movers] += changes
        return seat_rewards

    def get_images(self) -> list[np.ndarray]:
        """A picture of each game that was made with `render_mode="rgb_array"`."""
        return [
            env.render()
            for env in self._envs
            if isinstance(env, AECEnv) and _render_mode(env) == "rgb_array"
        ]

    # MaskablePPO asks each row for its `action_masks`, which the vector answers for all of them.
    # Anything else that is asked of a row goes to its environment.

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or super().has_attr(attr_name)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name == "action_masks":
            return self.action_masks()[list(self._get_indices(indices))]
        return [getattr(env, method_name)(*args, **kwargs) for env in self._distinct_envs(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[object]:
        envs = [self._envs[row] for row in self._get_indices(indices)]
        if attr_name == "render_mode":  # `VecEnv` demands that all rows have the same.
            return [_render_mode(self.first_env) for _ in envs]
        return [getattr(env, attr_name) for env in envs]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        for env in self._distinct_envs(indices):
            setattr(env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """Whether each row's environment is of this class. Asking about `Monitor` is refused.

        `evaluate_policy` and `VecMonitor` ask that first. They would go on to add up a row's
        rewards, which are those of different seats.
        """
        if wrapper_class is Monitor:
            raise TypeError(NO_SCORE)
        return [isinstance(self._envs[row], wrapper_class) for row in self._get_indices(indices)]

    def close(self) -> None:
        self.env_method("close")

    def _distinct_envs(self, indices: VecEnvIndices) -> list[AECEnv | BatchEnv]:
        """The environments behind some rows, once each."""
        envs = [self._envs[row] for row in self._get_indices(indices)]
        by_identity = {id(env): env for env in envs}
        return list(by_identity.values())


def _render_mode(env: AECEnv | BatchEnv) -> str | None:
    return getattr(env, "render_mode", None)
