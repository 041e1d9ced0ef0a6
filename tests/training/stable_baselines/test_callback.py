"""ArenaCallback, and the files that it writes."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from gymnasium.wrappers import FlattenObservation, NormalizeReward, TransformObservation
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import (
    BaseCallback,
    StopTrainingOnNoModelImprovement,
    StopTrainingOnRewardThreshold,
)
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from redpoint_agents import CheckpointError, make
from redpoint_env import BatchAgent, Rules
from redpoint_training import ArenaCallback, CardPolicy, RedPointVecEnv, evaluate, learning_curves


def menus(**options):
    return RedPointVecEnv(4, encoding="menu", **options)


def learn(callback, wrap=lambda env: env, seed=0):
    env = wrap(menus())
    return MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=seed).learn(64, callback)


def test_the_callback_scores_a_model_and_keeps_the_best(tmp_path):
    rules = Rules(players=3)
    env = RedPointVecEnv(32, seed=0, rules=rules, features=True)
    model = MaskablePPO(CardPolicy, env, n_steps=4, n_epochs=1, seed=0, policy_kwargs={"width": 8})
    callback = ArenaCallback(200, deals=30, best_path=tmp_path / "best.zip")
    model.learn(512, callback)
    assert [steps for steps, _ in callback.results] == [224, 448, 512]
    best = evaluate(tmp_path / "best.zip", deals=30, rules=rules, stream="validation", workers=1)
    assert best.mean == max(result.mean for _, result in callback.results)

    model.policy.network.save(tmp_path / "policy.safetensors", rules)
    compiled = evaluate(tmp_path / "policy.safetensors", deals=30, rules=rules, stream="validation")
    assert compiled.mean == pytest.approx(callback.results[-1][1].mean)
    with pytest.raises(ValueError, match="3 players"):
        evaluate(model, deals=2, rules="players=4")


def test_each_score_is_logged_at_its_own_step(tmp_path):
    callback = ArenaCallback(32, deals=4, log_path=tmp_path / "new/curve.csv")
    model = learn(None)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(64, callback).learn(64, callback, reset_num_timesteps=False)
    own = pd.read_csv(tmp_path / "new/curve.csv")
    assert list(own)[:6] == ["steps", "seconds", "mean", "ci95", "opponents", "rules"]
    assert own.steps.tolist() == [32, 64, 96, 128]
    assert own.seconds.is_monotonic_increasing
    last = dict(callback.results)  # The score at the end replaces that before the last update.
    assert own["mean"].tolist() == pytest.approx([result.mean for result in last.values()])
    logged = pd.read_csv(tmp_path / "progress.csv")[["arena/steps", "arena/ci95"]].dropna()
    assert logged["arena/steps"].tolist() == [steps for steps, _ in callback.results]


def test_its_paths_mean_what_they_meant_when_it_was_made(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    callback = ArenaCallback(deals=2, best_path="~/best.zip", log_path="curve.csv")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    learn(callback)
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")}
    assert written == {"home/best.zip", "curve.csv"}


def test_a_models_statistics_are_its_own(tmp_path):
    for seed in (1, 2):
        learn(ArenaCallback(deals=2, best_path=tmp_path / f"run.{seed}"), VecNormalize, seed)
    first, second = (tmp_path / f"run.{seed}.vecnormalize.pkl" for seed in (1, 2))
    assert first.read_bytes() != second.read_bytes()
    (tmp_path / "run.1").unlink()
    learn(ArenaCallback(deals=2, best_path=tmp_path / "run.1"))
    assert (first.exists(), second.exists()) == (False, True)


def favouring(slot, model):
    """Slot 0 is `greedy`'s card, which scores 0. Slot 1 is far worse."""
    with torch.no_grad():
        model.policy.action_net.bias[:] = 100 * torch.eye(6)[slot]
    return model


