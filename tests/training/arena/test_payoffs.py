import json
from itertools import product

import numpy as np
import pytest
from scipy import stats

import arena_bots as bots
from redpoint_agents import make
from redpoint_training import Group, payoffs
from redpoint_training.arena import evaluation_game


@pytest.mark.parametrize("players", [2, 4])
def test_a_cell_is_the_score_of_its_place_when_those_agents_sit_in_that_order(players):
    agents, rules = [bots.Last(), make("counter")], f"players={players}"
    result = payoffs(agents, 5, 3, rules=rules, control_variate=False)
    for seating in product(range(2), repeat=players):
        scores = []
        for game in (evaluation_game(3, deal, rules) for deal in range(5)):
            while not game.is_over:
                game.step(agents[seating[game.order_of(game.player)]].act(game.view()))
            scores.append(np.roll(game.scores, -game.leader))
        assert result[:, *seating] == pytest.approx(np.mean(scores, axis=0))
        assert result.ci95[:, *seating] == pytest.approx(stats.t.ppf(0.975, 4) * stats.sem(scores))


def test_the_places_sum_to_zero_and_the_standings_are_means_of_the_cells():
    result = payoffs({"a": "random", "b": Group(["counter", "greedy"])}, 20, rules="players=3")
    assert np.asarray(result).sum(axis=0) == pytest.approx(0, abs=1e-9)
    own_cells = [result[place].take(1, axis=place) for place in range(3)]
    assert (result.agents, result.standings[1].mean) == (
        ("a", "b"),
        pytest.approx(np.mean(own_cells)),
    )
    assert "20 deals for each of 8 seatings" in str(result)
    assert json.loads(json.dumps(result.to_dict()))["mean"] == result.mean.tolist()
    row = result.to_frame().set_index(["1st", "2nd", "3rd", "place"]).loc["b", "a", "a", "2nd"]
    assert row["mean"] == result[1, 1, 0, 0]


def test_the_control_variate_leaves_each_cell_unchanged():
    adjusted, plain = (
        payoffs(["counter", "random"], 3000, rules="players=2", control_variate=on).mean
        for on in (True, False)
    )
    assert 0 < abs(adjusted - plain).max() < 1


def test_alpha_rank_takes_it_as_it_is_and_finds_the_strongest_seating():
    alpharank = pytest.importorskip("open_spiel.python.egt.alpharank")
    masses = alpharank.compute(payoffs(["random", "counter"], 100), alpha=0.1)[2]
    assert masses.reshape(2, 2, 2, 2)[1, 1, 1, 1] > 0.99


@pytest.mark.parametrize(
    ("agents", "deals", "message"),
    [
        ([], 1, "agents is empty"),
        ("greedy", 1, "must be a list"),
        (["greedy"] * 50, 1, "6,250,000 tables, and the limit is 20,000"),
        (["greedy", "random"], 10**10, "160,000,000,000 games"),
    ],
)
def test_a_bad_or_endless_request_is_refused(agents, deals, message):
    with pytest.raises((ValueError, TypeError), match=message):
        payoffs(agents, deals)
