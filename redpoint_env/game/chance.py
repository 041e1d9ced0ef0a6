"""Deriving the RNG keys of unrelated random streams from one key, as compiled code does."""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.loops import batch
from redpoint_env.core.rules import generator


def branch(rng_key: int | np.integer, index: int) -> np.uint64:
    """The RNG key of the stream with this number under `rng_key`."""
    return np.uint64(generator.branch(np.uint64(rng_key), index))


def branches(rng_key: int | np.integer, first: int, count: int) -> NDArray[np.uint64]:
    """The RNG keys of `count` streams under `rng_key`, numbered from `first`."""
    rng_keys = np.empty(count, np.uint64)
    batch.branch_rows(rng_keys, np.uint64(rng_key), first)
    return rng_keys
