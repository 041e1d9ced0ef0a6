"""From a user's seed to unrelated random streams: our keys, and other libraries' generators."""

import hashlib
import random
import secrets
import sys
from typing import Any

import numpy as np

from redpoint_env.util.checks import whole_number

Seed = int | np.integer | None
Chance = np.random.Generator | Seed


def stream_key(seed: Seed, purpose: str) -> np.uint64:
    """A key that tells nothing of the same seed's key for another purpose. None is fresh chance.

    The environments deal from "deals"; the arena deals from a stream of its own, so an agent is
    never scored on the deals that it trained on.
    """
    if seed is None:
        return np.uint64(secrets.randbits(64))
    text = f"{purpose}:{whole_number('seed', seed):x}"
    return np.uint64(int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()))


def draw_key(rng: Chance, purpose: str) -> np.uint64:
    """A key drawn from a generator, or made from a seed."""
    if isinstance(rng, np.random.Generator):
        return np.uint64(rng.integers(1 << 64, dtype=np.uint64))
    return stream_key(rng, purpose)


def generator_kinds() -> tuple[type, ...]:
    """Python's, NumPy's and, if it has been imported, torch's."""
    kinds = random.Random, np.random.Generator, np.random.RandomState
    torch = sys.modules.get("torch")
    return (*kinds, torch.Generator) if torch else kinds


def reseed(generator: Any, seed: int, index: int) -> None:
    """Give a generator, in place, the stream with this number under a seed."""
    seed = int(np.random.SeedSequence([seed, index]).generate_state(1)[0])
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = type(generator.bit_generator)(seed).state
    else:
        (getattr(generator, "manual_seed", None) or generator.seed)(seed)
