"""Self-play from nothing: what it learns from, and what it leaves out."""

import numpy as np
import pytest
import torch

from redpoint_agents import make
from redpoint_agents.kernels import history, ranks
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_env import Card, Game, Games
from redpoint_env.seats.playing import play_out
from redpoint_training import RankNetwork, TrainConfig, evaluate, train
from redpoint_training.learning.methods import self_play
from redpoint_training.learning.methods.kernels.exploring import play_explored_turns
from redpoint_training.learning.methods.kernels.replay import replay

SMALL = {"method": "self_play", "validation_deals": 10, "progress": False, "workers": 1}


def rank_outcome(game, card, ended):
    """The mover's points less the mean, from the cards of two ranks that are not yet taken."""
    view = game.view()
    taken = {each for pile in game.piles for each in pile}
    at_stake = {
        each for each in map(Card, range(52)) if each.rank == card.rank or each.matches(card)
    }
    won = [sum(map(view.worth, (at_stake - taken) & set(pile))) for pile in ended.piles]
    return won[game.player] - np.mean(won)


@pytest.mark.parametrize("rules", ["default", "players=2,capture=optional"])
@pytest.mark.parametrize("every_seat", [True, False])
def test_a_replay_lists_the_learners_decisions_as_they_were_made(rules, every_seat):
    games = play_out(Games.dealt(6, 0, rules), "random", 0, 0)
    played = replay(games.raw, np.full(6, 1), every_seat)
    decisions, finals, outcomes = [], [], []
    for ended in games:
        game, turn = ended.opening(), None
        for card in ended.actions:
            if every_seat or game.player == 1:
                is_first, turn, legal = game.turn != turn, game.turn, game.legal_actions()
                finals += [ended.scores[game.player]] * is_first
                decisions.append((len(legal), legal.index(card), len(finals) - 1, is_first))
                outcomes += [rank_outcome(game, each, ended) for each in legal]
            game.step(card)
    assert played.decisions.tolist() == decisions
    assert played.turns["final_score"].ravel().tolist() == finals
    assert played.rank_outcomes.tolist() == pytest.approx(outcomes)
    assert len(played.rows) == len(outcomes)


def history_rows(position):
    rows = np.full((12, history.WIDTH), -1, np.int8)
    return rows[: history.write_history_rows(position.raw[0], rows.ravel())]


@pytest.mark.parametrize("rules", ["default", "players=2", "players=3,capture=optional"])
def test_the_history_says_what_each_opponent_left_on_the_table_and_nothing_hidden(rules):
    ended = play_out(Games.dealt(1, 3, rules), "random", 0, 0)[0]
    game, players = ended.opening(), ended.rules.players
    left = [(set(), set()) for _ in range(players)]  # For nothing, and for less.
    for action in ended.actions:
        view, rows = game.view(), history_rows(game)
        assert np.array_equal(rows, history_rows(view))
        for card, row in zip(view.legal_actions, rows, strict=True):
            planes = [
                plane
                for after in range(1, players)
                for plane in left[(game.player + after) % players]
            ]
            expected = np.zeros((6, 4))
            for place, plane in enumerate(planes):
                same = [each for each in plane if each.rank == card.rank]
                partner = card.rank if card.rank >= 10 else 10 - card.rank
                matching = [each for each in plane if each.rank == partner]
                expected[place, :2] = len(same), sum(map(view.worth, same))
                expected[place, 2:] = len(matching), sum(map(view.worth, matching))
            assert row[ranks.WIDTH : ranks.WIDTH + 24].tolist() == expected.ravel().tolist()
        if view.pending is None:
            table, mover, turn = set(view.table), game.player, game.turn
        game.step(action)
        if game.turn > turn:
            play = game.history[2 * turn]
            won = sum(map(view.worth, (play.card, *play.captured))) if play.captured else 0
            stayed = table - set(play.captured)
            left[mover][0].update(stayed if won == 0 else ())
            left[mover][1].update(each for each in stayed if view.worth(each) > won)
    assert all(plane for planes in left for plane in planes)


def test_a_return_follows_the_same_seat_to_the_final_score(monkeypatch):
    monkeypatch.setattr(self_play, "LAMBDA", 0.5)
    values = np.array([[[9.0, 9.0], [2.0, -4.0], [4.0, 0.0]]])  # By game, turn and seat.
    final = np.tile([8.0, -8.0], (1, 3, 1))
    assert self_play.lambda_returns(values, final).tolist() == [[[4, -4], [6, -4], [8, -8]]]


