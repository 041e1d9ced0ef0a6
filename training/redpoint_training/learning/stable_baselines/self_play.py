"""MaskablePPO for every seat of a turn-based game."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, EvalCallback
from stable_baselines3.common.vec_env import (
    VecCheckNan,
    VecEnv,
    VecEnvWrapper,
    VecNormalize,
    VecTransposeImage,
    VecVideoRecorder,
    is_vecenv_wrapped,
)

from redpoint_agents.stored.notes import note_on
from redpoint_env import Layout
from redpoint_training.learning.stable_baselines.inputs import Inputs, mask_in
from redpoint_training.learning.stable_baselines.saving import note_environment
from redpoint_training.learning.stable_baselines.seat_buffer import SeatBuffer, SeatDictBuffer
from redpoint_training.learning.stable_baselines.turns import NO_SCORE, Turns, as_turns

# Any other wrapper of a `VecEnv` would take a row for one seat, and miss the others' rewards.
_FITTING_WRAPPERS = (VecCheckNan, VecTransposeImage, VecVideoRecorder)


class SelfPlayPPO(MaskablePPO):
    """MaskablePPO in which one policy plays every seat, and learns from all of them.

    A move is credited with what its seat is paid until that seat's next move, and `gamma` discounts
    once for each of a seat's own moves. A step is one move of one seat. A saved model is a plain
    MaskablePPO file.

    In a callback's `locals`, `rewards` and `infos` are the movers', and `seat_rewards` has what the
    step paid every seat, by row and seat. Changes to either array are learned from.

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
    game_space: spaces.Space[Any] | None = None  # What an agent observes, with any mask.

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
            self.game_space = env.unwrapped.game_space
            if policy in ("MlpPolicy", "MultiInputPolicy"):  # It depends on what the mask leaves.
                is_dict = isinstance(env.observation_space, spaces.Dict)
                policy = "MultiInputPolicy" if is_dict else "MlpPolicy"
        super().__init__(policy, env, *args, **kwargs)

    @classmethod
    def _wrap_env(cls, env: Any, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        if isinstance(env, VecEnvWrapper) and is_vecenv_wrapped(env, VecNormalize):
            raise TypeError(
                "SelfPlayPPO takes no VecNormalize, which sees one seat's reward in each step. "
                "Give reward_scale for the rewards. Scale observations in a features extractor"
            )
        inner = env
        while type(inner) in _FITTING_WRAPPERS:
            inner = inner.venv
        if isinstance(inner, VecEnvWrapper) and isinstance(inner.unwrapped, Turns):
            raise TypeError(
                f"SelfPlayPPO takes no {type(inner).__name__}, since a row passes from seat to "
                "seat. Wrap the PettingZoo environment instead, as SuperSuit does"
            )
        return super()._wrap_env(env if isinstance(inner, Turns) else as_turns(env), verbose)

    @property
    def _turns(self) -> Turns:
        turns = self.env.unwrapped
        assert isinstance(turns, Turns)
        return turns

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        """Learn on other games from now on. Only its present `get_env()` can go on unreset."""
        super().set_env(env, force_reset or env is not self.env)

    def predict(  # type: ignore[override]
        self,
        observation: Any,
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, tuple[np.ndarray, ...] | None]:
        """As MaskablePPO's, for an observation of the game itself or of `get_env()`.

        Without `action_masks` it uses the mask in the observation. Red Point's always hold one.
        """
        space = self.observation_space if self.game_space is None else self.game_space
        seen = Inputs(space).of(observation)
        if action_masks is None:
            action_masks = mask_in(observation)
        described = Layout.of_space(self.observation_space)
        if action_masks is None and described and not note_on(self).refusal:
            layout = described[0]
            action_masks = layout.encoder.masks_in(layout, np.asarray(seen))
        return super().predict(seen, state, episode_start, deterministic, action_masks)

    def _setup_learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        reset_num_timesteps: bool = True,
        *args: Any,
    ) -> Any:
        """Games go on only after a whole rollout. New ones get a buffer without open moves."""
        if self.env is not None:
            is_between_rollouts = self._last_obs is not None and self.rollout_buffer.full
            if reset_num_timesteps or not (is_between_rollouts and self._turns.is_followed):
                self._last_obs = None
                self.rollout_buffer = self._new_buffer()
            self.game_space = self._turns.game_space
            note_environment(self)
        return super()._setup_learn(total_timesteps, callback, reset_num_timesteps, *args)

    def _init_callback(self, callback: Any, progress_bar: bool = False) -> BaseCallback:
        _check_evaluations(callback)
        return super()._init_callback(callback, progress_bar)

    def collect_rollouts(self, env: VecEnv, callback: BaseCallback, *args: Any, **kw: Any) -> bool:
        callback.update_locals({"seat_rewards": self._turns.paid})
        return super().collect_rollouts(env, callback, *args, **kw)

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
        paid = self._turns.follow() * self.reward_scale
        for row, seat, observation in self._turns.cut_short:
            with torch.no_grad():
                value = self.policy.predict_values(self.policy.obs_to_tensor(observation)[0])
            paid[row, seat] += self.gamma * value.item()
        self.rollout_buffer.pay(self._turns.movers, paid)


def _check_evaluations(callback: object) -> None:
    """Refuse now a callback that would be refused at its first evaluation."""
    if isinstance(callback, EvalCallback) and isinstance(callback.eval_env.unwrapped, Turns):
        raise TypeError(NO_SCORE)
    members = callback.callbacks if isinstance(callback, CallbackList) else callback
    for member in members if isinstance(members, list) else ():
        _check_evaluations(member)
