"""A deal as plain data for the front end: a frame for the opening, and one for each move.

Frames that are made from a `View` hold only what that view does.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from redpoint_env import Card, Game, Move, View
from redpoint_env.core.rules.cards import RED_FIVES
from redpoint_env.core.rules.state import MOVES, TURNS
from redpoint_env.game.cards import DECK, cards_in
from redpoint_env.position.history import written_moves
from redpoint_env.util.text import printable

Data = dict[str, Any]
_LONGEST_LABEL = 18


def deal_data(position: Game | View, names: Sequence[str]) -> Data:
    """All that the table draws of a deal. A hidden card is None."""
    view = position if isinstance(position, View) else position.view(0)
    results = view.settlement if view.is_over else ()
    return {
        "names": [printable(name) for name in names],
        "labels": short_labels([printable(name) for name in names]),
        "rules": asdict(view.rules),
        "usual": asdict(type(view.rules)()),
        "worth": [view.worth(card) for card in DECK],
        "leader": view.leader,
        "turns": TURNS,
        "frames": _frames(position, view),
        "settlement": [each._asdict() | {"base": each.points - each.over_base} for each in results],
    }


def _frames(position: Game | View, view: View) -> list[Data]:
    players, history = view.rules.players, view.history
    hands, peek = _opening_hands(position, view), _opening_peek(position, view)
    table, piles = list(view.opening_table), [list[Card]() for _ in range(players)]
    bonus_move = None if view.double_red_five is None else last_red_five(history)
    frames: list[Data] = []

    def add(done: int, flips: int, move: Data | None, waits: bool = False) -> None:
        """The position after so many finished moves."""
        frames.append(
            {
                "turn": done // 2,
                "player": None if done == MOVES else (view.leader + done // 2) % players,
                "asks": waits or (done % 2 == 0 and done < MOVES),
                "hands": [list(hand) for hand in hands],
                "table": list(table),
                "piles": [list(filter(view.worth, pile)) for pile in piles],
                "points": [sum(map(view.worth, pile)) for pile in piles],
                "stock": TURNS - flips,
                "peek": peek if flips < TURNS else None,
                "five": None if bonus_move is None or done <= bonus_move else view.double_red_five,
                "move": move and move | {"waits": waits},
            }
        )

    add(0, 0, None)
    for number, (move, written) in enumerate(zip(history, written_moves(view), strict=True)):
        hand, flips = hands[move.seat], (number + 1) // 2
        if not move.flipped:
            hand.remove(move.card if move.card in hand else None)
        told = move._asdict() | {"captured": (), "points": 0, "five": False}
        if written.targets or move.card == view.pending:
            add(number, flips, told, waits=True)
        if move.card != view.pending:
            taken = (move.card, *move.captured) if move.captured else ()
            table[:] = [card for card in (*table, move.card) if card not in taken]
            piles[move.seat] += taken
            gained = {"points": sum(map(view.worth, taken)), "five": number == bonus_move}
            add(number + 1, flips, move._asdict() | gained)
    return frames


def _opening_hands(position: Game | View, view: View) -> list[list[Card | None]]:
    hands: list[list[Card | None]] = []
    for seat in range(view.rules.players):
        if isinstance(position, View) and seat != position.seat:
            hands.append([None] * view.rules.hand_size)
        else:
            held = position.hand if isinstance(position, View) else position.hands[seat]
            played = [move.card for move in view.history if move.seat == seat and not move.flipped]
            hands.append([*sorted([*held, *played])])
    return hands


def _opening_peek(position: Game | View, view: View) -> Data | None:
    last = (view.leader - 1) % view.rules.players
    knower = position.view(last) if isinstance(position, Game) else position
    if not view.rules.peek or knower.seat != last:
        return None
    return {"seat": last, "card": view.history[-1].card if knower.peek is None else knower.peek}


def last_red_five(history: Sequence[Move]) -> int | None:
    """The move that took the second red five, if it is in this history."""
    left = set(cards_in(RED_FIVES))
    for number, move in enumerate(history):
        if move.captured and not (left := left - {move.card, *move.captured}):
            return number
    return None


def short_labels(names: Sequence[str]) -> list[str]:
    """Of a long path, the parts that tell it from the others. The page adds the seat's number."""
    long = {name: re.split(r"[/\\]|\.(?=[a-z]+$)", name) for name in names}
    long = {name: parts for name, parts in long.items() if len(name) > _LONGEST_LABEL}
    labels = []
    for name in names:
        parts = long.get(name, [name])
        own = [part for part in parts if not all(part in other for other in long.values())]
        label = "/".join(own) if own and name in long else name
        half = _LONGEST_LABEL // 2
        is_short = len(label) <= _LONGEST_LABEL
        labels.append(label if is_short else f"{label[: half - 1]}…{label[-half:]}")
    return labels
