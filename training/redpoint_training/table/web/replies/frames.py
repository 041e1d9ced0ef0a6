"""A deal as the front end draws it: a list of frames, each a picture of the whole table.

The opening has a frame, and so has each move: a turn is two moves, a play and a flip. A move with
a choice of target has one more frame, in which its card waits. Frames that are made from a `View`
hold only what that view does.
"""

from collections.abc import Sequence
from dataclasses import asdict

from redpoint_env import Card, Game, Rules, View
from redpoint_env.game.cards import DECK
from redpoint_env.game.facts import Settlement, Stage
from redpoint_env.game.rules import TURNS
from redpoint_env.util.text import printable
from redpoint_training.table.commentary import DescribedMove, describe_moves, explain_settlement
from redpoint_training.table.seat_labels import labels_of
from redpoint_training.table.web.replies import JsonObject

_MOVES_A_TURN = 2


def deal_data(position: Game | View, names: Sequence[str]) -> JsonObject:
    """All that the table draws of a deal. A hidden card is None."""
    view = position if isinstance(position, View) else position.view(0)
    data = seats_data(names) | {
        "rules": asdict(view.rules),
        "usual": asdict(Rules()),  # The page lists the rules that differ from these.
        "base": view.rules.base,
        "worth": [view.worth(card) for card in DECK],
        "leader": view.leader,
        "turns": TURNS,
        "frames": _frames(position, view),
        "settlement": [],
        "account": [],
    }
    if view.is_over:
        data["settlement"] = [_settlement_data(result) for result in view.settlement]
        data["account"] = explain_settlement(view)
    return data


def seats_data(names: Sequence[str]) -> JsonObject:
    """Each seat's full name, and its label."""
    return {"names": [printable(name) for name in names], "labels": labels_of(names)}


def _settlement_data(result: Settlement) -> JsonObject:
    return result._asdict() | {"base": result.points - result.over_base}


def _frames(position: Game | View, view: View) -> list[JsonObject]:
    maker = _FrameMaker(position, view)
    frames = [maker.frame(moves_done=0, move=None)]
    for index, move in enumerate(describe_moves(position)):
        if not move.flipped:
            maker.take_from_hand(move)
        if move.has_choice:
            before_choosing = move._replace(captured=(), points=0, five=False, declines=False)
            frames.append(maker.frame(moves_done=index, move=before_choosing, waits=True))
        if move.card != view.pending:
            frames.append(maker.frame(moves_done=index + 1, move=move))
    return frames


class _FrameMaker:
    """Makes a deal's frames in order, and follows the hands as their cards are played."""

    def __init__(self, position: Game | View, view: View) -> None:
        self._view = view
        opening = view.opening()
        at_opening = Stage(opening.table, opening.piles, opening.points, double_red_five=None)
        self._stages = [at_opening, *view.stages()]  # How the cards lie after so many moves.
        self._order_of_arrival = [*opening.table, *(move.card for move in view.history)]

        if isinstance(position, Game):
            dealt = position.opening()
            known_seats = list(range(view.rules.players))
        else:
            dealt = position.sample(0).opening()  # Of the hands that it makes up, only sizes count.
            known_seats = [position.seat]
        self._hands = _known_hands(dealt, known_seats)
        self._peek = _known_peek(dealt, known_seats)

    def take_from_hand(self, play: DescribedMove) -> None:
        hand = self._hands[play.seat]
        hand.remove(play.card if play.card in hand else None)

    def frame(self, moves_done: int, move: DescribedMove | None, waits: bool = False) -> JsonObject:
        """The table after so many whole moves. `move` is the last of them, or one that `waits`."""
        view = self._view
        stage = self._stages[moves_done]
        turn = moves_done // _MOVES_A_TURN
        is_over = turn == TURNS
        is_time_to_play = moves_done % _MOVES_A_TURN == 0 and not is_over
        moves_begun = moves_done + 1 if waits else moves_done
        stock_size = TURNS - moves_begun // _MOVES_A_TURN
        return {
            "turn": turn,
            "player": None if is_over else (view.leader + turn) % view.rules.players,
            "asks": waits or is_time_to_play,  # Whether the player has a choice to make.
            "hands": [list(hand) for hand in self._hands],
            "table": sorted(stage.table, key=self._order_of_arrival.index),
            "piles": [[card for card in pile if view.worth(card)] for pile in stage.piles],
            "points": stage.points,
            "stock": stock_size,
            "peek": self._peek if stock_size > 0 else None,
            "five": stage.double_red_five,
            "move": None if move is None else move._asdict() | {"waits": waits},
        }


def _known_hands(dealt: Game, known_seats: list[int]) -> list[list[Card | None]]:
    """The hands as they were dealt, with None for each card of a seat that is not known."""
    return [
        [card if seat in known_seats else None for card in hand]
        for seat, hand in enumerate(dealt.hands)
    ]


def _known_peek(dealt: Game, known_seats: list[int]) -> JsonObject | None:
    """The bottom card of the stock and the seat that sees it, if that is a known seat."""
    for seat in known_seats:
        card = dealt.view(seat).peek
        if card is not None:
            return {"seat": seat, "card": card}
    return None
