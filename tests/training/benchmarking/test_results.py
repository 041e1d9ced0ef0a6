"""What version 1 froze, and reading a stored result."""

import hashlib
import json

import pytest

from redpoint_training import evaluate, load_benchmark
from redpoint_training.benchmarking import suite
from redpoint_training.benchmarking.result import BASELINES, baseline_file

# If one of these changes, stored results no longer compare. Make a new version instead.
SCORES_OF_GREEDY = {
    "standard": "17cff96ad5dcd616",
    "two_players": "9dd6407fdcaed170",
    "optional_capture": "29197859b2c82e24",
}


@pytest.mark.parametrize("task", suite.TASKS)
def test_the_deals_and_the_opponents_of_version_1_never_change(task):
    digest = hashlib.sha256()
    for name in suite.OPPONENTS:
        vs = suite.opponent(name, task)
        result = evaluate("greedy", vs, 200, rules=suite.TASKS[task], stream=suite.STREAM)
        digest.update((result.adjusted * 1000).round().astype("<i8").tobytes())
    assert digest.hexdigest()[:16] == SCORES_OF_GREEDY[task]
    assert suite.Size(5, 2_000_000, 10_000, 500, 20) == suite.FULL


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_is_a_whole_result_that_kept_to_the_budget(name):
    result = load_benchmark(name)
    assert result.name == name
    for run in result.record.runs:
        assert 0 <= run.curve[-1].decisions - 2_000_000 <= suite.GRACE
    report = str(result)
    assert all(other in report for other in BASELINES)
    assert result.lead_over(name).mean == 0


def test_the_picture_has_every_baselines_curve_in_every_task():
    figure = load_benchmark("self_play").plot()
    assert [axes.get_title(loc="left") for axes in figure.axes] == list(suite.TASKS)
    assert [text.get_text().split()[0] for text in figure.legends[0].texts] == list(BASELINES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_result_opens_as_an_editor_or_a_shell_saves_it(tmp_path, encoding):
    text = json.dumps(load_benchmark("ppo_mlp").to_dict(), indent=2)
    (tmp_path / "result.json").write_text(text, encoding, newline="\r\n")
    assert load_benchmark(tmp_path).record == load_benchmark("ppo_mlp").record


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda result: result["runs"].pop(), "each task once with each seed"),
        (lambda result: result["runs"][0].update(seed=1), "each task once with each seed"),
        (lambda result: result["runs"][0]["scores"].pop("counter"), "each opponent"),
        (lambda result: result["runs"][0]["scores"]["network"].pop(), "length >= 100"),
        (lambda result: result["runs"][0].update(no_points_rate=float("nan")), "no_points_rate"),
        (lambda result: result["origin"].update(benchmark_version=2), "benchmark version 2"),
        (lambda result: result.update(format_version=99), "newer format"),
        (lambda result: result.update(format="redpoint-run"), "not written by redpoint benchmark"),
    ],
)
def test_a_damaged_result_is_refused_with_its_cause(tmp_path, damage, message):
    result = json.loads(baseline_file("ppo_mlp").read_text("utf-8"))
    damage(result)
    (tmp_path / "result.json").write_text(json.dumps(result), "utf-8")
    with pytest.raises(ValueError, match=message):
        load_benchmark(tmp_path)


def test_a_folder_with_a_baselines_name_is_not_mistaken_for_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "self_play").mkdir()
    (tmp_path / "self_play/result.json").write_bytes(baseline_file("ppo_mlp").read_bytes())
    with pytest.raises(ValueError, match="both a baseline and a result"):
        load_benchmark("self_play")
    assert load_benchmark("./self_play").name == "ppo_mlp"
