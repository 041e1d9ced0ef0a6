"""Credit for the right player, in a rollout of a `BatchEnv` where the caller plays every seat.

A row's next step may be another seat's, the same seat's or a new deal's, so a move's successor is
not the next step but that seat's next move in the same deal.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

NO_STEP = -1


class SeatTransitions(NamedTuple):
    """Arrays of shape (steps, num_envs), each from the side of the seat that moved there."""

    rewards: np.ndarray  # All that the seat is paid from this move until its next, or the end.
    next_step: np.ndarray  # The step of its next move in this deal, in the same row; else -1.
    terminated: np.ndarray  # Whether the deal ended before it moved again.
    complete: np.ndarray  # False where the rollout stopped first; leave those out of a loss.


def seat_transitions(
    players: ArrayLike, rewards: ArrayLike, terminated: ArrayLike
) -> SeatTransitions:
    """Link each move in a rollout of a `BatchEnv` to the same seat's next one.

    Args:
        players: By step and row, the `player` of the timestep that the action was chosen in.
        rewards: By step, row and seat, what `step` returned for that action.
        terminated: By step and row, the same.

    >>> moves = seat_transitions([[0], [1], [0]], np.zeros((3, 1, 2)), [[False], [False], [True]])
    >>> moves.next_step.ravel().tolist()
    [2, -1, -1]
    """
    movers, paid, ends = np.asarray(players), np.asarray(rewards), np.asarray(terminated, bool)
    if paid.ndim != 3 or not movers.shape == ends.shape == paid.shape[:2]:
        raise ValueError(
            "players and terminated must be (steps, num_envs) and rewards (steps, num_envs, "
            f"seats), not {movers.shape}, {ends.shape} and {paid.shape}"
        )
    steps, size, seats = paid.shape
    if movers.dtype.kind not in "iu" or not ((movers >= 0) & (movers < seats)).all():
        raise ValueError(f"players must be whole numbers from 0 to {seats - 1}")
    earned, following = np.empty((steps, size), np.float32), np.empty((steps, size), np.int64)
    ended = np.empty((steps, size), bool)
    # Going backwards, what lies ahead of each seat in each row.
    owed, next_move = np.zeros((size, seats)), np.full((size, seats), NO_STEP)
    sees_end, rows = np.zeros((size, seats), bool), np.arange(size)
    for step in reversed(range(steps)):
        owed[ends[step]], next_move[ends[step]], sees_end[ends[step]] = 0, NO_STEP, True
        owed += paid[step]
        mover = rows, movers[step]
        earned[step], following[step], ended[step] = owed[mover], next_move[mover], sees_end[mover]
        owed[mover], next_move[mover], sees_end[mover] = 0, step, False
    return SeatTransitions(earned, following, ended, ended | (following != NO_STEP))


def seat_advantages(
    transitions: SeatTransitions, values: ArrayLike, gamma: float = 1.0, gae_lambda: float = 0.95
) -> tuple[np.ndarray, np.ndarray]:
    """Generalised advantages and returns, following each seat on its own.

    A move that is not `complete` has an advantage of 0, and its value ends the sum of the moves
    before it.

    Args:
        transitions: What `seat_transitions` returned.
        values: By step and row, the critic's value for the seat that moved.
        gamma: The discount for each of a seat's own moves.
        gae_lambda: How far each advantage looks ahead, from 0 to 1.

    >>> moves = seat_transitions([[0], [1]], [[[0, 0]], [[5, -5]]], [[False], [True]])
    >>> seat_advantages(moves, np.zeros((2, 1)))[0].ravel().tolist()
    [5.0, -5.0]
    """
    estimates = np.asarray(values, np.float32)
    if estimates.shape != transitions.rewards.shape:
        raise ValueError(f"values must be {transitions.rewards.shape}, not {estimates.shape}")
    if not (0 <= gamma <= 1 and 0 <= gae_lambda <= 1):
        raise ValueError(f"gamma and gae_lambda must be from 0 to 1, not {gamma} and {gae_lambda}")
    advantages, rows = np.zeros_like(estimates), np.arange(estimates.shape[1])
    for step in reversed(range(len(estimates))):
        following = transitions.next_step[step]
        ahead = estimates[following, rows] + gae_lambda * advantages[following, rows]
        target = transitions.rewards[step] + np.where(following == NO_STEP, 0, gamma * ahead)
        advantages[step] = np.where(transitions.complete[step], target - estimates[step], 0)
    return advantages, advantages + estimates
