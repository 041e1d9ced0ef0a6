import pytest

from recorded import EVERY_RULES
from redpoint_env import Game, Rules
from redpoint_training.table.commentary import describe_moves, explain_settlement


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
        won, (_, _, (base, *_)), _, *rest = explain_settlement(game.view(0))
        bonuses = [each for each in rest if each.key.startswith("why")]
        scores = [points - float(base) for points in game.points]
        for key, (paid,), (amount,) in bonuses:
            keys.add(key)
            scores = [score - float(amount) for score in scores]
            scores[paid] += rules.players * float(amount)
        assert scores == pytest.approx(game.scores, abs=0.03)
        assert {game.scores[seat] for seat in won.seats} == {max(game.scores)}
    assert keys == {"whyFive", "whyNothing"}


def test_the_last_sentence_adds_a_seats_bonuses_up_to_its_score():
    keys = set()
    for seed in (0, 8, 67, 75):
        game = finished("capture=optional", seed)
        for seat, terms in enumerate(game.settlement):
            key, seats, numbers = explain_settlement(game.view(seat))[-1]
            assert key.startswith("sum") == bool(terms.double_red_five or terms.no_points)
            if key.startswith("sum"):
                keys.add(key)
                score, *parts = map(float, numbers)
                assert (seats, score) == ([seat], pytest.approx(terms.score, abs=0.006))
                assert sum(parts) == pytest.approx(score)
    assert keys == {"sumFive", "sumNothing", "sumFiveNothing"}


def test_a_move_declines_only_if_its_card_matched_and_took_nothing():
    game = finished("capture=optional", 0)
    laid_down = [card for before, card in game.positions() if card == before.pending]
    assert [move.card for move in describe_moves(game.view(0)) if move.declines] == laid_down != []
