"""The kinds of reward, by name."""

import numpy as np

from redpoint_env.core.encodings.rewards import IN_INSTALMENTS, LEDGER
from redpoint_env.util.checks import one_of

# The core knows each by its place in this list.
REWARDS = ("final", "dense", "luck_cancelled", "win", "rank")


def reward_code(name: str) -> int:
    return REWARDS.index(one_of("reward", name, REWARDS))


def ledgers_for(reward: int, rows: int) -> np.ndarray:
    """A closed ledger for each row, or none if this kind of reward needs none."""
    return np.zeros(rows * (reward in IN_INSTALMENTS), LEDGER)
