"""ArenaCallback, and the files that it writes."""

import pandas as pd
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import VecNormalize

from redpoint_env import Rules
from redpoint_training import ArenaCallback, CardPolicy, RedPointVecEnv, evaluate


def learn(callback, wrap=lambda env: env, seed=0):
    env = wrap(RedPointVecEnv(4, encoding="menu"))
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
        evaluate(model, deals=2)


def test_each_score_is_logged_at_its_own_step(tmp_path):
    callback = ArenaCallback(32, deals=4, log_path=tmp_path / "new/curve.csv")
    model = learn(None)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(64, callback).learn(64, callback, reset_num_timesteps=False)
    own = pd.read_csv(tmp_path / "new/curve.csv")
    assert list(own) == ["steps", "seconds", "mean", "ci95"]
    assert own.steps.tolist() == [32, 64, 96, 128]
    assert own.seconds.is_monotonic_increasing
    last = dict(callback.results)  # The score at the end replaces that before the last update.
    assert own["mean"].tolist() == pytest.approx([result.mean for result in last.values()])
    logged = pd.read_csv(tmp_path / "progress.csv")[["arena/steps", "arena/ci95"]].dropna()
    assert logged["arena/steps"].tolist() == [steps for steps, _ in callback.results]


def test_its_paths_mean_what_they_meant_when_it_was_made(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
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
    learn(ArenaCallback(deals=2, best_path=tmp_path / "run.1"))
    assert (first.exists(), second.exists()) == (False, True)
