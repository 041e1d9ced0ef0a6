"""Moves, as results word them."""

from redpoint_env import Card, View


def described(view: View, card: Card) -> str:
    """An action in words."""
    if view.pending is None:
        return f"play {card.symbol}"
    return f"lay down {card.symbol}" if card == view.pending else f"take {card.symbol}"
