"""The kinds of reward, by name."""

import numpy as np

from redpoint_env.core.encodings.rewards import KINDS_WITH_LEDGERS, LEDGER
from redpoint_env.util.checks import one_of

# The core knows each by its place in this list.
REWARDS = ("final", "dense", "luck_cancelled", "win", "rank")


def reward_code(name: str) -> int:
    """The number by which the core knows a kind of reward."""
    return REWARDS.index(one_of("reward", name, REWARDS))


def ledgers_for(reward: int, rows: int) -> np.ndarray:
    """A blank ledger for each row, in which the core records what each seat has been paid.

    A reward that is paid only at the end needs none, and gets an empty array.
    """
    return np.zeros(rows if reward in KINDS_WITH_LEDGERS else 0, LEDGER)
