"""Random numbers for compiled code, which are the same on every platform.

The algorithm is SplitMix64 (Steele, Lea and Flood, "Fast Splittable Pseudorandom Number
Generators", 2014). Its state is one word. Each draw adds a constant to it, and scrambles the sum.

An RNG key is the state at which a stream of numbers starts. `branch` derives further keys from a
key, so each deal and each decision can have a stream that does not depend on what ran before.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import count
from redpoint_env.compiler.records import Key
from redpoint_env.core.rules.cards import Card, Cards, nth

Keys = NDArray[np.uint64]


class Generator(Protocol):
    """Any record with an `rng` field, such as a deal or a policy's workspace."""

    rng: Key


# A record that is only a generator. Without a second field, Numba's stock compiler would take any
# record that starts with `rng` for a subtype of it, and warn of an experimental feature.
GENERATOR = np.dtype([("rng", np.uint64), ("unused", np.int8)], align=True)

# Numba makes a float of a sum of signed and unsigned words, so all of these are unsigned.
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
_HALF_WORD = np.uint64(32)

_FRACTIONS = 1 << 32  # How many different numbers `fraction` can give.


@compiled(inline=True)
def scramble(word: np.uint64) -> np.uint64:
    """Mix a word's bits, one to one, so that words which are close give unrelated results."""
    word ^= word >> np.uint64(30)
    word *= _FIRST_MULTIPLIER
    word ^= word >> np.uint64(27)
    word *= _SECOND_MULTIPLIER
    return word ^ (word >> np.uint64(31))


@compiled
def branch(rng_key: Key | int, index: int) -> Key:
    """The key of the independent stream with this index under a key. It also serves as a hash."""
    origin = scramble(np.uint64(rng_key) + _STEP)
    return scramble(origin + _STEP * np.uint64(index + 1))


@compiled(inline=True)
def below(generator: Generator, bound: int) -> int:
    """Draw a number in range(bound), uniformly to within bound / 2**32."""
    generator.rng += _STEP
    random_bits = scramble(generator.rng) >> _HALF_WORD
    scaled = (random_bits * np.uint64(bound)) >> _HALF_WORD  # This needs no division, as % would.
    return int(np.int64(scaled))


@compiled
def fraction(generator: Generator) -> float:
    """Draw a number in [0, 1) uniformly."""
    return below(generator, _FRACTIONS) / _FRACTIONS


@compiled(inline=True)
def any_of(generator: Generator, cards: Cards) -> Card:
    """Draw a card uniformly from a set that is not empty."""
    return nth(cards, below(generator, count(cards)))


@compiled
def shuffle(generator: Generator, cards: NDArray[np.int8], start: int, stop: int) -> None:
    """Shuffle cards[start:stop] in place, by the Fisher–Yates method."""
    for last in range(stop - 1, start, -1):
        other = start + below(generator, last - start + 1)
        cards[last], cards[other] = cards[other], cards[last]
