"""A batch with one learner in each row: what the Gymnasium and Stable-Baselines3 vectors share."""

from typing import Any, NamedTuple

import numpy as np

from redpoint_env.core import batch as kernels
from redpoint_env.core.cards import DECK_SIZE
from redpoint_env.core.state import DEAL
from redpoint_env.envs.batch import BatchEnv, Timestep
from redpoint_env.envs.errors import IllegalActionPolicy
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.observation import observe_many
from redpoint_env.seats.agents import card_array
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.seeding import Seed


class Endings(NamedTuple):
    """The learner's side of the deals that ended in a step; every array follows `rows`."""

    rows: np.ndarray
    observation: np.ndarray
    seat: np.ndarray
    points: np.ndarray
    score: np.ndarray
    illegal_actions: np.ndarray


class LearnerRows:
    """A `BatchEnv` with opponents, as its learner sees it. `latest` is the last `Timestep`."""

    def __init__(
        self, num_envs: int, opponents: OpponentsLike, on_illegal: str, **arguments: Any
    ) -> None:
        if opponents is None:
            raise ValueError("a one-seat environment needs opponents, such as 'greedy'")
        self.batch = BatchEnv(num_envs, opponents=opponents, **arguments)
        self.batch._ended = np.empty(num_envs, DEAL)
        self.illegal_actions = np.zeros(num_envs, np.int64)
        self._illegal = IllegalActionPolicy(on_illegal)
        self._latest: Timestep | None = None

    @property
    def latest(self) -> Timestep:
        self.batch._require_reset()
        assert self._latest is not None
        return self._latest

    def reset(self, seed: Seed) -> None:
        self._latest = self.batch.reset(seed)
        self.illegal_actions[:] = 0

    def step(self, actions: Any) -> tuple[np.ndarray, Endings]:
        """Step every row; return the learner's rewards and the deals that ended."""
        seats = self.batch._deals["player"].copy()
        try:
            step = self.batch.step(actions)
        except IllegalActionError as fault:
            cards = card_array(actions, self.batch.num_envs, "actions")
            if not self._illegal.replaces or cards.min() < 0 or cards.max() >= DECK_SIZE:
                raise
            self._illegal.warn_once(fault)
            legal = (self.batch._legal >> cards & 1).astype(bool)
            step = self.batch.step(np.where(legal, cards, self.batch.random_actions()))
            self.illegal_actions += ~legal
        self._latest = step
        rewards = step.rewards[np.arange(len(seats)), seats]
        return rewards, self._endings(np.flatnonzero(step.terminated), seats)

    def _endings(self, rows: np.ndarray, seats: np.ndarray) -> Endings:
        deals, seats = self.batch._ended.take(rows), seats[rows]
        points, scores = np.empty(len(rows), np.int64), np.empty(len(rows))
        kernels.results(deals, seats, points, scores)
        illegal_actions = self.illegal_actions[rows]
        self.illegal_actions[rows] = 0
        observations, _ = observe_many(self.batch.layout, deals, seats)
        return Endings(rows, observations, seats, points, scores, illegal_actions)
