"""MaskablePPO for every seat of a turn-based game."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv, VecTransposeImage

from redpoint_training.learning.stable_baselines.seat_buffer import SeatBuffer, SeatDictBuffer
from redpoint_training.learning.stable_baselines.turns import Turns, as_turns


class SelfPlayPPO(MaskablePPO):
    """MaskablePPO in which one policy plays every seat, and learns from all of them.

    A move is credited with what its seat is paid until that seat's next move, and `gamma` discounts
    once for each of a seat's own moves. A step is one move of one seat. Everything else is
    Stable-Baselines3's, and a saved model is a plain MaskablePPO file.

    Args:
        policy: As for MaskablePPO, such as "MlpPolicy".
        env: A PettingZoo AEC environment with discrete actions, a list of them, or a `BatchEnv`.
            The mask is `action_mask` in the observation or in `info`; the policy sees the rest.
        *args: As for MaskablePPO.
        reward_scale: A factor for the rewards.
        **kwargs: As for MaskablePPO, but for the rollout buffer, which is its own.

    >>> from redpoint_env import redpoint_v1
    >>> SelfPlayPPO("MlpPolicy", redpoint_v1.env(), n_steps=64).learn(64).num_timesteps
    64
    """

    rollout_buffer: SeatBuffer
    env: VecEnv
    saw_altered_observations = False  # Then it is no agent, live or saved: the arena's are raw.

    def __init__(
        self, policy: Any, env: Any, *args: Any, reward_scale: float = 1.0, **kwargs: Any
    ) -> None:
        if not 0 < reward_scale < np.inf:
            raise ValueError(f"reward_scale must be above 0, not {reward_scale}")
        if kwargs.get("rollout_buffer_class") or kwargs.get("rollout_buffer_kwargs"):
            raise ValueError("SelfPlayPPO needs its own rollout buffer, which follows each seat")
        self.reward_scale = reward_scale
        if env is not None:
            env = self._wrap_env(env)
            if policy == "MultiInputPolicy" and not isinstance(env.observation_space, spaces.Dict):
                policy = "MlpPolicy"  # Only one input is left beside the mask.
        super().__init__(policy, env, *args, **kwargs)

    @classmethod
    def _wrap_env(cls, env: Any, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        """No other wrapper of a `VecEnv` is let in, since it would not reach the seats' rewards."""
        is_wrapped = isinstance(env.venv if type(env) is VecTransposeImage else env, Turns)
        return super()._wrap_env(env if is_wrapped else as_turns(env), verbose)

    @property
    def _turns(self) -> Turns:
        turns = self.env.unwrapped
        assert isinstance(turns, Turns)
        return turns

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        """Learn on other games from now on. Only its present `get_env()` can go on unreset."""
        super().set_env(env, force_reset or env is not self.env)

    def _setup_learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        reset_num_timesteps: bool = True,
        *args: Any,
    ) -> Any:
        """Games go on only after a whole rollout. New ones get a buffer without open moves."""
        goes_on = self._last_obs is not None and self.rollout_buffer.full
        if self.env is not None and (reset_num_timesteps or not goes_on):
            self._last_obs, self.rollout_buffer = None, self._new_buffer()
        return super()._setup_learn(total_timesteps, callback, reset_num_timesteps, *args)

    def _new_buffer(self) -> Any:
        seats = self._turns.seats
        if (self.n_steps - seats) * self.n_envs < 2:
            raise ValueError(
                f"a rollout of n_steps={self.n_steps} may finish no moves of {seats} seats; "
                f"make n_steps at least {seats + 2}"
            )
        kind = SeatDictBuffer if isinstance(self.observation_space, spaces.Dict) else SeatBuffer
        shapes = self.n_steps, self.observation_space, self.action_space, self.device
        return kind(
            *shapes, gae_lambda=self.gae_lambda, gamma=self.gamma, n_envs=self.n_envs, seats=seats
        )

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: Any = None) -> None:
        """MaskablePPO calls this after each step, just before it stores the step."""
        super()._update_info_buffer(infos, dones)
        self.saw_altered_observations |= self._turns.is_altered
        paid = self._turns.paid * self.reward_scale
        for row, seat, observation in self._turns.cut_short:
            with torch.no_grad():
                value = self.policy.predict_values(self.policy.obs_to_tensor(observation)[0])
            paid[row, seat] += self.gamma * value.item()
        self.rollout_buffer.pay(self._turns.movers, paid)
