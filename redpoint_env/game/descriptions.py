"""Positions as plain text, which is what printing a `Game` or a `View` gives."""

from redpoint_env.game.cards import symbols
from redpoint_env.game.facts import Move, PublicFacts, seat_name


def describe(facts: PublicFacts, hands: list[str]) -> str:
    """A position in lines. `hands` has the text to show for each seat's hand."""
    lines = [_heading(facts)]
    real_moves = facts.history[2 * facts.known_from :]  # A turn is two moves.
    if real_moves:
        lines.append("Last:  " + "; ".join(map(_describe_move, real_moves[-2:])))
    lines.append(f"Table: {symbols(facts.table) or 'empty'}")
    lines += [_describe_seat(facts, seat, hand) for seat, hand in enumerate(hands)]
    lines.append(f"Stock: {facts.stock_size} cards")
    return "\n".join(lines)


def _heading(facts: PublicFacts) -> str:
    if facts.is_over:
        return "The deal is over"
    task = "to play" if facts.pending is None else f"to choose a target for {facts.pending.symbol}"
    return f"Turn {facts.turn + 1}: {seat_name(facts.player)} {task}"


def _describe_move(move: Move) -> str:
    verb = "flips" if move.flipped else "plays"
    text = f"{seat_name(move.seat)} {verb} {move.card.symbol}"
    if move.captured:
        text += f" and takes {symbols(move.captured)}"
    return text


def _describe_seat(facts: PublicFacts, seat: int, hand: str) -> str:
    text = f"{seat_name(seat)} {facts.points[seat]:3} points  "
    text += f"score {facts.scores[seat]:+g}" if facts.is_over else hand
    if seat == facts.leader:
        text += " (leader)"
    if seat == facts.double_red_five:
        text += " (double red five)"
    return text
