"""The one-seat environment as a native Stable-Baselines3 `VecEnv`."""

import time
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from redpoint_env.envs.learner_rows import LearnerRows
from redpoint_env.envs.starts import Position
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.seeding import Seed

# A `VecEnv` lets callers reach into the environment of each row. These rows are all one batch, so
# each answers with these members of the vector itself.
_SHARED_ATTRIBUTES = ("render_mode", "rules", "layout", "observation_space", "action_space")
_SHARED_METHODS = ("action_masks", "set_opponents")


class RedPointVecEnv(VecEnv):
    """One learner in each of many deals, as a native Stable-Baselines3 `VecEnv`.

    A row that ends has `terminal_observation`, `points`, `score`, `illegal_actions` and `opponents`
    in its info, and `episode` with the unscaled score, as a `Monitor` would give.

    Args:
        num_envs: How many deals.
        opponents: An agent or its name, a list with one for each other seat, or a dict of
            weights from which one is drawn for each deal.
        seed: Which deals.
        reward_scale: A factor for the rewards. About 1/20 suits PPO.
        on_illegal: "random" plays a legal card in place of an illegal one; "raise" raises.
        **arguments: Those of `BatchEnv`, such as `encoding`, `rules` and `reward`.

    >>> RedPointVecEnv(256, "greedy", reward="dense").reset().shape
    (256, 736)
    """

    def __init__(
        self,
        num_envs: int,
        opponents: OpponentsLike = "greedy",
        *,
        seed: Seed = None,
        reward_scale: float = 1.0,
        on_illegal: str = "random",
        **arguments: Any,
    ) -> None:
        if not 0 < reward_scale < np.inf:
            raise ValueError(f"reward_scale must be above 0, not {reward_scale}")
        self.batch = LearnerRows(num_envs, opponents, on_illegal, seed=seed, **arguments)
        self.rules = self.batch.rules
        self.layout = self.batch.layout
        self.render_mode = None
        super().__init__(num_envs, self.batch.space, spaces.Discrete(self.layout.actions))
        self._reward_scale = np.float32(reward_scale)
        self._actions = np.empty(0, np.int64)  # Those of `step_async`.
        self._episode_lengths = np.zeros(num_envs, np.int64)
        self._started = time.monotonic()

    @property
    def first_env(self) -> LearnerRows:
        # The environment behind the first row. `redpoint_agents` looks here for how a model learns.
        return self.batch

    def reset(self) -> np.ndarray:
        # The first row's seed is enough: from it, the batch gives every row its own deals.
        self.batch.begin(self._seeds[0], self._merged_options())
        self._reset_seeds()
        self._reset_options()
        self._episode_lengths[:] = 0
        return self.batch.latest.observation

    def _merged_options(self) -> dict[str, object]:
        """The options that `set_options` keeps for each row, as one set for the whole batch."""
        merged: dict[str, object] = {}
        for options in self._options:
            merged.update(options)
        starts = [options["start"] for options in self._options if "start" in options]
        if starts:
            # If each row names one position, all rows draw from all of them.
            is_one_position = isinstance(starts[0], Position)
            merged["start"] = starts if is_one_position else starts[0]
        return merged

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rewards, ended = self.batch.advance(self._actions)
        self._episode_lengths += 1

        # Each of these has an entry for each row that ended, as plain Python values.
        rows = ended.rows.tolist()
        lengths = self._episode_lengths[ended.rows].tolist()
        points = ended.info["points"].tolist()
        scores = ended.info["score"].tolist()
        illegal_actions = ended.info["illegal_actions"].tolist()
        opponents = ended.info["opponents"].tolist()
        elapsed = round(time.monotonic() - self._started, 6)
        infos: list[dict[str, object]] = [{} for _ in range(self.num_envs)]
        for index, row in enumerate(rows):
            infos[row] = {
                "points": points[index],
                "score": scores[index],
                "illegal_actions": illegal_actions[index],
                "opponents": opponents[index],
                "episode": {"r": scores[index], "l": lengths[index], "t": elapsed},
                "terminal_observation": ended.observation[index],
                "TimeLimit.truncated": False,
            }
        self._episode_lengths[ended.rows] = 0

        step = self.batch.latest
        return step.observation, rewards * self._reward_scale, step.terminated, infos

    def action_masks(self) -> np.ndarray:
        """For each row, a flag for each action, 1 where it is legal."""
        return self.batch.latest.action_mask.copy()

    def menu(self) -> np.ndarray:
        """For each row, the card in each slot of the learner's menu, and -1 in an empty one."""
        return self.batch.menu()

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on."""
        self.batch.set_opponents(opponents)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name == "action_masks":  # MaskablePPO asks for them this way at every step.
            masks = self.action_masks()
            return masks if indices is None else masks[list(self._get_indices(indices))]
        if method_name not in _SHARED_METHODS or indices is not None:
            raise AttributeError(f"the rows of this VecEnv have no {method_name!r} of their own")
        result = getattr(self, method_name)(*args, **kwargs)  # Once, for all the rows.
        return [result] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name not in _SHARED_ATTRIBUTES + _SHARED_METHODS:
            raise AttributeError(f"the rows of this VecEnv have no attribute {attr_name!r}")
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"the rows of this VecEnv have no {attr_name!r} to set")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """It counts as monitored, so that `evaluate_policy` reports unscaled scores."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Finish the file that `record_games` adds to, if there is one."""
        self.batch.close()
