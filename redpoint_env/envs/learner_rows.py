"""A batch with one learner in each row: what the Gymnasium and Stable-Baselines3 vectors share."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from redpoint_env.core.loops import batch as kernels
from redpoint_env.envs.base import known_options
from redpoint_env.envs.batch import BatchEnv
from redpoint_env.envs.errors import Exclusive, IllegalActionPolicy
from redpoint_env.envs.timestep import Timestep
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.observation import MENU, observe_many
from redpoint_env.seats.batch_agent import action_array
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import unknown_name
from redpoint_env.util.seeding import Seed

_ARGUMENTS = [name for name in inspect.signature(BatchEnv).parameters if name != "state"]


class Endings(NamedTuple):
    """The learner's side of the deals that ended in a step; every array follows `rows`."""

    rows: np.ndarray
    observation: np.ndarray
    action_mask: np.ndarray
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
        for name in arguments.keys() - _ARGUMENTS:
            raise TypeError(unknown_name("argument of a vector environment", name, _ARGUMENTS))
        self.batch = BatchEnv(num_envs, opponents=opponents, **arguments)
        self.batch._keep_ended()
        self.illegal_actions = np.zeros(num_envs, np.int64)
        self._illegal, self._exclusive = IllegalActionPolicy(on_illegal), Exclusive()
        self._latest: Timestep | None = None

    @property
    def latest(self) -> Timestep:
        self.batch._require_reset()
        assert self._latest is not None
        return self._latest

    def reset(self, seed: Seed, options: Any) -> None:
        """A start among the options stands in for `starts` until the next reset."""
        batch = self.batch
        for name in ("deck", "leader", "reset_mask"):
            if isinstance(options, Mapping) and name in options:
                raise ValueError(f"a vector environment deals every row itself: no {name!r}")
        starts = batch._checked_starts(known_options(options, "start").get("start"))
        with self._exclusive:
            batch._starts = batch._usual_starts if starts is None else starts
            self._latest = batch.reset(seed)
            self.illegal_actions[:] = 0

    def step(self, actions: Any, idle: np.ndarray | None = None) -> tuple[np.ndarray, Endings]:
        """Step every row but the `idle`; return the learner's rewards and the deals that ended."""
        with self._exclusive:
            batch, layout = self.batch, self.batch.layout
            batch._require_reset()
            seats = batch._deals["player"].copy()
            if idle is not None and idle.any():
                actions = action_array(actions, batch.num_envs, "actions", layout.encoding)
                actions[idle] = self.latest.action_mask[idle].argmax(axis=1)  # Any legal one.
            try:
                step = batch._step(actions, None, idle)
            except IllegalActionError as fault:
                actions = action_array(actions, batch.num_envs, "actions", layout.encoding)
                if (
                    not self._illegal.replaces
                    or not 0 <= actions.min() <= actions.max() < layout.actions
                ):
                    raise
                self._illegal.warn_once(fault)
                legal = (batch._legal >> actions & 1).astype(bool)
                step = batch._step(np.where(legal, actions, batch.random_actions()), None, idle)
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
        observations, masks = observe_many(self.batch.layout, deals, seats)
        masks[:, 0] = self.batch.layout.encoding == MENU  # As in the single environment.
        return Endings(rows, observations, masks, seats, points, scores, illegal_actions)
