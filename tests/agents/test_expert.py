"""`expert` at each table, and what it believes."""

import math
import warnings
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import chisquare

from positions import EACH_RULE, every_world
from redpoint_agents import make
from redpoint_env import BatchEnv, Game, Games, Rules
from redpoint_env.pictures import to_svg
from redpoint_env.position import parse_position
from redpoint_training import evaluate

EXPERT = make("expert")


def played(agent, seed, turns, rules=None):
    game, bot = Game(rules, seed), make(agent)
    while game.turn < turns:
        game.step(bot.act(game.view()))
    return game


@pytest.mark.parametrize("rules", ["default", "players=3"])
def test_samples_and_beliefs_follow_the_product_of_the_odds(rules):
    game = played("counter", 1, 21, rules)
    odds, worlds = EXPERT.odds(Games([game]))[0], every_world(game)
    weights = np.array(
        [math.prod(odds[s, c] for s, hand in enumerate(hands) for c in hand) for hands, _ in worlds]
    )
    chances = weights / weights.sum()
    assert chances.max() > 2 * chances.min()
    drawn = Counter((w.hands, w.stock) for w in Games([game]).sample(0, 6000, "expert"))
    assert chisquare([drawn[world] for world in worlds], 6000 * chances).pvalue > 0.001
    exact = np.zeros_like(odds)
    for (hands, _), chance in zip(worlds, chances, strict=True):
        for seat, hand in enumerate(hands):
            exact[seat, list(hand)] += chance
    assert EXPERT.beliefs(game.view()) == pytest.approx(exact, abs=0.03)


def test_the_odds_depend_on_nothing_that_the_mover_cannot_see():
    games = Games(played("counter", seed, 4 + seed) for seed in range(16))
    assert (EXPERT.odds(games) == EXPERT.odds(games.sample(0))).all()
    assert (EXPERT.odds(games) < 1).any()


def test_a_snapshots_made_up_turns_say_nothing_of_hands_or_styles():
    snapshot = "hand AS 3H 9C JH KS / table 2H 4S 4D 7C 9S KD / pile0 5S 5D / pile2 2D 8C QS QH"
    view = parse_position(snapshot)
    assert (EXPERT.odds(Games([view.sample(0)])) == 1).all()
    assert EXPERT.thinkers(view).all()


@pytest.mark.parametrize(("agent", "thinks"), [("greedy", False), ("counter", True)])
def test_opponents_are_told_from_greedy_by_their_moves(agent, thinks):
    views = [played(agent, seed, 20).view() for seed in range(30)]
    read = [np.delete(EXPERT.thinkers(view), view.seat) for view in views]
    assert np.mean(np.equal(read, thinks)) > 0.85


@pytest.mark.parametrize("opponents", ["greedy", "counter", "expert:worlds=0"])
def test_beliefs_are_calibrated_and_better_than_knowing_nothing(opponents):
    batch, rows = BatchEnv(40, 0, opponents=opponents), []
    batch.reset()
    for _ in range(5):
        batch.step(batch.actions_of("counter"))
        for game in batch.games:
            view, hands = game.view(), game.hands
            beliefs, sizes, unseen = EXPERT.beliefs(view), view.hand_sizes, view.unseen
            assert beliefs.sum(axis=1) == pytest.approx(sizes)
            for seat in set(range(4)) - {view.seat}:
                rows += [
                    (beliefs[seat, c], sizes[seat] / len(unseen), c in hands[seat]) for c in unseen
                ]
    chances, even, held = np.array(rows).T
    middling = (chances > 0.2) & (chances < 0.4)
    assert held[middling].mean() == pytest.approx(chances[middling].mean(), abs=0.05)
    assert np.square(chances - held).mean() < np.square(even - held).mean()


def test_a_views_picture_carries_values_and_beliefs():
    view, expert = Game(seed=0).view(), make("expert")
    values, beliefs = expert.values(view), expert.beliefs(view)
    picture = ElementTree.fromstring(
        to_svg(view, ["<a>", "b", "c", "d"], values=values, beliefs=beliefs)
    )
    words = [each.text for each in picture.iter() if each.tag.endswith("text")]
    assert f"{max(values.values()):+.1f}" in words
    assert sum(word.isdigit() for word in words) >= 3 * len(view.unseen)
    with pytest.raises(ValueError, match="beliefs go with the View"):
        to_svg(Game(seed=0), beliefs=beliefs)


def test_expert_plays_under_any_rules_without_a_notice():
    with warnings.catch_warnings(action="error"):
        for rules in EACH_RULE:
            evaluate("expert:worlds=0", deals=1, rules=rules)


@pytest.mark.filterwarnings("ignore::redpoint_agents.OtherRulesWarning")
@pytest.mark.parametrize("rules", [Rules(players=2), Rules(capture="optional")], ids=str)
def test_expert_beats_the_first_one_at_another_table(rules):
    result = evaluate("expert:worlds=0", "expert_v0:worlds=0", 1500, rules=rules)
    assert result.mean > result.ci95


def test_the_network_earns_the_bonus_where_captures_are_optional():
    result = evaluate("expert:worlds=0", deals=4000, rules="capture=optional")
    assert result.no_points_rate > 0.01
    assert result.mean - result.ci95 > 4.1


def test_expert_passes_up_the_red_fives_for_the_bonus():
    view = parse_position(
        "hand 5H QS / start AH 3D 4H 7S / moves 3S 2C, 6S 8H, 7C 7D, KC 2S, 2D 10H, 10D 4S, 3C AS, "
        "6H 9DxAS, 4D 3H, 9S 4C, 10S 7H, 6Dx4D QH, 10C JH, JC 5D, QD 8Cx2D, 8D 9H"
    )
    assert EXPERT.act(view).name == "QS"
