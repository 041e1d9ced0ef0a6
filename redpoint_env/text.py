"""Positions as plain text, and users' words made safe to print."""

from typing import TYPE_CHECKING

from redpoint_env.cards import symbols
from redpoint_env.public import Move, PublicFacts, seat_name

if TYPE_CHECKING:
    from redpoint_env.game import Game
    from redpoint_env.view import View


def printable(text: object) -> str:
    """Text with control characters spelled out, so that a terminal shows it and does no more."""
    return "".join(
        c if c.isprintable() else c.encode("unicode_escape").decode("ascii") for c in str(text)
    )


def _describe_move(move: Move) -> str:
    took = f" and takes {symbols(move.captured)}" if move.captured else ""
    return f"{seat_name(move.seat)} {'flips' if move.flipped else 'plays'} {move.card.symbol}{took}"


def _describe(facts: PublicFacts, hands: list[str]) -> list[str]:
    if facts.is_over:
        lines = ["The deal is over"]
    elif facts.pending is None:
        lines = [f"Turn {facts.turn + 1}: {seat_name(facts.player)} to play"]
    else:
        asked = f"to choose a target for {facts.pending.symbol}"
        lines = [f"Turn {facts.turn + 1}: {seat_name(facts.player)} {asked}"]
    if last := facts.history[-2:]:
        lines.append("Last:  " + "; ".join(map(_describe_move, last)))
    lines.append(f"Table: {symbols(facts.table) or 'empty'}")
    for seat, points in enumerate(facts.points):
        held = f"score {facts.scores[seat]:+g}" if facts.is_over else hands[seat]
        notes = " (leader)" * (seat == facts.leader)
        notes += " (double red five)" * (seat == facts.double_red_five)
        lines.append(f"{seat_name(seat)} {points:3} points  {held}{notes}")
    return [*lines, f"Stock: {facts.stock_size} cards"]


def describe_game(game: "Game") -> str:
    return "\n".join(_describe(game, [symbols(hand) for hand in game.hands]))


def describe_view(view: "View") -> str:
    hands = [" ".join(["??"] * size) for size in view.hand_sizes]
    hands[view.seat] = symbols(view.hand)
    peek = "" if view.peek is None else f", {view.peek.symbol} at the bottom"
    return "\n".join(_describe(view, hands)) + peek
