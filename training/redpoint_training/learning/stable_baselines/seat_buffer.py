"""A rollout buffer that follows each seat on its own, over the end of a rollout too.

In self-play, a row's steps belong to different seats in turn. So a move's successor is not the next
step, but the same seat's next move. A move is *open* until then, or until the game ends, since only
then is its reward known.

When a rollout stops, each seat of each row may have an open move. It is carried over, and learned
from with the next rollout. The buffer has `seats` extra steps at its start for this: step `s` holds
the move that seat `s` carried over, if there is one.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sb3_contrib.common.maskable.buffers import MaskableDictRolloutBuffer, MaskableRolloutBuffer
from stable_baselines3.common.buffers import RolloutBuffer
from torch import Tensor

from redpoint_training.learning.per_seat import seat_advantages, seat_transitions

# What the buffer holds under one name: an array, or for observations perhaps a dict of them.
_Field = np.ndarray | dict[str, np.ndarray]

# The fields that are known as soon as a move is made.
_MOVE_FIELDS = ("observations", "actions", "action_masks", "values", "log_probs")


class _OpenMoves(NamedTuple):
    """The moves that were open when a rollout stopped. Every array has an entry for each."""

    seats: NDArray[np.int64]
    rows: NDArray[np.intp]
    rewards_so_far: NDArray[np.float32]
    fields: dict[str, _Field]


class _BySeat(RolloutBuffer):
    """What the two buffers below add to sb3-contrib's.

    While a rollout is collected, the arrays are by step and row, as usual. Once the advantages are
    computed, they are flat, with an entry for each finished move.
    """

    def __init__(self, n_steps: int, *args: Any, seats: int, **kwargs: Any) -> None:
        self._seats = seats
        self._open_moves: _OpenMoves | None = None
        super().__init__(seats + n_steps, *args, **kwargs)

    def reset(self) -> None:
        """Empty the buffer for a new rollout, but for the moves that are carried over."""
        super().reset()
        by_step_and_row = (self.buffer_size, self.n_envs)
        self._movers = np.zeros(by_step_and_row, np.int64)
        self._seat_rewards = np.zeros((*by_step_and_row, self._seats), np.float32)
        self._holds_move = np.ones(by_step_and_row, bool)

        # The extra steps are one for each seat, and empty so far. The rollout is added after them.
        self._movers[: self._seats] = np.arange(self._seats)[:, None]
        self._holds_move[: self._seats] = False
        self.pos = self._seats
        if self._open_moves is not None:
            self._carry_over(self._open_moves)

    def _carry_over(self, moves: _OpenMoves) -> None:
        """Put each open move into its seat's extra step, with the reward that it has so far."""
        steps = moves.seats
        for name, values in moves.fields.items():
            _put(getattr(self, name), steps, moves.rows, values)
        self._holds_move[steps, moves.rows] = True
        self._seat_rewards[steps, moves.rows, moves.seats] = moves.rewards_so_far

    def add_seat_rewards(self, movers: np.ndarray, seat_rewards: np.ndarray) -> None:
        """For the step that `add` stores next: who moved in each row, and every seat's reward."""
        self._movers[self.pos] = movers
        self._seat_rewards[self.pos] = seat_rewards

    def compute_returns_and_advantage(self, last_values: Tensor, dones: np.ndarray) -> None:
        """Work out each seat's advantages, keep the finished moves, and set the open ones aside.

        `last_values` is not needed, since an open move waits for its real successor.
        """
        ends_game = np.vstack([self.episode_starts[1:], dones])
        transitions = seat_transitions(self._movers, self._seat_rewards, ends_game)
        self.rewards = transitions.rewards
        self.advantages, self.returns = seat_advantages(
            transitions, self.values, self.gamma, self.gae_lambda
        )

        is_open = self._holds_move & ~transitions.complete
        _, open_rows = is_open.nonzero()
        self._open_moves = _OpenMoves(
            seats=self._movers[is_open],
            rows=open_rows,
            rewards_so_far=self.rewards[is_open],
            fields={name: _take(getattr(self, name), is_open) for name in _MOVE_FIELDS},
        )
        is_finished = self._holds_move & transitions.complete
        for name in (*_MOVE_FIELDS, "rewards", "advantages", "returns"):
            setattr(self, name, _take(getattr(self, name), is_finished))

    def get(self, batch_size: int | None = None) -> Iterator[tuple]:  # type: ignore[override]
        """The finished moves, shuffled, in even batches of about `batch_size`.

        Their count varies, so a fixed size could leave a last batch of one move. PPO divides a
        batch's advantages by their standard deviation, and one alone has none.
        """
        moves = len(self.advantages)
        batches = max(round(moves / batch_size), 1) if batch_size else 1
        batches = min(batches, moves // 2)
        shuffled = np.random.permutation(moves)
        return (self._get_samples(indices) for indices in np.array_split(shuffled, batches))


class SeatBuffer(_BySeat, MaskableRolloutBuffer):  # type: ignore[misc]
    """The buffer for observations that are one array."""


class SeatDictBuffer(_BySeat, MaskableDictRolloutBuffer):  # type: ignore[misc]
    """The buffer for observations that are a dict of arrays."""


def _take(field: _Field, is_chosen: NDArray[np.bool_]) -> _Field:
    """A field's entries at the chosen steps and rows, as a flat list."""
    if isinstance(field, dict):
        return {key: array[is_chosen] for key, array in field.items()}
    return field[is_chosen]


def _put(field: _Field, steps: np.ndarray, rows: np.ndarray, values: _Field) -> None:
    """Write what `_take` returned into a field, at these steps and rows."""
    if isinstance(field, dict):
        for key, array in field.items():
            array[steps, rows] = values[key]
    else:
        field[steps, rows] = values
