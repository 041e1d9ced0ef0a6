"""A batch with one learner in each row: what the Gymnasium and Stable-Baselines3 vectors share."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from redpoint_env.envs.base import known_options, learners_space
from redpoint_env.envs.batch import BatchEnv
from redpoint_env.envs.errors import Exclusive, IllegalActionPolicy
from redpoint_env.envs.timestep import Timestep
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.games import action_array
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import unknown_name
from redpoint_env.util.seeding import Seed

_ARGUMENTS = [name for name in inspect.signature(BatchEnv).parameters if name != "state"]


class Endings(NamedTuple):
    """The learner's side of the deals that ended in a step; every array follows `rows`."""

    rows: np.ndarray
    observation: np.ndarray
    info: dict[str, np.ndarray]


class LearnerRows(BatchEnv):
    """A `BatchEnv` with opponents, as its learner sees it. `latest` is the last `Timestep`."""

    def __init__(
        self, num_envs: int, opponents: OpponentsLike, on_illegal: str, **arguments: Any
    ) -> None:
        if opponents is None:
            raise ValueError("a one-seat environment needs opponents, such as 'greedy'")
        for name in arguments.keys() - _ARGUMENTS:
            raise TypeError(unknown_name("argument of a vector environment", name, _ARGUMENTS))
        super().__init__(num_envs, opponents=opponents, **arguments)
        self._keep_ended()
        self.space = learners_space(self.layout, self.rules, self._skip_forced)
        self._usual_starts, self.illegal_actions = self._starts, np.zeros(num_envs, np.int64)
        self._illegal, self._whole_step = IllegalActionPolicy(on_illegal), Exclusive()

    @property
    def is_dealt(self) -> bool:
        return self._is_dealt

    @property
    def latest(self) -> Timestep:
        self._live_games()
        return self._latest

    def legend(self) -> dict[str, np.ndarray]:
        return self._layout.encoder.legend(self._live_games())

    def drawn(self) -> np.ndarray:
        """Which entry of the mix each row's deal in play drew."""
        assert self._opponents is not None
        assert self.driver is not None
        return self._opponents.drawn(self.driver.rng_keys)

    def begin(self, seed: Seed, options: Any) -> None:
        """Reset. A start among the options stands in for `starts` until the next time."""
        for name in ("deck", "leader", "reset_mask"):
            if isinstance(options, Mapping) and name in options:
                raise ValueError(f"a vector environment deals every row itself: no {name!r}")
        starts = self._checked_starts(known_options(options, "start").get("start"))
        with self._whole_step:
            self._starts = self._usual_starts if starts is None else starts
            self._latest = self.reset(seed)
            self.illegal_actions[:] = 0

    def advance(self, actions: Any, idle: np.ndarray | None = None) -> tuple[np.ndarray, Endings]:
        """Step every row but the `idle`; return the learner's rewards and the deals that ended."""
        with self._whole_step:
            seats = self._live_games().player
            if idle is not None and idle.any():
                actions = action_array(actions, self._size, "actions", self._layout.slots)
                actions[idle] = self._latest.action_mask[idle].argmax(axis=1)  # Any legal one.
            try:
                step = self._step(actions, None, idle)
            except IllegalActionError as fault:
                actions = action_array(actions, self._size, "actions", self._layout.slots)
                self._illegal.excuse(fault, actions, self._layout)
                legal = (self._legal >> actions & 1).astype(bool)
                step = self._step(np.where(legal, actions, self.random_actions()), None, idle)
                self.illegal_actions += ~legal
            self._latest = step
            rewards = step.rewards[np.arange(len(seats)), seats]
            return rewards, self._endings(np.flatnonzero(step.terminated), seats)

    def _endings(self, rows: np.ndarray, seats: np.ndarray) -> Endings:
        games, seats = self._ended[rows], seats[rows]
        own = np.arange(len(rows)), seats
        observations, masks = self._layout.observe(games.raw, seats)
        assert self._latest.opponents is not None
        facts = {
            "action_mask": self._layout.encoder.at_rest(masks),
            "seat": seats,
            "opponents": self._latest.opponents[rows],
            "illegal_actions": self.illegal_actions[rows],
            "points": games.points[own],
            "score": games.scores[own],
            **self._layout.encoder.legend(games),
        }
        self.illegal_actions[rows] = 0
        return Endings(rows, observations, facts)
