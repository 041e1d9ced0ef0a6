"""Each seat's own rewards and advantages, in a rollout where the caller plays every seat.

A row's next step may be another seat's, the same seat's or a new deal's, so a move's successor is
not the next step but that seat's next move in the same deal.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redpoint_env.util.unpacking import LaterFields

NO_STEP = -1


class _Unpacked(NamedTuple):
    rewards: NDArray[np.float32]
    next_step: NDArray[np.int64]
    terminated: NDArray[np.bool_]
    complete: NDArray[np.bool_]


class SeatTransitions(LaterFields, _Unpacked):  # type: ignore[misc]
    """Arrays of shape (steps, num_envs), each from the side of the seat that moved there.

    It unpacks to its first four.

    Attributes:
        rewards: All that the seat is paid from this move until its next, or the end.
        next_step: The step of its next move in this deal, in the same row; else -1.
        terminated: Whether the deal ended before it moved again.
        complete: False where the rollout stopped first. Leave those out of a loss.
        deal_ended: Whether the move's deal ended within the rollout. Only then is its whole
            return known, as Monte Carlo methods need.
    """

    deal_ended: NDArray[np.bool_]


def seat_transitions(
    players: ArrayLike, rewards: ArrayLike, terminated: ArrayLike
) -> SeatTransitions:
    """Link each move in a rollout of a `BatchEnv` to the same seat's next one.

    By step and row, it gives `rewards`, `next_step`, `terminated`, `complete` and `deal_ended`.

    Args:
        players: By step and row, the `player` of the timestep that the action was chosen in.
        rewards: By step, row and seat, what `step` returned for that action.
        terminated: By step and row, the same.

    >>> moves = seat_transitions([[0], [1], [0]], np.zeros((3, 1, 2)), [[False], [False], [True]])
    >>> moves.next_step.ravel().tolist()
    [2, -1, -1]
    >>> moves.deal_ended.all().item()
    True
    """
    movers = np.asarray(players)
    paid = np.asarray(rewards)
    ends = np.asarray(terminated, bool)
    if paid.ndim != 3 or not movers.shape == ends.shape == paid.shape[:2]:
        raise ValueError(
            "players and terminated must be (steps, num_envs) and rewards (steps, num_envs, "
            f"seats), not {movers.shape}, {ends.shape} and {paid.shape}"
        )
    steps, num_envs, seats = paid.shape
    if movers.dtype.kind not in "iu" or not ((movers >= 0) & (movers < seats)).all():
        raise ValueError(f"players must be whole numbers from 0 to {seats - 1}")

    earned = np.empty((steps, num_envs), np.float32)
    next_step = np.empty((steps, num_envs), np.int64)
    was_last_move = np.empty((steps, num_envs), bool)
    # Going backwards through the steps, these hold what lies ahead of each seat in each row.
    pay_ahead = np.zeros((num_envs, seats))
    move_ahead = np.full((num_envs, seats), NO_STEP)
    only_end_ahead = np.zeros((num_envs, seats), bool)
    rows = np.arange(num_envs)
    for step in reversed(range(steps)):
        pay_ahead[ends[step]] = 0
        move_ahead[ends[step]] = NO_STEP
        only_end_ahead[ends[step]] = True
        pay_ahead += paid[step]

        mover = (rows, movers[step])
        earned[step] = pay_ahead[mover]
        next_step[step] = move_ahead[mover]
        was_last_move[step] = only_end_ahead[mover]
        pay_ahead[mover] = 0
        move_ahead[mover] = step
        only_end_ahead[mover] = False

    complete = was_last_move | (next_step != NO_STEP)
    transitions = SeatTransitions(earned, next_step, was_last_move, complete)
    transitions.deal_ended = np.logical_or.accumulate(ends[::-1], axis=0)[::-1]
    return transitions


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
    advantages = np.zeros_like(estimates)
    rows = np.arange(estimates.shape[1])
    for step in reversed(range(len(estimates))):
        following = transitions.next_step[step]
        ahead = estimates[following, rows] + gae_lambda * advantages[following, rows]
        target = transitions.rewards[step] + np.where(following == NO_STEP, 0, gamma * ahead)
        advantages[step] = np.where(transitions.complete[step], target - estimates[step], 0)
    return advantages, advantages + estimates
