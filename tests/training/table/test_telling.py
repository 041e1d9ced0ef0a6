import pytest

from recorded import EVERY_RULES
from redpoint_env import Game, Rules
from redpoint_training.table.telling import account_of, told_moves


def finished(rules, seed):
    game = Game(rules, seed=seed)
    while not game.is_over:
        legal = game.legal_actions()
        lays_down = game.player == 1 and game.pending in legal
        game.step(game.pending if lays_down else min(legal, key=game.view().gain))
    return game


def test_the_account_of_a_deal_is_enough_to_work_out_every_score():
    keys = set()
    for seed, rules in enumerate([*EVERY_RULES[::5], *[Rules(capture="optional")] * 60]):
        game = finished(rules, seed)
        won, (_, _, (base, *_)), _, *bonuses = account_of(game.view(0))
        scores = [points - float(base) for points in game.points]
        for key, (paid,), (amount,) in bonuses:
            keys.add(key)
            scores = [score - float(amount) for score in scores]
            scores[paid] += rules.players * float(amount)
        assert scores == pytest.approx(game.scores, abs=0.03)
        assert {game.scores[seat] for seat in won.seats} == {max(game.scores)}
    assert keys == {"whyFive", "whyNothing"}


def test_a_move_declines_only_if_its_card_matched_and_took_nothing():
    game = finished("capture=optional", 0)
    laid_down = [card for before, card in game.positions() if card == before.pending]
    assert [move.card for move in told_moves(game.view(0)) if move.declines] == laid_down != []
