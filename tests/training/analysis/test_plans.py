"""The judge knows of the no-points bonus, for the seat and for its opponents."""

import numpy as np

from redpoint_agents.expert import usual_opponent_model
from redpoint_env import Card, Games
from redpoint_env.game.chance import branches
from redpoint_env.position import parse_position
from redpoint_env.records import Record
from redpoint_env.seats.reading.belief import Belief
from redpoint_env.seats.reading.rollouts import finish
from redpoint_training import analyze, review
from redpoint_training.analysis.judge import Judge
from redpoint_training.analysis.plans import (
    COUNTER,
    NETWORK,
    bonus_seekers,
    own_player,
    players_after,
    with_plans,
)

KEY = np.uint64(0)
OPENING = "hand 2D 2C 6C 7S 7C 8C / start 2H 3D 10H JS / rules capture=optional"
MOVES = (
    "start AH 3D 4H 7S / moves 3S 2C, 6S 8H, 7C 7D, KC 2S, 2D 10H, 10D 4S, 3C AS, "
    "6H 9DxAS, 4D 3H, 9S 4C, 10S 7H, 6Dx4D QH, 10C JH, JC 5D, QD 8Cx2D, 8D 9H"
)


def test_hint_analysis_and_review_all_pass_up_the_red_fives_for_the_bonus():
    view = parse_position(f"hand 5H QS / {MOVES}")
    game = view.sample(0)
    game.step("5H")
    while not game.is_over:
        game.step(game.view().menu[0])
    moves = review(Record.from_game(game), view.seat, top=9, worlds=100).moves
    (listed,) = (move for move in moves if move.view == view)
    best, worse = analyze(view).cards
    assert Judge().act(view) == best.card == listed.better == Card("QS")
    assert abs(listed.cost - worse.gap) <= listed.ci95 + worse.gap_ci95


def mean_score(view, lineup, seat):
    return Games([view.sample(0)]).sample(0, 3000).play_out(lineup, 0)[:, seat].mean()


def test_a_seat_goes_for_the_bonus_where_that_pays():
    view = parse_position(OPENING)
    best = analyze(view, worlds=600).cards[0]
    without = mean_score(view, [COUNTER], 0)
    assert best.value - best.ci95 > without + 5
    assert mean_score(view, [NETWORK, *[COUNTER] * 3], 0) > without + 5


def test_nobody_goes_for_a_bonus_that_the_rules_lack_or_that_is_out_of_reach():
    for text in (f"{OPENING},no_points_bonus=false", "hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD"):
        view = parse_position(text)
        assert own_player(view, view.hand[0], NETWORK) is NETWORK
        assert bonus_seekers(view) == ()


def test_an_opponent_goes_for_the_bonus_where_that_pays():
    view = parse_position(
        "hand AD 9H JH / start 2S 5D QD QC / moves 7S 2D, 8Sx2D 6D, 5Sx5D 10C, 4Hx6D 5C, KC 7H, "
        "3Hx7H 2H, 8Hx2H 5H, 3Sx7S KS, JC 9D, 10Dx10C AC, 7C JS, 6C QSxQD, 2C 10S, 6H 4Sx6H, "
        "10Hx10S 4D / peek AS / rules capture=optional"
    )
    assert (view.points[0], bonus_seekers(view)) == (0, (0,))
    worlds = Belief(usual_opponent_model(view.rules), view, KEY, 500).worlds(KEY, 2000)
    players, rng_keys = players_after(view, view.hand[0], is_quick=True), branches(KEY, 0, 2000)
    without, seeking = (
        finish(worlds.games.copy(), each.seated, rng_keys, players)[:, 0].mean()
        for each in (worlds, with_plans(view, worlds))
    )
    assert seeking > without + 5


def test_a_card_is_not_blamed_for_a_capture_that_the_network_would_decline():
    view = parse_position(
        "hand AD 9C / start AS 6C 10S 10D / moves 10Hx10D KD, 9SxAS JD, JHxJD 6H, 5S JC, 5Cx5S KC, "
        "4Dx6H 2S, 2C 7C, 6S KS, 8Hx2S KH, 8Dx2C 4Cx6S, 2H 10C, 3Cx7C 3H, QS 4S, 7Sx3H 5D, "
        "5Hx5D 8C, 2D QC, 3S 7D, 8Sx2D JS, QD 9H / peek AC / leader 2 / rules capture=optional"
    )
    assert Judge().act(view) == analyze(view, worlds=2000).best == Card("9C")


def test_a_hint_keeps_a_card_whose_way_to_the_bonus_only_the_network_finds():
    view = parse_position(
        "hand 6D 7D / start 3D 6S 8S 9C / moves 10S 3H, 7Hx3H 9H, 7Cx3D ASx9H, 7S JS, JDxJS 6C, "
        "2Cx8S KS, 10Dx10S 2H, 5S 10C, 8Hx2H AD, 4Cx6S 5D, 4Hx6C 4S, 5C AH, 9SxAH JH, JCxJH 2D, "
        "5Hx5C QS, 6H / peek 3C / leader 3 / rules capture=optional"
    )
    assert Judge().act(view) == analyze(view, worlds=2000).best == Card("6H")
