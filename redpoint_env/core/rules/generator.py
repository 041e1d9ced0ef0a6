"""SplitMix64, on any record with an `rng` field: the same numbers on every platform."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import count
from redpoint_env.core.rules.cards import Card, Cards, nth

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_HALF_WORD = np.uint64(32)


@compiled(inline=True)
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ word >> np.uint64(30)) * _MULTIPLIERS[0]
    word = (word ^ word >> np.uint64(27)) * _MULTIPLIERS[1]
    return word ^ word >> np.uint64(31)


@compiled
def branch(key: Any, index: int) -> np.uint64:
    """The key of the `index`th independent stream under a key."""
    return scramble(scramble(np.uint64(key) + _STEP) + _STEP * np.uint64(index + 1))


@compiled(inline=True)
def below(holder: Any, bound: int) -> int:
    """A number in range(bound), uniform to within bound / 2**32."""
    holder.rng += _STEP
    return int(np.int64((scramble(holder.rng) >> _HALF_WORD) * np.uint64(bound) >> _HALF_WORD))


@compiled
def fraction(holder: Any) -> float:
    """A number in [0, 1)."""
    return below(holder, 1 << 32) / (1 << 32)


@compiled(inline=True)
def any_of(holder: Any, cards: Cards) -> Card:
    """A uniformly drawn card of a set that is not empty."""
    return nth(cards, below(holder, count(cards)))


@compiled
def shuffle(holder: Any, cards: np.ndarray, start: int, stop: int) -> None:
    """Shuffle cards[start:stop] in place."""
    for last in range(stop - 1, start, -1):
        other = start + below(holder, last - start + 1)
        cards[last], cards[other] = cards[other], cards[last]
