"""A deal as plain data for the front end: a frame for the opening, and one for each move.

Frames that are made from a `View` hold only what that view does.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from redpoint_env import Card, Game, Rules, View
from redpoint_env.game.cards import DECK
from redpoint_env.game.facts import Stage
from redpoint_env.game.rules import TURNS
from redpoint_env.util.text import printable
from redpoint_training.table.labels import labels_of
from redpoint_training.table.telling import Told, account_of, told_moves

Data = dict[str, Any]


def deal_data(position: Game | View, names: Sequence[str]) -> Data:
    """All that the table draws of a deal. A hidden card is None."""
    view = position if isinstance(position, View) else position.view(0)
    results = view.settlement if view.is_over else ()
    return seats_data(names) | {
        "rules": asdict(view.rules),
        "usual": asdict(Rules()),
        "base": view.rules.base,
        "worth": [view.worth(card) for card in DECK],
        "leader": view.leader,
        "turns": TURNS,
        "frames": _frames(position, view),
        "settlement": [each._asdict() | {"base": each.points - each.over_base} for each in results],
        "account": account_of(view) if view.is_over else [],
    }


def seats_data(names: Sequence[str]) -> Data:
    return {"names": [printable(name) for name in names], "labels": labels_of(names)}


def _frames(position: Game | View, view: View) -> list[Data]:
    players, start = view.rules.players, view.opening()
    hands, peek = _opening(position)
    arrivals = [*start.table, *(move.card for move in view.history)]
    stages = [Stage(start.table, start.piles, start.points, None), *view.stages()]

    def frame(done: int, shown: int, move: Told | None) -> Data:
        """The position when so many moves are done, and so many have shown their card."""
        stage, turn, waits = stages[done], done // 2, shown > done
        if move and waits:
            move = move._replace(captured=(), points=0, five=False, declines=False)
        return {
            "turn": turn,
            "player": None if turn == TURNS else (view.leader + turn) % players,
            "asks": waits or (done % 2 == 0 and turn < TURNS),
            "hands": [list(hand) for hand in hands],
            "table": sorted(stage.table, key=arrivals.index),
            "piles": [list(filter(view.worth, pile)) for pile in stage.piles],
            "points": stage.points,
            "stock": TURNS - shown // 2,
            "peek": peek if shown // 2 < TURNS else None,
            "five": stage.double_red_five,
            "move": move and move._asdict() | {"waits": waits},
        }

    frames = [frame(0, 0, None)]
    for number, move in enumerate(told_moves(position)):
        if not move.flipped:
            hands[move.seat].remove(move.card if move.card in hands[move.seat] else None)
        if move.has_choice:
            frames.append(frame(number, number + 1, move))
        if move.card != view.pending:
            frames.append(frame(number + 1, number + 1, move))
    return frames


def _opening(position: Game | View) -> tuple[list[list[Card | None]], Data | None]:
    """The hands as they were dealt, and the bottom card with its seer, as far as they are known."""
    start = (position if isinstance(position, Game) else position.sample(0)).opening()
    known = range(start.rules.players) if isinstance(position, Game) else [position.seat]
    hands = [[c if seat in known else None for c in hand] for seat, hand in enumerate(start.hands)]
    peeks = ({"seat": seat, "card": start.view(seat).peek} for seat in known)
    return hands, next((peek for peek in peeks if peek["card"] is not None), None)
