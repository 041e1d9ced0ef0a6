"""The agent that is scored is the one that was trained, and each game counts once."""

import json
import sys
import warnings

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from arena_bots import Fickle
from redpoint_agents import CheckpointError, OtherRulesWarning, make
from redpoint_env import Game
from redpoint_training import ArenaCallback, RedPointVecEnv, compare, evaluate, tournament, train
from redpoint_training.arena import SharedMemoryWarning

SHORT = {"n_steps": 8, "batch_size": 16, "n_epochs": 1, "seed": 0}
TINY_RUN = {"steps": 60, "rounds": 1, "width": 8, "validation_deals": 2, "eval_deals": 2}


def menus(**options):
    return RedPointVecEnv(2, encoding="menu", seed=0, **options)


def test_a_model_behind_vec_normalize_is_fed_what_it_learned_on_or_refused(tmp_path):
    env = VecNormalize(menus())
    model = MaskablePPO("MlpPolicy", env, **SHORT).learn(32)
    view = Game(seed=0).view()
    seen = torch.tensor(env.normalize_obs(view.observation(encoding="menu")))[None]
    logits = model.policy.get_distribution(seen).distribution.logits[0].tolist()
    assert [make(model).values(view)[card] for card in view.menu] == pytest.approx(logits, abs=1e-5)
    model.save(tmp_path / "model.zip")
    with pytest.raises(CheckpointError, match=r"normalised.*BatchAgent"):
        make(tmp_path / "model.zip")


@pytest.mark.parametrize(
    "model",
    [
        lambda: MaskablePPO("MlpPolicy", VecFrameStack(menus(), 2), **SHORT),
        lambda: RecurrentPPO("MlpLstmPolicy", menus(), **SHORT),
        lambda: PPO(
            "MlpPolicy",
            gymnasium.wrappers.NormalizeObservation(gymnasium.make("RedPoint-v1")),
            **SHORT | {"batch_size": 8},
        ),
    ],
    ids=["frame stack", "recurrent", "NormalizeObservation"],
)
def test_a_model_that_cannot_be_played_stops_a_run_before_it_trains(model):
    model = model()
    with pytest.raises(CheckpointError, match="BatchAgent"):
        model.learn(1000, ArenaCallback(500))
    assert model.num_timesteps == 0


@pytest.mark.parametrize("algorithm", [A2C, TRPO, QRDQN])
def test_a_saved_model_plays_its_own_choice_under_the_name_that_load_takes(tmp_path, algorithm):
    model = algorithm(
        "MlpPolicy", menus(), seed=0, **{"buffer_size": 8} if algorithm is QRDQN else {}
    )
    model.save(tmp_path / "model")
    agent = make(str(tmp_path / "model"))
    for view in (Game(seed=seed).view() for seed in range(5)):
        slot = model.predict(view.observation(encoding="menu"), deterministic=True)[0]
        assert agent.act(view) == view.menu[slot]
    game = Game(seed=0)
    while len(game.legal_actions()) > 3:
        game.step(game.legal_actions()[0])
    assert list(agent.values(game.view())) == game.legal_actions()


def test_a_callback_that_is_used_again_scores_again_and_its_model_knows_its_rules(tmp_path):
    callback = ArenaCallback(16, deals=2, best_path=tmp_path / "best.zip")
    for _ in range(2):
        MaskablePPO("MlpPolicy", menus(rules="peek=false"), **SHORT).learn(32, callback)
    assert [steps for steps, _ in callback.results].count(16) == 2
    with pytest.warns(OtherRulesWarning, match="peek=false"):
        evaluate(tmp_path / "best.zip", deals=2)


class Remembering:
    """Plays otherwise once it has seen a deal's opening table from another seat."""

    seats = {}  # noqa: RUF012

    def act(self, view):
        seen = self.seats.setdefault(view.opening_table, set())
        seen.add(view.seat)
        return view.legal_actions[-1 if len(seen) > 1 else 0]


def test_a_bot_that_remembers_other_seatings_is_marked_and_a_fickle_one_is_not():
    with pytest.warns(SharedMemoryWarning, match="class attribute"):
        result = evaluate(Remembering, deals=50, workers=1)
    assert (result.cheating, result.control_variate) == (("Remembering",), False)
    assert "Remembering (cheats)" in str(result)
    with warnings.catch_warnings(action="error"):
        assert evaluate(Fickle, deals=50, workers=1).cheating == ()


def test_recording_one_game_four_times_points_to_generate(tmp_path):
    with pytest.warns(UserWarning, match="redpoint generate"):
        evaluate("counter", "counter", 2, record=tmp_path / "same.jsonl")
    with warnings.catch_warnings(action="error"):
        evaluate("counter", "greedy", 20, record=tmp_path / "other.jsonl")


@pytest.mark.parametrize("call", [evaluate, compare, lambda *a, **k: tournament(a, **k)])
def test_a_printed_result_names_a_stream_that_is_not_the_default(call):
    assert "stream 'tuning'" in str(call("counter", "greedy", deals=2, stream="tuning"))
    assert "stream" not in str(call("counter", "greedy", deals=2))


BOT = """
from pathlib import Path
import numpy as np

class Bot:
    def __init__(self):
        self.weights = np.load(Path(__file__).with_name("weights.npy"))

    def act(self, view):
        if view.turn > 99:
            import {helper}
        return view.legal_actions[0]
"""


@pytest.mark.parametrize("changed", [None, "bot", "helper", "weights"])
@pytest.mark.parametrize("job", ["train", "tournament"])
def test_resuming_notices_a_change_that_no_move_shows(tmp_path, monkeypatch, job, changed):
    monkeypatch.setattr(sys, "path", [*sys.path])
    helper = f"helper_{job}_{changed}"
    files = {"bot": tmp_path / "bot.py", "helper": tmp_path / f"{helper}.py"}
    files["bot"].write_text(BOT.format(helper=helper))
    files["helper"].write_text("DEPTH = 1\n")
    np.save(tmp_path / "weights.npy", [1.0])

    def run():
        if job == "tournament":
            return tournament([str(files["bot"]), "greedy"], 2, out=tmp_path / "out", workers=1)
        resume = (tmp_path / "out").exists()
        return train(
            tmp_path / "out", TINY_RUN, resume=resume, opponents=str(files["bot"]), workers=1
        )

    first = run()
    if changed is None:
        assert run() == first
        return
    if changed == "weights":
        np.save(tmp_path / "weights.npy", [2.0])
    else:
        files[changed].write_text(files[changed].read_text() + "DEPTH = 2\n")
    with pytest.raises(ValueError, match=r"bot\.py' has changed"):
        run()


def test_training_leaves_the_callers_generators_alone(tmp_path, monkeypatch):
    seeded, state = [], torch.get_rng_state()
    monkeypatch.setattr(torch.cuda, "manual_seed_all", seeded.append)
    monkeypatch.setattr(torch.mps, "manual_seed", seeded.append)
    train(tmp_path / "run", TINY_RUN, opponents=Fickle(), workers=1)
    assert (seeded, torch.equal(state, torch.get_rng_state())) == ([], True)
    assert json.loads((tmp_path / "run/agents.json").read_text())["agents"][0]["name"] == "Fickle"
