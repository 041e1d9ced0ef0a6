"""Running a method on the benchmark, in miniature."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from redpoint_env import BatchAgent
from redpoint_training import Group, Task, benchmark, compare, evaluate, load_benchmark, train
from redpoint_training.benchmarking import BenchmarkResult, baselines, one_run, suite
from redpoint_training.benchmarking.records import GiveawayScore
from redpoint_training.cli import main

SMALL = suite.Size(seeds=3, budget=1000, deals=100, curve_deals=4, giveaway_deals=2)
TINY = suite.Size(seeds=1, budget=1000, deals=100, curve_deals=4, giveaway_deals=2)
HERE = {"workers": 1, "progress": False, "against": []}
METHOD_FILE = """
def learn(task, seed, bot="counter"):
    task.spend(10)
    return bot
"""
read_the_agent = one_run._Run._giveaway


@pytest.fixture(autouse=True)
def _in_miniature(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(suite, "FULL", SMALL)
    monkeypatch.setattr(suite, "QUICK", TINY)
    monkeypatch.setattr(BenchmarkResult, "_picture", lambda self: b"")
    monkeypatch.setattr(one_run._Run, "_giveaway", lambda self, _: GiveawayScore(3 * self._seed, 1))


def careless(bot):
    def learn(task, seed):
        task.spend(10)
        return f"{bot}:epsilon={(seed + 1) / 10}"

    return learn


def test_the_figures_are_those_of_the_arena_for_groups_of_runs():
    """With one deal in each part, even the intervals are the same."""
    first = benchmark(careless("counter"), "first", **HERE)
    second = benchmark(careless("greedy"), "second", **HERE)
    groups = [
        Group([careless(bot)(Task("standard"), seed) for seed in range(3)])
        for bot in ("counter", "greedy")
    ]
    for task, rules in suite.TASKS.items():
        setting = {"deals": 100, "rules": rules, "stream": suite.STREAM}
        for name in suite.OPPONENTS:
            expected = evaluate(groups[0], suite.opponent(name, task), **setting)
            assert first.strength(task, name) == pytest.approx(
                (expected.mean, expected.ci95), abs=1e-3
            )
        gap = compare(*groups, vs=suite.opponent("network", task), **setting)
        assert first.lead_over(second, task) == pytest.approx((gap.mean, gap.ci95), abs=1e-3)
    assert first.headline.mean == pytest.approx(
        np.mean([first.strength(task).mean for task in suite.TASKS])
    )
    assert first.giveaway == pytest.approx((3, 4.303 * 3**0.5), abs=1e-2)


def test_a_method_that_yields_often_gets_a_point_in_each_tenth_and_ends_on_its_last_agent():
    def learn(task, seed):
        while not task.is_spent:
            task.spend(25)
            yield "random"
        return "counter"

    result = benchmark(learn, quick=True, **HERE)
    points = result.curves("standard").curves["learn"]
    assert [point.steps for point in points] == list(range(100, 1001, 100))
    assert max(point.mean for point in points[:-1]) < -10
    assert points[-1].mean == pytest.approx(result.strength("standard").mean, abs=1e-3)
    assert points[-1].mean > -5


def test_scoring_on_the_way_changes_none_of_the_methods_draws():
    draws = []

    def learn(task, seed, is_scored):
        task.spend(500)
        if is_scored:
            yield BatchAgent(lambda _, masks: (masks * np.random.random(masks.shape)).argmax(1))
        draws.append((random.random(), np.random.random()))
        yield "greedy"

    benchmark(lambda task, seed: learn(task, seed, True), quick=True, **HERE)
    benchmark(lambda task, seed: learn(task, seed, False), quick=True, **HERE)
    assert draws[:3] == draws[3:]


def test_only_the_two_player_agent_is_read_and_only_if_it_is_quick(monkeypatch):
    monkeypatch.setattr(one_run._Run, "_giveaway", read_the_agent)
    result = benchmark(careless("greedy"), quick=True, **HERE)
    assert [run.task for run in result.record.runs if run.giveaway] == ["two_players"]
    assert result.giveaway.mean > 0
    slow = benchmark(lambda task, _: task.spend(1) or "pimc:worlds=1", quick=True, **HERE)
    assert slow.giveaway is None
    assert "too slow to read" in str(slow)


def test_a_stopped_benchmark_carries_on_with_the_runs_that_it_lacks():
    calls = []

    def learn(task, seed):
        calls.append((task.name, seed))
        if len(calls) == 5:
            raise KeyboardInterrupt
        return careless("counter")(task, seed)

    with pytest.raises(KeyboardInterrupt, match="finished runs are kept"):
        benchmark(learn, "out", **HERE)
    with pytest.raises(FileExistsError, match="resume it"):
        benchmark(learn, "out", **HERE)
    resumed = benchmark(learn, "out", resume=True, **HERE)
    assert len(calls) == 9 + 1
    whole = benchmark(learn, "whole", **HERE)
    assert [run.scores for run in resumed.record.runs] == [run.scores for run in whole.record.runs]


def test_runs_of_another_method_are_never_mixed_in():
    Path("mine.py").write_text(METHOD_FILE)
    again = HERE | {"quick": True, "resume": True}
    benchmark("mine.py:learn", "out", **again)
    kept = Path("out/result.json").read_bytes()
    with pytest.raises(ValueError, match=r"holds runs of 'mine\.py:learn'"):
        benchmark("mine.py:learn:bot=greedy", "out", **again)
    with pytest.raises(ValueError, match="holds a quick trial"):
        benchmark("mine.py:learn", "out", resume=True, **HERE)
    Path("mine.py").write_text(METHOD_FILE.replace("counter", "greedy"))
    with pytest.raises(ValueError, match="files were changed"):
        benchmark("mine.py:learn", "out", **again)
    assert Path("out/result.json").read_bytes() == kept


def test_a_folder_with_other_files_is_left_alone():
    Path("out").mkdir()
    Path("out/report.txt").write_text("mine")
    with pytest.raises(FileExistsError, match="not empty"):
        benchmark(careless("greedy"), "out", resume=True, **HERE)
    Path("out/origin.json").write_text("{}")
    with pytest.raises(ValueError, match="not written by redpoint benchmark"):
        benchmark(careless("greedy"), "out", **HERE)
    with pytest.raises(ValueError, match="needs a folder"):
        benchmark(careless("greedy"), **HERE)


def test_a_result_is_not_overwritten_once_its_runs_have_been_tidied_away():
    benchmark(careless("greedy"), "out", quick=True, **HERE)
    for run in Path("out").glob("run-*"):
        run.unlink()
    with pytest.raises(FileExistsError, match="already holds a benchmark"):
        benchmark(careless("counter"), "out", quick=True, **HERE)


@pytest.mark.parametrize(
    ("learn", "message"),
    [
        (lambda task, seed: "greedy", "no decision that the task counted"),
        (lambda task, seed: task.spend(1), "gave no agent"),
        (lambda task, seed: task.spend(1) or 3, "gave 3, which is no agent"),
        (lambda task, seed: task.spend(1) or "oracle", "knows hidden cards"),
        (lambda task, seed: task.spend(10**6), "BudgetSpentError"),
        (lambda task, seed: 1 / 0, r"standard with seed 0: Zero.*\n.*test_running.py, line"),
    ],
)
def test_a_faulty_method_is_told_why_and_may_be_mended_in_the_same_folder(learn, message):
    with pytest.raises(ValueError, match=message):
        benchmark(learn, "out", quick=True, **HERE)
    assert benchmark(careless("greedy"), "out", quick=True, **HERE).headline.mean < 0


def test_what_is_no_method_is_refused_before_a_folder_is_made():
    with pytest.raises(TypeError, match=r"learn\(task, seed\)"):
        benchmark(lambda task: None, "out", **HERE)
    with pytest.raises(ValueError, match="self_play"):
        benchmark("selfplay", "out", **HERE)
    with pytest.raises(FileNotFoundError, match="no result at missing"):
        benchmark("self_play", "out", against="missing")
    assert not Path("out").exists()


def test_a_quick_trial_is_marked_everywhere_and_compared_with_nothing():
    trial = benchmark(careless("greedy"), "trial", quick=True, workers=1)
    assert "NOT A RESULT" in Path("trial/report.txt").read_text("utf-8")
    assert json.loads(Path("trial/result.json").read_text("utf-8"))["origin"]["quick"]
    for name in ("figures", "curves"):
        assert pd.read_csv(f"trial/{name}.csv")["quick"].all()
    whole = benchmark(careless("greedy"), "whole", **HERE)
    for one, other in ((trial, whole), (whole, "trial")):
        with pytest.raises(ValueError, match="no result"):
            one.lead_over(other)


def test_the_command_runs_a_file_and_compares_stored_results_later(capsys):
    Path("mine.py").write_text(METHOD_FILE)
    benchmark("mine.py:learn:bot=random", "weak", name="=weak\x1b[2J", **HERE)
    command = ["benchmark", "mine.py:learn", "--out", "strong", "--workers", "1", "--quiet"]
    assert main([*command, "--against", "weak"]) == 0
    report = capsys.readouterr().out
    assert "clearly ahead" in report
    assert "\x1b" not in report
    assert report == Path("strong/report.txt").read_text("utf-8")
    assert pd.read_csv("strong/figures.csv")["against"].iloc[-1].startswith("'=weak")

    assert main(["benchmark", "--show", "weak", "--against", "strong", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert shown["figures"][-1]["verdict"] == "clearly behind"
    assert shown["headline"]["mean"] == load_benchmark("weak", []).headline.mean


def test_worker_processes_give_the_same_result_as_one():
    Path("mine.py").write_text(METHOD_FILE)
    results = [
        benchmark("mine.py:learn:bot=pimc:worlds=1", quick=True, workers=workers)
        for workers in (1, 2)
    ]
    assert [run.scores for run in results[0].record.runs] == [
        run.scores for run in results[1].record.runs
    ]


def test_the_self_play_baseline_is_what_train_makes(monkeypatch):
    monkeypatch.setattr("redpoint_training.learning.training_run.folder.picture_of", lambda *_: b"")
    task = Task("two_players", seed=1, budget=3000)
    *_, agent = baselines.self_play(task, 1)
    small = {"steps": 3000, "rounds": 10, "validation_deals": 2, "eval_deals": 2}
    run = train("run", small, method="self_play", rules="players=2", seed=1, workers=1)
    agent.weights.save("baseline.safetensors")
    assert Path("baseline.safetensors").read_bytes() == Path("run/best.safetensors").read_bytes()
    assert task.spent == run.history[-1].steps
