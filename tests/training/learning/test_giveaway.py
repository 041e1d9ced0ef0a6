"""`exploit` by reading."""

import json
from unittest import mock

import numpy as np
import pytest

from redpoint_agents import make
from redpoint_env import Game, Games
from redpoint_env.position import parse_position
from redpoint_env.seats.players import as_player
from redpoint_training import cli, exploit
from redpoint_training.learning import exploit as exploiting
from redpoint_training.learning import responder
from redpoint_training.learning.responder import Responder

KEY = np.uint64(0)


@pytest.fixture(autouse=True)
def little_effort(monkeypatch):
    for name, value in {"_WORLDS": 60, "_QUERIES": 200, "_PRICE_QUERIES": 200}.items():
        monkeypatch.setattr(responder, name, value)


def endgame(seed):
    game, bot = Game("players=2", seed), make("greedy")
    while game.turn < 16:
        game.step(bot.act(game.view()))
    return game


def test_greedy_gives_away_several_points_with_two_players():
    result = exploit("greedy", deals=4, rules="players=2", progress=False)
    assert (result.method, result.deals) == ("reading", 4)
    assert 3 < result.gain < 14
    assert 0 < result.ci95 < 20
    for move in result.moves:
        assert make("greedy").act(move.view) == move.usual != move.better
        assert set(move.known) <= set(move.view.unseen)


def test_a_seed_repeats_the_result_on_any_number_of_workers():
    results = [exploit("counter:epsilon=0.1", deals=2, seed=3, workers=n) for n in (1, 2)]
    assert results[0] == results[1]


def test_a_price_is_what_the_card_gains_in_real_play():
    """Over many deals the real hands are draws from the belief, so both have one mean."""
    response = Responder(as_player("greedy"), endgame(0).rules)
    errors, prices = [], []
    for seed in range(120):
        game = endgame(seed)
        menu = game.view().menu
        prices.append(response.price(game, menu[-1], menu[0], KEY).mean)
        real = Games([game, game])
        real.step([menu[-1], menu[0]])
        errors.append(prices[-1] + np.diff(real.play_out("greedy")[:, game.player])[0])
    assert abs(np.mean(errors)) < 3 * np.std(errors) / np.sqrt(len(errors)) < -np.mean(prices)


def test_the_response_chooses_alike_whatever_the_real_deal():
    response = Responder(as_player("greedy"), endgame(0).rules)
    game = next(
        game
        for game in map(endgame, range(20))
        if any(move.view == game.view() for _, move in response.play(game.copy(), game.player, KEY))
    )
    firsts = [
        response.play(world, game.player, KEY)[0]
        for world in Games([game]).sample(0, 3, opponents="greedy")
    ]
    assert {move.view for _, move in firsts} == {game.view()}
    assert len({(lead, move.better, move.known) for lead, move in firsts}) == 1


def test_a_users_bot_is_read_too():
    class Highest:
        def act(self, view):
            return view.legal_actions[-1]

    with mock.patch.multiple(
        responder, _WORLDS=8, _QUERIES=100, _PRICE_QUERIES=100, _PRICE_WORLDS=8
    ):
        result = exploit(Highest, deals=1, rules="players=2")
    assert (result.agent, result.method) == ("Highest", "reading")
    assert result.departures > 0


def test_the_command_shows_the_gain_and_positions_to_analyze(capfd):
    arguments = ["exploit", "greedy", "--method", "reading", "--minutes", "0", "--quiet"]
    assert cli.main([*arguments, "--rules", "players=2", "--json"]) == 0
    result = json.loads(capfd.readouterr().out)
    assert (result["method"], result["deals"]) == ("reading", 2)
    assert result["gain"] > 0 < result["ci95"]
    assert cli.main([*arguments, "--rules", "players=2"]) == 0
    text = capfd.readouterr().out
    assert f"gains {result['gain']:+.2f} ± " in text
    for move in result["moves"]:
        assert move["position"] in text
        assert move["better"] in [c.name for c in parse_position(move["position"]).legal_actions]


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        ("pimc", {}),
        ({"greedy": 1, "counter": 1}, {}),
        ("greedy", {"minutes": 1}),
        ("greedy", {"steps": 10}),
        ("greedy", {"from_nothing": True}),
    ],
)
def test_a_response_is_trained_where_reading_is_impossible_or_training_is_set(agent, options):
    with mock.patch.object(exploiting, "train") as train:
        assert exploit(agent, **options).method == "expert_iteration"
    assert train.call_args.kwargs["eval_deals"] == 10_000


@pytest.mark.parametrize(
    ("agent", "options", "fault"),
    [
        ("expert", {}, "searches.*expert:worlds=0.*expert_iteration"),
        (["greedy", "counter", "random"], {}, "one agent"),
        ("greedy", {"steps": 10}, "does not take steps"),
        ("greedy", {"out": "run"}, "does not take out"),
        ("greedy", {"deals": 0}, "deals"),
        ("greedy", {"minutes": -1}, "minutes"),
    ],
)
def test_what_reading_cannot_do_is_refused(agent, options, fault):
    with pytest.raises(ValueError, match=fault):
        exploit(agent, method="reading", **options)