def test_a_policy_without_history_plays_the_same_once_it_is_given_it(tmp_path):
    torch.manual_seed(0)
    weights = RankNetwork(8).weights()
    weights.with_history().save(tmp_path / "policy.safetensors")
    old, new = NetworkAgent(weights, "old"), make(tmp_path / "policy.safetensors")
    game = Game(seed=0)
    while not game.is_over:
        assert new.values(game.view()) == old.values(game.view())
        game.step(old.act(game.view()))


def test_it_learns_to_beat_greedy_without_meeting_it(tmp_path, no_plots):
    run = train(tmp_path, steps=250_000, rounds=1, eval_deals=2000, **SMALL)
    assert run.evaluation.mean - run.evaluation.ci95 > 0


def test_no_bot_chooses_its_checkpoint_or_changes_its_learning(tmp_path, no_plots):
    """So high a rate makes the rounds' strengths wander."""
    small = SMALL | {"steps": 1200, "rounds": 6, "batch_size": 96, "learning_rate": 1}
    runs = [
        train(tmp_path / judge, eval_opponent=judge, eval_deals=10, **small)
        for judge in ("greedy", "random")
    ]
    assert any(max(run.history, key=lambda c: c.mean) != run.history[-1] for run in runs)
    kept = {(run.folder / "best.safetensors").read_bytes() for run in runs}
    assert kept == {(runs[0].folder / "checkpoints/round-0006.safetensors").read_bytes()}
    assert evaluate(f"{runs[0].folder}:last", deals=10).mean == runs[0].evaluation.mean


def test_it_goes_on_from_its_own_kind_of_policy_only(tmp_path, no_plots):
    small = SMALL | {"steps": 100, "rounds": 1, "eval_deals": 10}
    first = train(tmp_path / "first", width=8, **small)
    second = train(tmp_path / "second", start_from=first, learning_rate=1e-9, **small)
    assert (second.config.width, second.evaluation.mean) == (8, first.evaluation.mean)
    with pytest.raises(ValueError, match="start_from reads features"):
        train(tmp_path / "third", start_from="expert", **small)
    with pytest.raises(ValueError, match="start_from reads ranks"):
        train(tmp_path / "third", start_from=first)


def test_a_seed_repeats_on_any_number_of_threads(tmp_path, no_plots):
    small = {"steps": 6000, "rounds": 1, "batch_size": 1536, "validation_deals": 2, "eval_deals": 2}
    for workers in (1, 2, 3):
        train(tmp_path / str(workers), small, method="self_play", workers=workers)
    assert len({(run / "best.safetensors").read_bytes() for run in tmp_path.iterdir()}) == 1


def test_an_explorer_takes_little_until_it_has_points_and_only_its_turns_are_marked():
    games, seats = Games.dealt(400, 0, "capture=optional"), np.arange(400) % 4
    learner = NetworkAgent(self_play.HistoryNetwork(8, 1).weights(), "learner", temperature=1)
    play_explored_turns(games.raw, seats, 0.5, learner.entry().settings)
    turns = games.raw["turn"].copy()
    assert 0.4 < (turns > 0).mean() < 0.6
    late = np.flatnonzero(turns > 8).tolist()
    points = np.array([np.roll(games[row].points, -seats[row]) for row in late]).mean(axis=0)
    assert points[0] < 0.7 * points[1:].min()

    played = replay(play_out(games, "random", 0, 0).raw, seats, every_seat=True)
    movers = (games.raw["leader"][:, None] + np.arange(24)) % 4
    expected = (np.arange(24) < turns[:, None]) & (movers == seats[:, None])
    assert np.array_equal(played.turns["is_explored"].reshape(400, 24), expected)


def test_an_explored_turn_is_only_ever_imitated_and_teaches_the_critic_nothing():
    games = play_out(Games.dealt(20, 0), "random", 0, 0)
    played = replay(games.raw, np.zeros(20, np.int64), every_seat=True)
    played.turns["is_explored"] = True
    config = TrainConfig(method="self_play", width=8)
    learner = self_play.SelfPlay(config, None, torch.device("cpu"), threads=1)
    loss, advantages = learner._judge_turns(played, torch.zeros(played.turns.size))
    gained = played.turns["final_score"] > played.turns["score_so_far"] + 1e-6
    assert loss == 0
    assert advantages.min() == 0
    assert np.array_equal(advantages > 1e-6, gained.ravel())
