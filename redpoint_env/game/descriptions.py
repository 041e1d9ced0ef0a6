"""Positions as plain text."""

from redpoint_env.game.cards import symbols
from redpoint_env.game.facts import Move, PublicFacts, seat_name


def _describe_move(move: Move) -> str:
    took = f" and takes {symbols(move.captured)}" if move.captured else ""
    return f"{seat_name(move.seat)} {'flips' if move.flipped else 'plays'} {move.card.symbol}{took}"


def describe(facts: PublicFacts, hands: list[str]) -> str:
    """A position in lines, with each seat's hand as given."""
    if facts.is_over:
        lines = ["The deal is over"]
    elif facts.pending is None:
        lines = [f"Turn {facts.turn + 1}: {seat_name(facts.player)} to play"]
    else:
        asked = f"to choose a target for {facts.pending.symbol}"
        lines = [f"Turn {facts.turn + 1}: {seat_name(facts.player)} {asked}"]
    if last := facts.history[2 * facts.known_from :][-2:]:
        lines.append("Last:  " + "; ".join(map(_describe_move, last)))
    lines.append(f"Table: {symbols(facts.table) or 'empty'}")
    for seat, points in enumerate(facts.points):
        held = f"score {facts.scores[seat]:+g}" if facts.is_over else hands[seat]
        notes = " (leader)" * (seat == facts.leader)
        notes += " (double red five)" * (seat == facts.double_red_five)
        lines.append(f"{seat_name(seat)} {points:3} points  {held}{notes}")
    return "\n".join([*lines, f"Stock: {facts.stock_size} cards"])
