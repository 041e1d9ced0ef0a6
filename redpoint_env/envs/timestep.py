"""`Timestep`, which a `BatchEnv` returns from each reset and step."""

from typing import NamedTuple

import numpy as np

from redpoint_env.util.unpacking import LaterFields


class _Unpacked(NamedTuple):
    """The five fields that a timestep unpacks to.

    A sixth would break every program that unpacks one, so any other field is a plain attribute.
    `LaterFields` has `_asdict` and `_replace` include those.
    """

    observation: np.ndarray
    action_mask: np.ndarray
    player: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray


class Timestep(LaterFields, _Unpacked):  # type: ignore[misc]
    """What a `BatchEnv` returns, with a row for each deal. It unpacks to its first five values.

    In a row that ended, `rewards`, `terminated`, `scores` and `opponents` are those of the deal
    that ended. The other fields already show the next deal.

    Attributes:
        observation: What the player to move sees.
        action_mask: That player's legal actions, as int8 flags.
        player: That player's seat.
        rewards: What each seat is paid, as float32.
        terminated: Whether the step ended a deal.
        scores: Each seat's true settlement in a row that ended, under any reward; elsewhere 0.
        opponents: With opponents, which entry of their mix the row drew, counting from 0.
        state: With `state=True`, the whole deal from the mover's seat, hidden cards included.

    >>> from redpoint_env import BatchEnv
    >>> observation, mask, player, rewards, terminated = timestep = BatchEnv(8).reset()
    >>> mask.shape, timestep.scores.shape
    ((8, 52), (8, 4))
    """

    # The plain attributes. A `BatchEnv` always sets `scores`.
    scores: np.ndarray = None  # type: ignore[assignment]
    opponents: np.ndarray | None = None
    state: np.ndarray | None = None
