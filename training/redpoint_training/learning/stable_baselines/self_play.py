"""MaskablePPO for every seat of a turn-based game.

MaskablePPO's own loop and update are used as they are. Two parts are swapped in: a `TurnVecEnv`,
whose rows show whoever is to move, and a `SeatBuffer`, which gives a move its own seat's rewards.
"""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, EvalCallback
from stable_baselines3.common.type_aliases import MaybeCallback
from stable_baselines3.common.vec_env import (
    VecCheckNan,
    VecEnv,
    VecEnvWrapper,
    VecNormalize,
    VecTransposeImage,
    VecVideoRecorder,
    is_vecenv_wrapped,
)

from redpoint_agents.stored.stable_baselines.training_note import read_note
from redpoint_env import BatchEnv, Layout
from redpoint_env.util.checks import shown
from redpoint_training.learning.stable_baselines.saving import note_environment
from redpoint_training.learning.stable_baselines.seat_buffer import SeatBuffer, SeatDictBuffer
from redpoint_training.learning.stable_baselines.turns.aec import AECTurnVecEnv
from redpoint_training.learning.stable_baselines.turns.base import NO_SCORE, TurnVecEnv
from redpoint_training.learning.stable_baselines.turns.batch import BatchTurnVecEnv
from redpoint_training.learning.stable_baselines.turns.inputs import (
    PolicyInput,
    PolicyInputs,
    mask_in,
)

# Any other wrapper of a `VecEnv` would take a row for one seat, and miss the others' rewards.
_ALLOWED_WRAPPERS = (VecCheckNan, VecTransposeImage, VecVideoRecorder)
_FEWEST_MOVES = 2  # That a rollout must finish, since PPO needs the spread of their advantages.


class SelfPlayPPO(MaskablePPO):
    """MaskablePPO in which one policy plays every seat, and learns from all of them.

    A move's reward is all that its seat is paid until that seat's next move, and `gamma` discounts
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

    rollout_buffer: SeatBuffer | SeatDictBuffer  # type: ignore[assignment]
    env: VecEnv
    game_space: spaces.Space | None = None  # What an agent observes, with any mask.

    def __init__(
        self,
        policy: str | type[MaskableActorCriticPolicy],
        env: Any,
        *args: Any,
        reward_scale: float = 1.0,
        **kwargs: Any,
    ) -> None:
        if not 0 < reward_scale < np.inf:
            raise ValueError(f"reward_scale must be above 0, not {reward_scale}")
        if kwargs.get("rollout_buffer_class") or kwargs.get("rollout_buffer_kwargs"):
            raise ValueError("SelfPlayPPO needs its own rollout buffer, which follows each seat")
        self.reward_scale = reward_scale
        if env is not None:  # `load` may give none.
            env = self._wrap_env(env)
            self.game_space = env.unwrapped.game_space
            # Which of these two fits depends on what is left without the mask, so we choose.
            if policy in ("MlpPolicy", "MultiInputPolicy"):
                is_dict = isinstance(env.observation_space, spaces.Dict)
                policy = "MultiInputPolicy" if is_dict else "MlpPolicy"
        super().__init__(policy, env, *args, **kwargs)

    @classmethod
    def _wrap_env(cls, env: object, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        """Make a `TurnVecEnv` of a user's environment. The constructor, `load` and `set_env` do."""
        return super()._wrap_env(_as_vector(env), verbose)

    @property
    def _turn_env(self) -> TurnVecEnv:
        """The environment beneath any wrappers."""
        turn_env = self.env.unwrapped
        assert isinstance(turn_env, TurnVecEnv)
        return turn_env

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        """Learn on other games from now on. Only its present `get_env()` can go on unreset."""
        is_another = env is not self.env
        super().set_env(env, force_reset=force_reset or is_another)

    def predict(  # type: ignore[override]
        self,
        observation: object,
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, tuple[np.ndarray, ...] | None]:
        """As MaskablePPO's, for an observation of the game itself or of `get_env()`.

        Without `action_masks` it uses the mask in the observation. Red Point's always hold one.
        """
        space = self.observation_space if self.game_space is None else self.game_space
        inputs = PolicyInputs(space).of(observation)
        if action_masks is None:
            action_masks = mask_in(observation)
        if action_masks is None:
            action_masks = self._red_point_masks(inputs)
        return super().predict(inputs, state, episode_start, deterministic, action_masks)

    def _red_point_masks(self, inputs: PolicyInput) -> np.ndarray | None:
        """The masks among the values of Red Point's own observations. None for any others."""
        layout_and_rules = Layout.of_space(self.observation_space)
        if layout_and_rules is None:
            return None
        wrappers_may_change_them = read_note(vars(self)).refusal is not None
        if wrappers_may_change_them:
            return None
        layout, _ = layout_and_rules
        return layout.encoder.masks_in(layout, np.asarray(inputs))

    def _setup_learn(
        self,
        total_timesteps: int,
        callback: MaybeCallback = None,
        reset_num_timesteps: bool = True,
        *args: Any,
    ) -> tuple[int, BaseCallback]:
        """Get ready for a call of `learn`, with the games in play if they can go on."""
        if self.env is not None:
            if reset_num_timesteps or not self._games_can_go_on():
                self._last_obs = None  # This has Stable-Baselines3 reset the environment.
                self.rollout_buffer = self._new_buffer()  # It has none of the old games' moves.
            self.game_space = self._turn_env.game_space
            note_environment(self)
        return super()._setup_learn(total_timesteps, callback, reset_num_timesteps, *args)

    def _games_can_go_on(self) -> bool:
        """Whether the last rollout was finished, and nobody else has moved in its games since."""
        is_between_rollouts = self._last_obs is not None and self.rollout_buffer.full
        return is_between_rollouts and self._turn_env.last_step_is_collected

    def _new_buffer(self) -> SeatBuffer | SeatDictBuffer:
        seats = self._turn_env.seats
        # When a rollout stops, each seat's last move in each row may still lack its reward.
        surely_finished_moves = (self.n_steps - seats) * self.n_envs
        if surely_finished_moves < _FEWEST_MOVES:
            raise ValueError(
                f"a rollout of n_steps={self.n_steps} may finish no moves of {seats} seats; "
                f"make n_steps at least {seats + _FEWEST_MOVES}"
            )
        is_dict = isinstance(self.observation_space, spaces.Dict)
        buffer_class = SeatDictBuffer if is_dict else SeatBuffer
        return buffer_class(
            self.n_steps,
            self.observation_space,
            self.action_space,
            self.device,
            gae_lambda=self.gae_lambda,
            gamma=self.gamma,
            n_envs=self.n_envs,
            seats=seats,
        )

    def _init_callback(self, callback: MaybeCallback, progress_bar: bool = False) -> BaseCallback:
        _refuse_evaluation_in_self_play(callback)
        return super()._init_callback(callback, progress_bar)

    def collect_rollouts(self, env: VecEnv, callback: BaseCallback, *args: Any, **kw: Any) -> bool:
        # Once is enough, since every step writes into the same array.
        callback.update_locals({"seat_rewards": self._turn_env.seat_rewards})
        return super().collect_rollouts(env, callback, *args, **kw)

    def _update_info_buffer(
        self, infos: list[dict[str, Any]], dones: np.ndarray | None = None
    ) -> None:
        """Also give the buffer every seat's reward for the step.

        This is the one hook that MaskablePPO calls after a step's callbacks, and before it stores
        the step.
        """
        super()._update_info_buffer(infos, dones)
        turn_env = self._turn_env
        seat_rewards = turn_env.collect_seat_rewards() * self.reward_scale
        # A game that was cut short would have paid more. The critic's estimate makes up for that.
        for row, seat, last_input in turn_env.truncations:
            as_tensor, _ = self.policy.obs_to_tensor(last_input)
            with torch.no_grad():
                value = self.policy.predict_values(as_tensor)
            seat_rewards[row, seat] += self.gamma * value.item()
        self.rollout_buffer.add_seat_rewards(turn_env.movers, seat_rewards)


