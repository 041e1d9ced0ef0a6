"""Training runs: they learn, repeat, resume and keep what they made."""

import csv
import json
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from arena_bots import Fickle
from processes import python_with_torch
from redpoint_agents import make
from redpoint_agents.stored.weights import CheckpointError
from redpoint_env import Rules, __version__
from redpoint_training import TrainConfig, cli, evaluate, exploit, train
from redpoint_training.learning.training_run import rounds
from redpoint_training.learning.training_run.folder import RunFolder
from redpoint_training.learning.training_run.history import Checkpoint, best_of

SMALL = {"steps": 1500, "rounds": 3, "width": 16, "batch_size": 64}
SMALL |= {"validation_deals": 20, "eval_deals": 20, "progress": False, "workers": 1}
MIX = {"greedy": 1, "counter": 1, "self": 2}
METHODS = pytest.mark.parametrize("method", ["expert_iteration", "ppo", "self_play"])


def checkpoints(folder):
    return {path.name: path.read_bytes() for path in Path(folder, "checkpoints").glob("round*")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train(tmp_path_factory.mktemp("runs") / "run", opponents=MIX, **SMALL)


@pytest.mark.parametrize(
    ("settings", "least"),
    [({"steps": 40_000, "rollouts": 8}, 1.5), ({"method": "ppo", "steps": 200_000}, 0.0)],
    ids=["expert_iteration", "ppo"],
)
def test_a_short_run_beats_greedy(tmp_path, no_plots, settings, least):
    small = {"rounds": 2, "width": 64, "batch_size": 256, "validation_deals": 200}
    run = train(tmp_path, small, eval_deals=3000, progress=False, workers=1, **settings)
    assert run.evaluation.mean - run.evaluation.ci95 > least


def test_a_run_is_a_folder_that_names_its_best_policy(finished):
    folder, best = finished.folder, best_of(finished.history, finished.config)
    assert (folder / "best.safetensors").read_bytes() == checkpoints(folder)[best.file]
    assert json.loads((folder / "versions.json").read_text())["torch"].startswith(
        torch.__version__[:4]
    )
    stored = json.loads((folder / "result.json").read_text())
    assert (stored["mean"], stored["package_version"]) == (finished.evaluation.mean, __version__)
    assert (folder / "strength.png").read_bytes().startswith(b"\x89PNG")
    with (folder / "strength.csv").open() as file:
        means = [float(row["mean"]) for row in csv.DictReader(file)]
    logged = EventAccumulator(str(folder / "tensorboard")).Reload().Scalars("strength/mean")
    assert [event.value for event in logged] == pytest.approx(means, abs=1e-3)
    assert evaluate(finished, deals=20).mean == finished.evaluation.mean


@pytest.mark.parametrize(("means", "kept"), [((3, 3.2, 3), 3), ((3, 3.2, 2), 2), ((3, 1, 2), 1)])
def test_the_latest_round_is_kept_unless_it_is_clearly_behind(means, kept):
    history = [Checkpoint(n, 0, 0, mean, 0.3, "") for n, mean in enumerate(means, 1)]
    assert best_of(history, TrainConfig()).round == kept


def test_a_finished_run_keeps_none_of_its_labels(finished):
    assert b"memory/" not in (finished.folder / "state.safetensors").read_bytes()


def test_a_run_can_be_an_opponent(finished):
    by_path = evaluate("greedy", str(finished.folder), 20).mean
    assert evaluate("greedy", finished, 20).mean == by_path
    assert evaluate("greedy", {finished: 1}, 20).mean == by_path


def test_checkpoints_are_chosen_on_other_deals_than_the_final_score(finished):
    best = best_of(finished.history, finished.config).mean
    assert evaluate(finished.folder, deals=20, stream="validation").mean == pytest.approx(
        best, 1e-3
    )
    assert finished.evaluation.stream != "validation"
    assert finished.evaluation.mean != pytest.approx(best)


def test_a_runs_configuration_repeats_it_on_any_number_of_workers(finished, tmp_path, capsys):
    config = str(finished.folder / "config.toml")
    command = ["train", "--config", config, "--workers", "2", "--json", "--out"]
    assert cli.main([*command, str(tmp_path / "same")]) == 0
    assert json.loads(capsys.readouterr().out)["mean"] == finished.evaluation.mean
    assert checkpoints(tmp_path / "same") == checkpoints(finished.folder)
    assert cli.main([*command, str(tmp_path / "other"), "--seed", "1"]) == 0
    assert checkpoints(tmp_path / "other") != checkpoints(finished.folder)


@METHODS
def test_a_run_against_a_python_bot_that_uses_chance_repeats(tmp_path, no_plots, method):
    small = SMALL | {"steps": 100, "rounds": 1, "batch_size": 16}
    for name in "ab":
        train(tmp_path / name, method=method, opponents=Fickle(), **small)
    assert checkpoints(tmp_path / "a") == checkpoints(tmp_path / "b")


@pytest.mark.parametrize(
    "settings",
    [{}, {"method": "ppo"}, {"method": "ppo", "optimizer": "adam"}, {"method": "self_play"}],
    ids=["expert_iteration", "ppo", "adam", "self_play"],
)
def test_an_interrupted_run_resumes_as_if_it_had_never_stopped(
    tmp_path, no_plots, monkeypatch, settings
):
    train(tmp_path / "whole", opponents=MIX, **settings, **SMALL)
    save_state = rounds.save_state

    def interrupt_the_last_round(path, learner, league, history):
        if len(history) == 3:
            raise KeyboardInterrupt
        save_state(path, learner, league, history)

    with monkeypatch.context() as patch:
        patch.setattr(rounds, "save_state", interrupt_the_last_round)
        with pytest.raises(KeyboardInterrupt) as interrupt:
            train(tmp_path / "cut", opponents=MIX, **settings, **SMALL)
    assert str(tmp_path / "cut") in interrupt.value.__notes__[0]
    (tmp_path / "cut/checkpoints/round-0003.safetensors").unlink()
    train(tmp_path / "cut", resume=True, progress=False)
    assert checkpoints(tmp_path / "cut") == checkpoints(tmp_path / "whole")


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_run_killed_at_any_of_its_writes_resumes_to_the_same_end(finished, tmp_path, no_plots):
    """One child is forked for each write, and kills itself with that write half done."""
    program = """
import itertools, os, signal
from redpoint_training import train
from redpoint_training.learning.training_run import folder
folder.picture_of = lambda *_: b""
def run(name): train(str(name), CONFIG, progress=False, workers=1)
run("warm")
for fatal in range(8):
    if os.fork() == 0:
        writes = itertools.count()
        os.fsync = lambda _: next(writes) == fatal and os.kill(os.getpid(), signal.SIGKILL)
        run(fatal)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == -signal.SIGKILL
"""
    config = finished.folder / "config.toml"
    python_with_torch(f"CONFIG = {str(config)!r}{program}", tmp_path)
    with pytest.warns(UserWarning, match="no run to resume"):
        train(tmp_path / "0", config, resume=True, progress=False, workers=1)
    for folder in (tmp_path / str(fatal) for fatal in range(8)):
        assert (
            train(folder, resume=True, progress=False).evaluation.mean == finished.evaluation.mean
        )
        assert checkpoints(folder) == checkpoints(finished.folder)
        assert not list(folder.rglob("*.tmp"))


def test_another_run_is_never_overwritten(finished, tmp_path):
    before = checkpoints(finished.folder)
    with pytest.raises(FileExistsError, match="already holds a run"):
        train(finished.folder, **SMALL)
    with pytest.raises(ValueError, match="was started with seed = 0, not 1"):
        train(finished.folder, resume=True, seed=1)
    held = RunFolder(finished.folder).claimed(finished.config, is_new=False)
    with held, pytest.raises(FileExistsError, match="another process"):
        train(finished.folder, resume=True)
    assert checkpoints(finished.folder) == before
    (tmp_path / "notes.txt").write_text("mine")
    for resume in (False, True):
        with pytest.raises(FileExistsError, match="not empty"):
            train(tmp_path, resume=resume, **SMALL)


def test_a_truncated_state_says_so(finished, tmp_path):
    state = shutil.copytree(finished.folder, tmp_path / "run") / "state.safetensors"
    state.write_bytes(state.read_bytes()[:-9])
    with pytest.raises(CheckpointError, match=r"state\.safetensors is truncated"):
        train(tmp_path / "run", resume=True, progress=False)


def test_a_run_stored_in_format_version_1_resumes(tmp_path, no_plots):
    folder = shutil.copytree(Path(__file__).with_name("data") / "run_v1", tmp_path / "run")
    run = train(folder, resume=True, progress=False)
    assert [checkpoint.round for checkpoint in run.history] == [1, 2]
    assert run.history[0].steps < run.history[1].steps >= run.config.steps


@METHODS
@pytest.mark.parametrize("rules", ["players=2,capture=optional", "players=3,capture=compulsory"])
def test_a_run_learns_under_house_rules(tmp_path, no_plots, method, rules):
    settings = SMALL | {"rounds": 2, "steps": 12_000, "method": method, "rules": rules}
    if method == "self_play":
        settings |= {"steps": 80_000, "batch_size": 256, "width": 32, "learning_rate": 0.03}
    train(tmp_path, opponents=None if method == "self_play" else MIX, **settings)
    assert make(tmp_path).weights.rules == Rules.parse(rules)
    learned = evaluate(tmp_path, deals=300, rules=rules)
    assert learned.mean - learned.ci95 > (-7 if method == "self_play" else -2), (
        "an untrained network loses by ten or more"
    )


def test_each_reward_trains_another_policy(tmp_path, no_plots):
    for reward in ("final", "dense", "luck_cancelled"):
        train(tmp_path / reward, method="ppo", reward=reward, **SMALL | {"rounds": 1})
    assert len({(run / "best.safetensors").read_bytes() for run in tmp_path.iterdir()}) == 3


def test_the_flat_network_is_stored_as_a_zip_that_plays(tmp_path, no_plots):
    run = train(tmp_path, method="ppo", network="flat", **SMALL | {"rounds": 1})
    assert evaluate(tmp_path / "best.zip", deals=20, workers=1).mean == run.evaluation.mean


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@METHODS
def test_a_run_on_a_gpu_plays_on_the_cpu(tmp_path, method):
    run = train(tmp_path, method=method, device="auto", **SMALL)
    assert evaluate(tmp_path, deals=20).mean == run.evaluation.mean


@pytest.mark.parametrize(
    "how", [{}, {"from_nothing": True}, {"method": "self_play", "steps": 20_000}], ids=str
)
def test_a_response_is_trained_and_scored_against_the_agent(tmp_path, no_plots, how):
    """`expert`'s network, which it may start from, must not pass for the response."""
    options = {"rules": "players=3", "workers": 1, "progress": False}
    result = exploit("random", deals=200, out=tmp_path, **{"steps": 9000} | how, **options)
    start, end = (
        evaluate(each, "random", 200, **options) for each in ("expert:worlds=0", tmp_path)
    )
    assert start.mean != result.gain == end.mean > 10
    assert ("start_from" in (tmp_path / "config.toml").read_text()) == (not how)


def test_ctrl_c_in_a_response_without_a_folder_names_none(monkeypatch):
    monkeypatch.setattr(rounds, "run_rounds", mock.Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt) as interrupt:
        exploit("random", steps=10)
    (note,) = interrupt.value.__notes__
    assert note.startswith("nothing was kept")


@METHODS
@pytest.mark.parametrize("steps", [5, 1001])
def test_steps_are_kept_to_within_a_batch(tmp_path, no_plots, method, steps):
    run = train(tmp_path, method=method, **SMALL | {"steps": steps, "batch_size": 128})
    assert steps <= run.history[-1].steps < steps + 128


def test_a_run_finds_its_bot_from_any_folder_and_knows_it_by_its_play(
    tmp_path, no_plots, monkeypatch
):
    bot = "class Mine:\n    def act(self, view):\n        return view.menu[{}]\n"
    (tmp_path / "work").mkdir()
    (tmp_path / "work/my_bot.py").write_text(bot.format(0))
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    tiny = SMALL | {"steps": 20, "rounds": 1, "opponents": {"my_bot.py:Mine | self | greedy": 1}}
    first = train("~/run", eval_opponent="my_bot.py", **tiny)
    resume = "import redpoint_training as r; print(r.train('run', resume=True).evaluation.mean)"
    assert float(python_with_torch(resume, tmp_path)) == first.evaluation.mean

    monkeypatch.chdir(tmp_path)
    (tmp_path / "work").rename("moved")
    moved = {
        "opponents": {"moved/my_bot.py | self | greedy": 1},
        "eval_opponent": "moved/my_bot.py",
    }
    assert train("run", resume=True, **moved).evaluation.mean == first.evaluation.mean
    (tmp_path / "moved/my_bot.py").write_text(bot.format(-1))
    with pytest.raises(ValueError, match="has changed"):
        train("run", resume=True, **moved)


def test_a_run_against_an_earlier_expert_goes_on_and_says_so(tmp_path, no_plots):
    train(tmp_path, eval_opponent="expert:worlds=0", **SMALL | {"steps": 20, "rounds": 1})
    agents = json.loads((tmp_path / "agents.json").read_text())["agents"]
    first = [
        {key: each[key] for key in ("name", "spec", "cheats", "fingerprint")} for each in agents
    ]
    (tmp_path / "agents.json").write_text(json.dumps({"format_version": 1, "agents": first}))
    with pytest.warns(UserWarning, match="'expert:worlds=0' has changed"):
        train(tmp_path, resume=True, progress=False)


def test_a_run_is_never_taken_for_the_built_in_bot_of_its_name(tmp_path, no_plots, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=r"write \./counter"):
        train("counter", **SMALL)
    assert not list(tmp_path.iterdir())
    run = train("./counter", eval_opponent="counter", **SMALL | {"steps": 20})
    assert run.evaluation.mean == evaluate(run, "builtin:counter", 20).mean < 0
