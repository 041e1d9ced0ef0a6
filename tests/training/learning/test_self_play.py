"""Self-play from nothing: what it learns from, and what it leaves out."""

import numpy as np
import pytest
import torch

from redpoint_env import Games
from redpoint_env.seats.playing import play_out
from redpoint_training import evaluate, train
from redpoint_training.learning.methods import self_play
from redpoint_training.learning.methods.kernels import EVERY_SEAT, explore, replay

SMALL = {"method": "self_play", "validation_deals": 10, "progress": False, "workers": 1}


@pytest.mark.parametrize("rules", ["default", "players=2,capture=optional"])
@pytest.mark.parametrize("seat", [EVERY_SEAT, 1])
def test_a_replay_lists_the_learners_decisions_as_they_were_made(rules, seat):
    games = play_out(Games.dealt(6, 0, rules), "random", 0, 0)
    played, expected, finals = replay(games.raw, np.full(6, seat)), [], []
    for ended in games:
        game, turn = ended.opening(), None
        for card in ended.actions:
            if seat in (EVERY_SEAT, game.player):
                is_first, turn, legal = game.turn != turn, game.turn, game.legal_actions()
                finals += [ended.scores[game.player]] * is_first
                expected.append((len(legal), legal.index(card), len(finals) - 1, is_first))
            game.step(card)
    assert list(zip(*played[1:5], strict=True)) == expected
    assert played.scores[1].ravel().tolist() == finals
    assert len(played.rows) == played.counts.sum()


def test_a_return_follows_the_same_seat_to_the_final_score():
    values = np.array([[[9.0, 9.0], [2.0, -4.0], [4.0, 0.0]]])  # By game, turn and seat.
    final = np.tile([8.0, -8.0], (1, 3, 1))
    assert self_play.returns(values, final).tolist() == [[[4, -4], [6, -4], [8, -8]]]


def test_an_advantage_is_measured_against_the_other_copies_of_its_deal_alone():
    errors = torch.tensor([4.0, 1, 1, 1, 7, 7, 7, 7])
    assert self_play.beyond_luck(errors).flatten().tolist() == [3, -1, -1, -1, 0, 0, 0, 0]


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


def test_the_turns_in_which_it_explored_are_not_learned_from():
    games, seats = Games.dealt(200, 0, "capture=optional"), np.arange(200) % 4
    explore(games.raw, seats, 0.5)
    turns = games.raw["turn"].copy()
    assert 0.35 < (turns > 0).mean() < 0.6
    late = np.flatnonzero(turns > 8).tolist()
    points = np.array([np.roll(games[row].points, -seats[row]) for row in late]).mean(axis=0)
    assert points[0] < 0.7 * points[1:].min()
    is_own = replay(play_out(games, "random", 0, 0).raw, np.full(200, EVERY_SEAT)).scores[2]
    assert (is_own.reshape(200, 24) == (np.arange(24) >= turns[:, None])).all()