def _as_vector(env: object) -> VecEnv:
    """A `TurnVecEnv` for whatever a user gave. One from `get_env()` stays inside its wrappers."""
    if isinstance(env, VecEnvWrapper):
        _check_wrappers(env)
    if isinstance(env, VecEnv) and isinstance(env.unwrapped, TurnVecEnv):
        return env
    if isinstance(env, BatchEnv):
        return BatchTurnVecEnv(env)
    if isinstance(env, ParallelEnv):
        raise TypeError("SelfPlayPPO takes a game's AEC form: give it env(), not parallel_env()")
    envs = list(env) if isinstance(env, list | tuple) else [env]
    if not envs or not all(isinstance(each, AECEnv) for each in envs):
        raise TypeError(
            "SelfPlayPPO takes a PettingZoo AEC environment, a list of them or a BatchEnv, not "
            f"{shown(env)}. For one seat in a Gymnasium environment or a VecEnv, use MaskablePPO"
        )
    return AECTurnVecEnv(envs)


def _check_wrappers(env: VecEnvWrapper) -> None:
    """Refuse a wrapper that assumes that all the steps of a row are one seat's."""
    if is_vecenv_wrapped(env, VecNormalize):
        raise TypeError(
            "SelfPlayPPO takes no VecNormalize, which sees one seat's reward in each step. "
            "Give reward_scale for the rewards. Scale observations in a features extractor"
        )
    if not isinstance(env.unwrapped, TurnVecEnv):
        return  # It is refused for what it wraps.
    layer: VecEnv = env
    while isinstance(layer, VecEnvWrapper):
        if type(layer) not in _ALLOWED_WRAPPERS:
            raise TypeError(
                f"SelfPlayPPO takes no {type(layer).__name__}, since a row passes from seat to "
                "seat. Wrap the PettingZoo environment instead, as SuperSuit does"
            )
        layer = layer.venv


def _refuse_evaluation_in_self_play(callback: object) -> None:
    """Refuse any `EvalCallback` on the model's own games now, and not at its first score."""
    if isinstance(callback, EvalCallback) and isinstance(callback.eval_env.unwrapped, TurnVecEnv):
        raise TypeError(NO_SCORE)
    if isinstance(callback, CallbackList):
        _refuse_evaluation_in_self_play(callback.callbacks)
    elif isinstance(callback, list):
        for member in callback:
            _refuse_evaluation_in_self_play(member)
