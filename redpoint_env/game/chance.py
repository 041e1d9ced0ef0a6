"""Keys of unrelated random streams under one key, as the core derives them."""

from typing import Any

import numpy as np

from redpoint_env.core.loops import batch
from redpoint_env.core.rules import generator


def branch(key: Any, index: int) -> np.uint64:
    """The key of the stream with this number."""
    return np.uint64(generator.branch(np.uint64(key), index))


def branches(key: Any, first: int, count: int) -> np.ndarray:
    """The keys of so many streams, numbered from `first`."""
    keys = np.empty(count, np.uint64)
    batch.branch_rows(keys, np.uint64(key), first)
    return keys
