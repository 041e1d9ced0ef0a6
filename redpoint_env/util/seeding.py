"""From a user's seed to unrelated random streams: our RNG keys, and other libraries' generators.

An RNG key is a 64-bit number that names one stream of random numbers in compiled code.
"""

import hashlib
import random
import secrets
import sys
from typing import Any

import numpy as np

from redpoint_env.util.checks import whole_number

Seed = int | np.integer | None
Chance = np.random.Generator | Seed  # A seed, or a generator to draw from.

_KEY_BITS = 64
_KEY_BYTES = _KEY_BITS // 8


def stream_key(seed: Seed, purpose: str) -> np.uint64:
    """The RNG key of a seed for one purpose. Without a seed, it comes from the operating system.

    It tells nothing of the same seed's key for another purpose. The environments deal from "deals"
    and the arena from a stream of its own, so an agent is never scored on deals that it trained on.
    """
    if seed is None:
        return np.uint64(secrets.randbits(_KEY_BITS))
    text = f"{purpose}:{whole_number('seed', seed):x}"
    digest = hashlib.blake2b(text.encode(), digest_size=_KEY_BYTES).digest()
    return np.uint64(int.from_bytes(digest))


def draw_key(rng: Chance, purpose: str) -> np.uint64:
    """An RNG key drawn from a generator, or made from a seed by `stream_key`."""
    if isinstance(rng, np.random.Generator):
        return np.uint64(rng.integers(1 << _KEY_BITS, dtype=np.uint64))
    return stream_key(rng, purpose)


def generator_kinds() -> tuple[type, ...]:
    """The classes that `reseed` takes: Python's, NumPy's and, if it has been imported, torch's."""
    kinds = (random.Random, np.random.Generator, np.random.RandomState)
    torch = sys.modules.get("torch")
    if torch is None:
        return kinds
    return (*kinds, torch.Generator)


def reseed(generator: Any, seed: int, index: int) -> None:
    """Set a user's generator, in place, to the stream with this index under a seed."""
    stream_seed = int(np.random.SeedSequence([seed, index]).generate_state(1)[0])
    if isinstance(generator, np.random.Generator):
        # It has no method for this, so it takes the state of a new one of its own kind.
        kind = type(generator.bit_generator)
        generator.bit_generator.state = kind(stream_seed).state
    elif hasattr(generator, "manual_seed"):  # torch's
        generator.manual_seed(stream_seed)
    else:
        generator.seed(stream_seed)
