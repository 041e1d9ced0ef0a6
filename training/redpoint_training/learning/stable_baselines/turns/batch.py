"""A `BatchEnv` as the environment of `SelfPlayPPO`."""

import numpy as np
from gymnasium import spaces

from redpoint_env import BatchEnv
from redpoint_training.learning.stable_baselines.turns.base import Infos, TurnVecEnv


class BatchTurnVecEnv(TurnVecEnv):
    """A vector whose rows are those of one `BatchEnv`, which starts the new deals itself."""

    def __init__(self, batch: BatchEnv) -> None:
        self._batch = batch
        super().__init__(
            envs=[batch] * batch.num_envs,
            seats=batch.rules.players,
            game_space=batch.layout.space(batch.rules),
            action_space=spaces.Discrete(batch.layout.actions),
        )

    def _start_games(self) -> np.ndarray:
        # The first row's seed is enough: from it, the batch gives every row its own deals.
        self._timestep = self._batch.reset(self._seeds[0])
        return self._timestep.observation

    def _move(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, Infos]:
        after = self._batch.step(actions)
        self.movers = self._timestep.player  # That timestep is still the one before the moves.
        self.seat_rewards[:] = after.rewards
        self._timestep = after

        seats = self.movers.tolist()
        scores = after.scores[self._every_row, self.movers].tolist()
        infos = [{"seat": seat, "score": score} for seat, score in zip(seats, scores, strict=True)]
        return after.observation, after.terminated, infos

    def action_masks(self) -> np.ndarray:
        return self._timestep.action_mask