def in_folder(folder, **options):
    paths = {"best_path": "best.zip", "last_path": "last.zip", "log_path": "curve.csv"}
    paths = {name: folder / file for name, file in paths.items()}
    return ArenaCallback(32, **{"deals": 20} | paths | options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def blind(env):
    """It keeps the spaces and the mask, so a file shows no trace of it."""
    return TransformObservation(env, lambda seen: seen * (np.arange(57) < 42), None)


@pytest.mark.parametrize(
    ("env", "resets", "deals"),
    [
        (menus, False, 20),
        (menus, True, 30),
        (lambda: VecNormalize(menus()), False, 20),
        (lambda: blind(gymnasium.make("RedPoint-v1")), False, 20),
    ],
    ids=["plain", "steps reset, other deals", "normalised", "wrapped"],
)
def test_going_on_continues_the_curve_and_keeps_the_best_until_it_is_beaten(
    tmp_path, env, resets, deals
):
    def go_on(slot):
        model = favouring(slot, MaskablePPO.load(tmp_path / "last.zip", env()))
        model.learn(64, in_folder(tmp_path, deals=deals), reset_num_timesteps=resets)
        return (tmp_path / "best.zip").read_bytes()

    model = favouring(1, MaskablePPO("MlpPolicy", env(), n_steps=16, n_epochs=1, seed=0))
    model.learn(64, in_folder(tmp_path))
    poor, first = (tmp_path / "best.zip").read_bytes(), pd.read_csv(tmp_path / "curve.csv")
    assert poor != go_on(0) == go_on(1)
    curve = pd.read_csv(tmp_path / "curve.csv")
    assert curve.steps.tolist() == [32, 64, 96, 128, 160, 192]
    assert (curve["mean"] == 0).tolist() == [False, False, True, True, False, False]
    assert curve.seconds.is_monotonic_increasing
    pd.testing.assert_frame_equal(curve[:2], first)


def test_going_on_from_an_earlier_model_loses_no_row(tmp_path):
    favouring(0, learn(None)).learn(64, in_folder(tmp_path))
    earlier = MaskablePPO.load(tmp_path / "best.zip", menus())
    assert earlier.num_timesteps == 32
    earlier.learn(64, in_folder(tmp_path), reset_num_timesteps=False)
    assert pd.read_csv(tmp_path / "curve.csv").steps.tolist() == [32, 64, 96, 128]


def test_a_run_goes_on_from_files_that_name_none(tmp_path):
    favouring(0, learn(None)).save(tmp_path / "best.zip")
    (tmp_path / "curve.csv").write_text("Steps;Seconds;Mean;CI95;Remark\n64;0,5;-1,25;0,5;mine\n")
    before = contents(tmp_path)
    model = favouring(1, MaskablePPO.load(tmp_path / "best.zip", menus()))
    model.learn(64, in_folder(tmp_path), reset_num_timesteps=False)
    assert contents(tmp_path)["best.zip"] == before["best.zip"]
    curve = pd.read_csv(tmp_path / "curve.csv")
    assert curve.steps.tolist() == [64, 96, 128]
    assert (curve["mean"][0], curve.remark[0]) == (-1.25, "mine")


@pytest.mark.parametrize("path", ["best_path", "last_path", "log_path"])
def test_another_runs_files_are_refused_before_any_training(tmp_path, path):
    def callback():
        return ArenaCallback(deals=2, **{path: tmp_path / "file"})

    learn(callback())
    before = contents(tmp_path)
    for model in (MaskablePPO("MlpPolicy", menus()), learn(ArenaCallback(deals=2))):
        steps = model.num_timesteps
        with pytest.raises(FileExistsError, match="another run"):
            model.learn(64, callback(), reset_num_timesteps=False)
        assert model.num_timesteps == steps
    assert contents(tmp_path) == before
    (tmp_path / "file").write_text("my notes")
    with pytest.raises(FileExistsError, match="choose another"):
        model.learn(64, callback())


def test_of_two_runs_that_start_together_the_second_to_score_stops(tmp_path):
    class Rival(BaseCallback):
        def _on_training_start(self):
            learn(in_folder(tmp_path))
            self.left = contents(tmp_path)

        def _on_step(self):
            return True

    with pytest.raises(FileExistsError, match="another run"):
        learn([in_folder(tmp_path), rival := Rival()])
    assert contents(tmp_path) == rival.left


def test_a_curve_is_not_continued_against_other_opponents(tmp_path):
    model = learn(in_folder(tmp_path))
    with pytest.raises(ValueError, match=r"against greedy.*against random"):
        model.learn(64, in_folder(tmp_path, vs="random"))


def test_a_curve_carries_its_opponents_and_rules_in_every_form(tmp_path):
    mix = {"random": 1, ("greedy", "counter"): 3}
    callback = in_folder(tmp_path, vs=mix, rules="players=3", deals=2)
    model = MaskablePPO("MlpPolicy", menus(rules="players=3"), n_steps=16, n_epochs=1)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(64, callback)
    curves = learning_curves({"a": callback, "b": tmp_path / "curve.csv", "c": tmp_path})
    assert (curves.opponent, curves.rules) == ("greedy | counter@0.75 random@0.25", "players=3")
    learn(other := ArenaCallback(deals=2))
    with pytest.raises(ValueError, match="cannot be compared"):
        learning_curves({"a": tmp_path / "curve.csv", "b": other})


def test_no_file_of_a_model_behind_a_wrapper_is_played_on_raw_observations(tmp_path):
    model = MaskablePPO("MlpPolicy", blind(gymnasium.make("RedPoint-v1")), n_steps=64, n_epochs=1)
    model.learn(64, in_folder(tmp_path)).save(tmp_path / "own.zip")
    best, plain = tmp_path / "best.zip", gymnasium.make("RedPoint-v1")
    for form in (best, tmp_path / "own.zip", MaskablePPO.load(best), MaskablePPO.load(best, plain)):
        with pytest.raises(CheckpointError, match=r"wrapper.*features extractor"):
            make(form)
    again = MaskablePPO.load(tmp_path / "own.zip", blind(plain))
    scores = [evaluate(each, deals=5, workers=1).scores.tolist() for each in (model, again)]
    assert scores[0] == scores[1]


def test_the_file_of_a_model_behind_wrappers_that_change_nothing_plays(tmp_path):
    env = FlattenObservation(NormalizeReward(gymnasium.make("RedPoint-v1")))
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1)
    model.learn(64, callback := in_folder(tmp_path))
    best = evaluate(tmp_path / "best.zip", deals=20, stream="validation", workers=1)
    assert best.mean == callback.best_mean_reward


