"""The black aces and the payment for the red fives."""

import json

import numpy as np
import pytest

from positions import rigged, walk
from recorded import random_game, save
from redpoint_env import FEATURE_NAMES, BatchEnv, Game, Layout, Rules
from redpoint_env.records import Record, read_records


@pytest.mark.parametrize(
    ("aces", "players", "worth", "base"),
    [
        ("by_players", 3, (30, 0), 80),
        ("both", 2, (30, 40), 140),
        ("both", 3, (30, 40), 280 / 3),
        ("spade", 4, (30, 0), 60),
        ("none", 4, (0, 0), 52.5),
        ("none", 3, (0, 0), 70),
    ],
)
def test_the_base_is_an_even_share_of_what_the_deck_is_worth(aces, players, worth, base):
    rules = Rules(black_aces=aces, players=players)
    game = random_game(0, rules)
    assert tuple(map(game.view().worth, ("AS", "AC"))) == worth
    assert (rules.base, type(rules.base)) == (base, type(base))
    assert sum(game.points) == pytest.approx(players * base)
    assert all(type(each.no_points) is int for each in game.settlement)


@pytest.mark.parametrize("payment", [1, 5, 30])
def test_each_other_player_pays_for_the_double_red_five_and_no_feature_wraps(payment):
    game = rigged(["5H"], "5D QS JS KS", red_five_payment=payment)
    rows = Layout(features=True).part(game.view().observation(features=True), "features")
    assert rows[:, FEATURE_NAMES.index("gain")].max() == game.view().gain("5H") == 10 + 3 * payment
    game.step("5H")
    *_, game = walk(game)
    assert [each.double_red_five for each in game.settlement] == [3 * payment, *[-payment] * 3]


@pytest.mark.parametrize(
    "rule", [{"red_five_payment": n} for n in (0, 31, 2.5, True)] + [{"black_aces": "club"}]
)
def test_a_value_that_no_rule_has_is_refused(rule):
    with pytest.raises((ValueError, TypeError), match=next(iter(rule))):
        Rules(**rule)


@pytest.mark.parametrize("encoding", ["cards", "menu"])
def test_the_richest_rules_stay_within_the_observation_space(encoding):
    rules = Rules(players=2, black_aces="both", red_five_payment=30)
    batch = BatchEnv(500, 0, rules=rules, encoding=encoding, features=True)
    space, seen = batch.layout.space(), [batch.reset().observation]
    seen += [batch.step(batch.random_actions()).observation for _ in range(30)]
    assert ((space.low <= np.array(seen)) & (np.array(seen) <= space.high)).all()


def test_a_record_keeps_every_rule(tmp_path):
    games = [random_game(0, rules) for rules in ("default", "black_aces=none,red_five_payment=5")]
    path = save(tmp_path / "games.jsonl", records := list(map(Record.from_game, games)))
    usual, changed = (json.loads(line)["rules"] for line in path.read_text().splitlines())
    assert changed == usual | {"black_aces": "none", "red_five_payment": 5}
    assert list(read_records(path)) == records
    assert Game(seed=0).view() != Game("red_five_payment=5", seed=0).view()
