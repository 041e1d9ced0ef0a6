"""A batch with one learner in each row: what the Gymnasium and Stable-Baselines3 vectors share."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redpoint_env.envs.base import learners_space
from redpoint_env.envs.batch import BatchEnv
from redpoint_env.envs.errors import Exclusive, IllegalActionPolicy
from redpoint_env.envs.resets import known_options
from redpoint_env.envs.timestep import Timestep
from redpoint_env.game.arrays import action_array
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import unknown_name
from redpoint_env.util.seeding import Seed

# A vector environment has nowhere to return the state.
_KNOWN_ARGUMENTS = [name for name in inspect.signature(BatchEnv).parameters if name != "state"]
_REFUSED_OPTIONS = ("deck", "leader", "reset_mask")


class Endings(NamedTuple):
    """The learner's side of the deals that ended in a step. Each array has an entry for each."""

    rows: NDArray[np.int64]  # Where in the batch they were.
    observation: np.ndarray
    info: dict[str, np.ndarray]


class LearnerRows(BatchEnv):
    """A `BatchEnv` with opponents, as its learner sees it.

    `begin` and `advance` take the place of `reset` and `step`. They add what a vector environment
    needs: the learner's own reward, the last observation of each deal, and `on_illegal`.

    Attributes:
        space: The observation space of one row.
        illegal_actions: How many illegal actions were replaced in each row's deal in play.
    """

    def __init__(
        self, num_envs: int, opponents: OpponentsLike, on_illegal: str, **arguments: Any
    ) -> None:
        if opponents is None:
            raise ValueError("a one-seat environment needs opponents, such as 'greedy'")
        for name in arguments:
            if name not in _KNOWN_ARGUMENTS:
                kind = "argument of a vector environment"
                raise TypeError(unknown_name(kind, name, _KNOWN_ARGUMENTS))
        super().__init__(num_envs, opponents=opponents, **arguments)
        self._rows.keep_ended()
        self.space = learners_space(self.layout, self.rules, self._skip_forced)
        self.illegal_actions = np.zeros(num_envs, np.int64)
        self._default_starts = self._rows.starts
        self._on_illegal = IllegalActionPolicy(on_illegal)
        # `advance` makes several calls of the batch, and no other thread may come between them.
        self._outer_exclusive = Exclusive()

    @property
    def is_dealt(self) -> bool:
        return self._is_dealt

    @property
    def latest(self) -> Timestep:
        """The timestep of the last `begin` or `advance`."""
        self._check_dealt()
        return self._latest

    def legend(self) -> dict[str, np.ndarray]:
        """What `info` says of the meaning of each row's actions: the menus, if they are slots."""
        return self._layout.encoder.legend(self._live_games())

    def mix_entries(self) -> NDArray[np.int64]:
        """Which entry of the opponents' mix each row's deal in play drew."""
        assert self._seating is not None
        return self._seating.mix_entries()

    def begin(self, seed: Seed, options: object) -> None:
        """Reset. A "start" among the options replaces `starts` until the next reset."""
        for name in _REFUSED_OPTIONS:
            if isinstance(options, Mapping) and name in options:
                raise ValueError(f"a vector environment deals every row itself: no {name!r}")
        given_starts = known_options(options, "start").get("start")
        starts = self._checked_starts(given_starts)
        with self._outer_exclusive:
            self._rows.starts = self._default_starts if starts is None else starts
            self._latest = self.reset(seed)
            self.illegal_actions[:] = 0

    def advance(
        self, actions: ArrayLike, is_idle: NDArray[np.bool_] | None = None
    ) -> tuple[NDArray[np.float32], Endings]:
        """Step all but the idle rows. Return the learner's rewards and the deals that ended."""
        with self._outer_exclusive:
            seats = self._live_games().player
            if is_idle is not None and is_idle.any():
                # An idle row's action is ignored, but the batch checks it, so it gets a legal one.
                actions = self._action_array(actions)
                actions[is_idle] = self._latest.action_mask[is_idle].argmax(axis=1)
            try:
                timestep = self._step(actions, None, is_idle)
            except IllegalActionError as fault:
                actions = self._action_array(actions)
                self._on_illegal.raise_or_warn(fault, actions, self._layout)
                timestep = self._step_replacing_illegal(actions, is_idle)
            self._latest = timestep
            rewards = timestep.rewards[np.arange(self._size), seats]
            ended_rows = np.flatnonzero(timestep.terminated)
            endings = self._endings(ended_rows, seats[ended_rows])
            self.illegal_actions[ended_rows] = 0
            return rewards, endings

    def _action_array(self, actions: ArrayLike) -> NDArray[np.int64]:
        return action_array(actions, self._size, "actions", self._layout.slots)

    def _step_replacing_illegal(
        self, actions: NDArray[np.int64], is_idle: NDArray[np.bool_] | None
    ) -> Timestep:
        """Step with a random legal action in place of each illegal one, and count those."""
        action_bits = 1 << actions
        is_illegal = (self._rows.legal & action_bits) == 0
        legal_actions = np.where(is_illegal, self.random_actions(), actions)
        timestep = self._step(legal_actions, None, is_idle)
        self.illegal_actions[is_illegal] += 1
        return timestep

    def _endings(self, rows: NDArray[np.int64], seats: NDArray[np.int64]) -> Endings:
        """The deals that these rows have just finished, in which the learner had these seats."""
        games = self._rows.ended[rows]
        observations, masks = self._layout.observe(games.raw, seats)
        each_game = np.arange(len(rows))
        assert self._latest.opponents is not None
        info = {
            "action_mask": self._layout.encoder.with_an_action_left(masks),
            "seat": seats,
            "opponents": self._latest.opponents[rows],
            "illegal_actions": self.illegal_actions[rows],
            "points": games.points[each_game, seats],
            "score": games.scores[each_game, seats],
            **self._layout.encoder.legend(games),
        }
        return Endings(rows, observations, info)
