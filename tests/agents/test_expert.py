"""`expert` at each table, and what it believes."""

import pickle
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest

from positions import EACH_RULE
from redpoint_agents import make
from redpoint_env import Game, Games, Rules
from redpoint_env.pictures import to_svg
from redpoint_env.position import parse_position
from redpoint_training import evaluate

EXPERT = make("expert")


def played(agent, seed, turns, rules=None):
    game, bot = Game(rules, seed), make(agent)
    while game.turn < turns:
        game.step(bot.act(game.view()))
    return game


@pytest.mark.parametrize("rules", ["default", "players=2"])
def test_its_beliefs_are_the_shares_of_its_worlds(rules):
    game = played("counter", 1, 17, rules)
    hands = Games([game]).sample(0, 4000, "expert").raw["hands"][:, : game.rules.players]
    shares = (hands[:, :, None] >> np.arange(52) & 1).mean(axis=0)
    assert EXPERT.beliefs(game.view()) == pytest.approx(shares, abs=0.05)


def test_only_the_rules_make_a_belief_certain():
    game = played("greedy", 0, 16)
    view = game.view((game.player + 1) % 4)  # Off turn, as a person at the table may ask.
    chances = np.delete(EXPERT.beliefs(view), view.seat, axis=0)[:, list(view.unseen)]
    assert 0 < chances.min() < 0.02
    assert chances.sum(axis=0).max() < 1
    view = played("greedy", 0, 16, "capture=compulsory").view()
    assert not np.delete(EXPERT.beliefs(view), view.seat, axis=0)[:, list(view.unseen)].all()


def test_its_network_takes_a_temperature():
    bot, view = make("expert:worlds=0,temperature=5"), Game(seed=0).view()
    assert len({bot.act(view) for _ in range(20)}) > 1
    assert pickle.loads(pickle.dumps(bot)).temperature == 5
    with pytest.raises(ValueError, match="give worlds=0"):
        make("expert:temperature=1")


@pytest.mark.parametrize("opponents", ["greedy", "counter", "expert:worlds=0"])
def test_beliefs_are_calibrated_and_better_than_knowing_nothing(opponents):
    rows = []
    for seed in range(8):
        game = played(opponents, seed, 16, "players=2")
        view, other = game.view(), 1 - game.player
        beliefs = EXPERT.beliefs(view)
        assert beliefs.sum(axis=1) == pytest.approx(view.hand_sizes)
        rows += [(beliefs[other, card], card in game.hands[other]) for card in view.unseen]
    chances, held = np.array(rows).T
    for band in (chances < 0.2, chances > 0.6):
        assert held[band].mean() == pytest.approx(chances[band].mean(), abs=0.2)
    assert np.square(chances - held).mean() < 0.75 * held.var()


def test_a_views_picture_carries_values_and_beliefs():
    view, expert = Game(seed=0).view(), make("expert")
    values, beliefs = expert.values(view), expert.beliefs(view)
    picture = ElementTree.fromstring(
        to_svg(view, ["<a>", "b", "c", "d"], values=values, beliefs=beliefs)
    )
    words = [each.text for each in picture.iter() if each.tag.endswith("text")]
    assert f"{max(values.values()):+.1f}" in words
    assert sum(word.isdigit() for word in words) >= 3 * len(view.unseen)
    beliefs[(view.seat + 1) % 4, list(view.unseen[:2])] = 0.002, 0.998
    assert all(word in to_svg(view, beliefs=beliefs) for word in ("&lt;1<", "&gt;99<"))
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
