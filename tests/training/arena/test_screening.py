import warnings

import pytest

from arena_bots import Fickle
from redpoint_env import Games
from redpoint_training import (
    evaluate,
    tournament,
)
from redpoint_training.arena import SharedMemoryWarning, evaluation_game


class Remembering:
    """Plays otherwise once it has seen a deal's opening table from another seat."""

    seats = {}  # noqa: RUF012

    def act(self, view):
        seen = self.seats.setdefault(view.opening_table, set())
        seen.add(view.seat)
        return view.legal_actions[-1 if len(seen) > 1 else 0]


def test_a_bot_that_remembers_other_seatings_is_marked_and_a_fickle_one_is_not():
    with pytest.warns(SharedMemoryWarning, match="class attribute"):
        result = evaluate(Remembering, deals=50, workers=1)
    assert (result.cheating, result.control_variate) == (("Remembering",), False)
    assert "Remembering (cheats)" in str(result)
    with warnings.catch_warnings(action="error"):
        assert evaluate(Fickle, deals=50, workers=1).cheating == ()


class Foreseeing:
    """Looks its deal up, and plays the card that would do best if all were then greedy."""

    def __init__(self, deals):
        games = (evaluation_game(0, deal) for deal in range(deals))
        self.find = {(game.opening_table, game.leader): game for game in games}.get

    def act(self, view):
        if (game := self.find((view.opening_table, view.leader))) is None or view.turn > 7:
            return view.menu[0]
        game = game.copy()
        for action in view.actions:
            game.step(action)
        tries = Games([game] * len(view.menu))
        tries.step([int(card) for card in view.menu])
        return view.menu[tries.play_out()[:, view.seat].argmax()]


def test_impossible_luck_marks_a_bot_and_its_raw_score_is_the_one_ranked():
    with pytest.warns(SharedMemoryWarning, match="beyond all chance"):
        board = tournament([Foreseeing(100)], 100, vs="greedy", workers=1)
    (cell,), (standing,) = board.table.values(), board.ranking
    assert (cell.cheating, cell.mean) == (("Foreseeing",), cell.raw_mean)
    assert (standing.cheats, standing.mean) == (True, pytest.approx(cell.raw_mean))
