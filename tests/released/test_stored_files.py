"""What any release stored opens whole, in a new process. See tests/release_pins.py."""

import json
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

import release_pins as pins
from processes import python_with_torch
from redpoint_training import tournament, train
from redpoint_training.arena import repeat_tournament
from redpoint_training.learning.config import read_settings

HERE = Path(__file__).parent
FIRST, SECOND, THIRD = HERE / "7ac3011", HERE / "3c3dbff", HERE / "bcd04f1"
PATHS = f"import sys; sys.path[:0] = {[str(HERE), str(HERE.parent)]}\n"


def opened(folder, *names):
    """How many checks of opening.py passed in a new process. None may fail."""
    return len(
        python_with_torch(
            f"{PATHS}import opening; exit(opening.main(*{names}))", folder
        ).splitlines()
    )


@pytest.mark.parametrize(
    ("release", "checks"), [(FIRST, 12), (SECOND, 20), (THIRD, 23)], ids=["1st", "2nd", "3rd"]
)
def test_every_file_of_a_release_opens(release, checks, tmp_path):
    folder = shutil.copytree(release, tmp_path / "copy", ignore=shutil.ignore_patterns("*.onnx"))
    assert opened(folder) == checks


def test_every_file_that_is_written_today_opens(tmp_path):
    python_with_torch(
        f"{PATHS}from release_pins import *; write_files(); save(file_pins())", tmp_path
    )
    assert opened(tmp_path) == 23


def test_a_released_export_opens():
    pytest.importorskip("onnxruntime")
    assert opened(SECOND, "export.onnx") == 1


def test_an_export_that_is_written_today_opens(tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    monkeypatch.chdir(tmp_path)
    pins.write_export()
    pins.save({"agents": {"export.onnx": pins.stored_agent("export.onnx")}})
    assert opened(tmp_path) == 1


def test_stable_baselines_alone_loads_the_first_releases_models_with_their_optimiser():
    code = """if True:
        import warnings
        from sb3_contrib import MaskablePPO
        warnings.filterwarnings("error", "Could not deserialize")
        for path in ("card_policy.zip", "flat_run/best.zip"):
            optimizer = MaskablePPO.load(path).policy.optimizer
            print(type(optimizer).__name__, bool(optimizer.state))
    """
    assert python_with_torch(code, FIRST).splitlines() == ["Muon True"] * 2


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of the first release's files, as the working folder."""
    monkeypatch.chdir(shutil.copytree(FIRST, tmp_path / "copy"))


def test_a_stored_tournament_resumes_under_another_package_version(stored):
    results = Path("tournament/tournament.json")
    released = pins.numbers(json.loads(results.read_text()))
    results.write_text(json.dumps(json.loads(results.read_text()) | {"package_version": "0.0.1"}))
    result = tournament(**pins.TOURNAMENT, out="tournament", workers=1)
    pins.assert_holds(result.to_dict(), released)


def test_stored_blocks_of_a_newer_version_are_refused_and_left_alone(stored):
    path = Path("half_tournament/blocks.sqlite")
    with sqlite3.connect(path) as journal:
        journal.execute("PRAGMA user_version = 99")
    journal.close()
    before = path.read_bytes()
    with pytest.raises(ValueError, match="newer format"):
        tournament(**pins.TOURNAMENT, out="half_tournament", workers=1)
    assert path.read_bytes() == before


def first_agent(result):
    """What its name meant."""
    entry = result["agents"][0]
    return entry.get("resolved") or entry["spec"]


@pytest.mark.filterwarnings("ignore::redpoint_agents.OtherRulesWarning")
@pytest.mark.filterwarnings("ignore:.*package_version was")
@pytest.mark.parametrize("has_results", [False, True])
def test_expert_is_the_first_one_in_a_tournament_that_the_first_release_began(stored, has_results):
    call = {"agents": ["expert:worlds=0"], "vs": "greedy", "deals": 6, "rules": "players=2"}
    released = pins.numbers(json.loads(Path("expert_tournament/tournament.json").read_text()))
    again = repeat_tournament("expert_tournament").to_dict()
    if not has_results:
        Path("expert_tournament/tournament.json").unlink()
    for result in [again, *(tournament(**call, out="expert_tournament").to_dict() for _ in "12")]:
        pins.assert_holds(pins.numbers(result)["table"], released["table"])
        assert first_agent(result) == "expert_v0:worlds=0"
    assert (
        tournament(**call, out="new").to_dict()["table"][0]["mean"] != released["table"][0]["mean"]
    )
    assert first_agent(repeat_tournament("new").to_dict()) == "expert:worlds=0"


def test_expert_is_the_first_one_in_a_configuration_of_version_1(stored):
    old = 'start_from = "expert"\n[opponents]\n"expert:worlds=0 | my/expert | Expert" = 1\n'
    Path("old.toml").write_text("format_version = 1\n" + old)
    Path("typed.toml").write_text(old)
    assert read_settings("old.toml") == {
        "start_from": "expert_v0",
        "opponents": {"expert_v0:worlds=0 | my/expert | expert_v0": 1},
    }
    assert read_settings("typed.toml")["start_from"] == "expert"


def test_the_command_that_began_a_run_against_expert_resumes_it(stored):
    settings = pins.SMALL_RUN | {"steps": 100, "eval_opponent": "expert:worlds=0"}
    train("run", **settings, workers=1)
    config = Path("run/config.toml")
    config.write_text(re.sub(r"format_version = \d+", "format_version = 1", config.read_text()))
    Path("run/agents.json").unlink()
    assert train("run", resume=True, **settings).config.eval_opponent == "expert_v0:worlds=0"
