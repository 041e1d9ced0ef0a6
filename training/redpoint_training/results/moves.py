"""How a report words a move."""

from redpoint_env import Card, View


def move_in_words(view: View, card: Card) -> str:
    """What naming this card does in this position: "play 7♣", "take 3♥" or "lay down 7♣"."""
    if view.pending is None:
        return f"play {card.symbol}"
    if card == view.pending:  # A card that names itself declines to capture.
        return f"lay down {card.symbol}"
    return f"take {card.symbol}"
