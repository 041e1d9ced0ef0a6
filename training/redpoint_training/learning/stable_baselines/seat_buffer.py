"""A rollout buffer that follows each seat on its own, over the end of a rollout too.

A move is *open* until its seat moves again or the game ends, since only then is its reward known.
When a rollout stops, each seat of each row may have one. It is learned from with the next rollout,
whose first `seats` steps are kept for this: step `s` holds the open move of seat `s`, if any.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sb3_contrib.common.maskable.buffers import MaskableDictRolloutBuffer, MaskableRolloutBuffer
from stable_baselines3.common.buffers import RolloutBuffer

from redpoint_training.learning.per_seat import seat_advantages, seat_transitions

_OF_A_MOVE = ("observations", "actions", "action_masks", "values", "log_probs", "rewards")


class _BySeat(RolloutBuffer):
    """Once the advantages are computed, its arrays are flat: an entry for each finished move."""

    def __init__(self, n_steps: int, *args: Any, seats: int, **kwargs: Any) -> None:
        self._seats = seats
        self._open: tuple[Any, dict[str, Any]] | None = None  # Their places, and their arrays.
        super().__init__(seats + n_steps, *args, **kwargs)

    def reset(self) -> None:
        super().reset()
        self.pos, shape = self._seats, (self.buffer_size, self.n_envs)
        self._movers, self._is_move = np.zeros(shape, np.int64), np.ones(shape, bool)
        self._paid = np.zeros((*shape, self._seats), np.float32)
        self._movers[: self.pos] = np.arange(self._seats)[:, None]
        self._is_move[: self.pos] = False
        if self._open is not None:
            (seats, rows), moves = self._open
            for name, values in moves.items():
                _put(getattr(self, name), (seats, rows), values)
            self._is_move[seats, rows], self._paid[seats, rows, seats] = True, moves["rewards"]

    def pay(self, movers: np.ndarray, paid: np.ndarray) -> None:
        """Note who made the step that is added next, and what it paid each seat."""
        self._movers[self.pos], self._paid[self.pos] = movers, paid

    def compute_returns_and_advantage(self, last_values: Any, dones: np.ndarray) -> None:
        ends = np.vstack([self.episode_starts[1:], dones])
        moves = seat_transitions(self._movers, self._paid, ends)
        self.rewards = moves.rewards
        self.advantages, self.returns = seat_advantages(
            moves, self.values, self.gamma, self.gae_lambda
        )
        is_open, is_finished = self._is_move & ~moves.complete, self._is_move & moves.complete
        places = self._movers[is_open], is_open.nonzero()[1]
        self._open = places, {name: _take(getattr(self, name), is_open) for name in _OF_A_MOVE}
        for name in (*_OF_A_MOVE, "advantages", "returns"):
            setattr(self, name, _take(getattr(self, name), is_finished))

    def get(self, batch_size: int | None = None) -> Iterator[Any]:  # type: ignore[override]
        """The count of moves varies, so batches are evened out: a batch of one has no spread."""
        moves = len(self.advantages)
        batches = np.clip(round(moves / (batch_size or moves)), 1, moves // 2)
        return map(self._get_samples, np.array_split(np.random.permutation(moves), batches))


class SeatBuffer(_BySeat, MaskableRolloutBuffer):  # type: ignore[misc]
    pass


class SeatDictBuffer(_BySeat, MaskableDictRolloutBuffer):  # type: ignore[misc]
    pass


def _take(arrays: Any, chosen: np.ndarray) -> Any:
    if isinstance(arrays, dict):
        return {key: array[chosen] for key, array in arrays.items()}
    return arrays[chosen]


def _put(arrays: Any, places: Any, values: Any) -> None:
    if isinstance(arrays, dict):
        for key, array in arrays.items():
            array[places] = values[key]
    else:
        arrays[places] = values
