"""Working with `mind.values`, where a policy says what it thinks of each legal card."""

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import lowest
from redpoint_env.core.cards import Card, Cards, without_lowest
from redpoint_env.core.compiled_agents import Mind


@compiled
def best_valued(cards: Cards, mind: Mind) -> Card:
    """The card of the highest value, the lowest of equals."""
    best = lowest(cards)
    while cards:
        if mind.values[lowest(cards)] > mind.values[best]:
            best = lowest(cards)
        cards = without_lowest(cards)
    return best


@compiled
def clear_values(cards: Cards, mind: Mind) -> None:
    while cards:
        mind.values[lowest(cards)] = 0.0
        cards = without_lowest(cards)


@compiled
def divide_values(cards: Cards, mind: Mind, divisor: float) -> None:
    while cards:
        mind.values[lowest(cards)] /= divisor
        cards = without_lowest(cards)