def test_a_saved_model_names_the_rules_that_it_learned_last(tmp_path):
    learn(None).save(tmp_path / "first.zip")
    model = MaskablePPO.load(tmp_path / "first.zip", menus(rules="peek=false"))
    assert make(model).learned_rules == Rules()
    model.learn(64, in_folder(tmp_path)).save(tmp_path / "own.zip")
    for form in (model, tmp_path / "best.zip", tmp_path / "own.zip"):
        assert make(form).learned_rules == Rules(peek=False)


def test_a_function_makes_the_agent_of_a_model_that_cannot_play_as_it_is(tmp_path):
    def doubled(model):
        def choose(seen, masks):
            return model.predict(np.tile(seen, 2), deterministic=True, action_masks=masks)[0]

        return BatchAgent(choose, encoding="menu")

    model = MaskablePPO("MlpPolicy", VecFrameStack(menus(rules="players=3"), 2), n_steps=16)
    with pytest.raises(CheckpointError, match="VecFrameStack"):
        model.learn(64, ArenaCallback())
    model.learn(64, callback := in_folder(tmp_path, agent=doubled))
    own = evaluate(doubled(model), deals=20, rules="players=3", stream="validation", workers=1)
    assert callback.results[-1][1].mean == own.mean
    model.learn(0, later := in_folder(tmp_path, agent=doubled), reset_num_timesteps=False)
    assert later.best_mean_reward == callback.best_mean_reward


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        (lambda: {"callback_on_new_best": StopTrainingOnRewardThreshold(0)}, 32),
        (lambda: {"callback_on_new_best": StopTrainingOnRewardThreshold(1)}, 192),
        (lambda: {"callback_after_eval": StopTrainingOnNoModelImprovement(1)}, 96),
    ],
)
def test_stable_baselines_callbacks_stop_training_by_the_scores(options, steps):
    model = favouring(0, learn(None)).learn(192, ArenaCallback(32, deals=2, **options()))
    assert model.num_timesteps == steps
