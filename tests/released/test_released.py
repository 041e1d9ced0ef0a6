"""Programs and files that worked with the first release still do. See tests/release_pins.py."""

import json
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

import release_pins as pins
from redpoint_env import FEATURE_NAMES, FEATURE_SCALES, BatchEnv
from redpoint_env.records import RecordWriter, read_records
from redpoint_training import tournament, train
from redpoint_training.arena import repeat_tournament
from redpoint_training.learning.config import read_settings

DATA = Path(__file__).with_name("data")
VARIADIC = ("VAR_POSITIONAL", "VAR_KEYWORD")
LATER_RULES = ", black_aces='by_players', red_five_payment=10"
# These named an agent that gave wrong advice, and now default to the judge.
CORRECTED = {("rollout", "'counter'"), ("hints", "'expert'"), ("agent", "'expert'")}


def pinned(name):
    entries = json.loads((DATA / f"{name}.json").read_text())
    return pytest.mark.parametrize(("key", "released"), entries.items(), ids=entries)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of the stored files, as the working folder."""
    monkeypatch.chdir(shutil.copytree(DATA, tmp_path / "data"))


def assert_takes_every_call_of(released, now):
    positional = [each[:2] for each in released if each[1] == "POSITIONAL_OR_KEYWORD"]
    assert [each[:2] for each in now[: len(positional)]] == positional
    defaults = {name: default for name, kind, default in now if kind not in VARIADIC}
    for name, kind, default in released:
        if kind in VARIADIC:
            assert kind in [each[1] for each in now]
        else:
            today = defaults.pop(name)
            today = today and today.replace(LATER_RULES, "")
            assert default in (None, today) or (name, default) in CORRECTED
    assert None not in defaults.values(), "a new parameter needs a default"


@pinned("names")
def test_a_released_name_keeps_its_place_its_members_and_its_parameters(key, released):
    thing = pins.named(key)
    now = pins.members(thing)
    for member, parameters in released.items():
        assert member in now
        if parameters is not None:
            assert_takes_every_call_of(parameters, now[member])
    if hasattr(thing, "_fields"):
        assert list(thing._fields) == [each[0] for each in released["__new__"][1:]]


@pinned("flags")
def test_a_released_command_keeps_its_flags(key, released):
    now = pins.flags(key)
    for flag, (values, required, choices) in released.items():
        assert now[flag][0] == values
        assert now[flag][1] <= required
        assert set(now[flag][2]) >= set(choices)


def test_a_timestep_unpacks_to_five_values():
    observation, mask, player, rewards, terminated = BatchEnv(2).reset()
    shapes = [part.shape for part in (observation, mask, player, rewards, terminated)]
    assert shapes == [(2, 736), (2, 52), (2,), (2, 4), (2,)]


def test_the_features_keep_their_names_and_scales():
    released = json.loads((DATA / "features.json").read_text())
    assert list(zip(FEATURE_NAMES, FEATURE_SCALES, strict=True)) == list(released.items())


@pinned("steps")
def test_version_0_shows_and_pays_the_same_bytes(key, released):
    assert pins.seeded_steps(*key.rsplit(" ", 2)) == released


def assert_holds(now, released):
    """A later release may add keys, and another processor may round a sum differently."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_holds(now[key], value)
    elif isinstance(released, list):
        for each, old in zip(now, released, strict=True):
            assert_holds(each, old)
    else:
        assert now == pytest.approx(released, abs=1e-9)


@pinned("results")
def test_a_seed_gives_the_released_result(key, released):
    assert_holds(pins.seeded_result(*key.split()), released)


@pinned("games")
@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz", ".utf16.jsonl"])
def test_stored_records_hold_the_same_games(key, released, suffix):
    assert pins.stored_games((DATA / key).with_suffix(suffix)) == released


@pinned("agents")
def test_a_stored_agent_plays_the_same_games(key, released):
    assert pins.stored_agent(DATA / key) == released


@pytest.mark.parametrize("path", ["card_policy.zip", "flat_run/best.zip"])
@pytest.mark.filterwarnings("error:Could not deserialize")
def test_stable_baselines_loads_a_stored_model_with_its_optimiser(path):
    from sb3_contrib import MaskablePPO

    optimizer = MaskablePPO.load(DATA / path).policy.optimizer
    assert type(optimizer).__name__ == "Muon"
    assert optimizer.state


@pytest.mark.parametrize("folder", ["half_run", "flat_run"])
def test_a_stored_run_resumes(stored, folder):
    first = Path(folder, "strength.csv").read_text().splitlines()[1]
    run = train(folder, resume=True, progress=False, workers=1)
    assert [checkpoint.round for checkpoint in run.history] == [1, 2]
    assert Path(folder, "strength.csv").read_text().splitlines()[1] == first


def stored_result():
    return pins.numbers(json.loads((DATA / "tournament/tournament.json").read_text()))


@pytest.mark.filterwarnings("error")
def test_a_stored_tournament_runs_again_to_the_same_result(stored):
    assert_holds(pins.numbers(repeat_tournament("tournament").to_dict()), stored_result())


@pytest.mark.parametrize("folder", ["half_tournament", "tournament"])
def test_a_stored_tournament_resumes_with_its_blocks_and_records(stored, folder):
    with sqlite3.connect(f"{folder}/blocks.sqlite") as journal:
        (seconds,) = journal.execute("SELECT seconds / decisions FROM blocks").fetchone()
    journal.close()
    Path(f"{folder}.jsonl").unlink()  # So the games must come from the stored blocks.
    result = tournament(**pins.TOURNAMENT, out=folder, record=f"{folder}.jsonl", workers=1)
    assert_holds(pins.numbers(result.to_dict()), stored_result())
    assert np.isclose(result.table["random", "greedy"].seconds_per_decision, seconds, 1e-12, 0)
    assert list(read_records(f"{folder}.jsonl")) == list(read_records(DATA / "tournament.jsonl"))


def test_a_stored_tournament_resumes_under_another_package_version(stored):
    results = Path("tournament/tournament.json")
    results.write_text(json.dumps(json.loads(results.read_text()) | {"package_version": "0.0.1"}))
    result = tournament(**pins.TOURNAMENT, out="tournament", workers=1)
    assert_holds(pins.numbers(result.to_dict()), stored_result())


def test_stored_blocks_of_a_newer_version_are_refused_and_left_alone(stored):
    path = Path("half_tournament/blocks.sqlite")
    with sqlite3.connect(path) as journal:
        journal.execute("PRAGMA user_version = 99")
    journal.close()
    before = path.read_bytes()
    with pytest.raises(ValueError, match="newer format"):
        tournament(**pins.TOURNAMENT, out="half_tournament", workers=1)
    assert path.read_bytes() == before


@pytest.mark.filterwarnings("ignore::redpoint_agents.OtherRulesWarning")
@pytest.mark.parametrize("has_results", [False, True])
def test_expert_is_the_first_one_in_a_tournament_that_the_first_release_began(stored, has_results):
    call = {"agents": ["expert:worlds=0"], "vs": "greedy", "deals": 6, "rules": "players=2"}
    released = pins.numbers(json.loads(Path("expert_tournament/tournament.json").read_text()))
    again = repeat_tournament("expert_tournament").to_dict()
    if not has_results:
        Path("expert_tournament/tournament.json").unlink()
    for result in [again, *(tournament(**call, out="expert_tournament").to_dict() for _ in "12")]:
        assert_holds(pins.numbers(result)["table"], released["table"])
        assert result["agents"][0]["spec"] == "expert_v0:worlds=0"
    assert (
        tournament(**call, out="new").to_dict()["table"][0]["mean"] != released["table"][0]["mean"]
    )
    assert repeat_tournament("new").to_dict()["agents"][0]["spec"] == "expert:worlds=0"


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
    config.write_text(config.read_text().replace("format_version = 2", "format_version = 1"))
    Path("run/agents.json").unlink()
    assert train("run", resume=True, **settings).config.eval_opponent == "expert_v0:worlds=0"


def test_a_game_under_the_first_rules_is_written_as_the_first_release_wrote_it(tmp_path):
    with RecordWriter(tmp_path / "games.jsonl") as writer:
        for record in read_records(DATA / "games.jsonl"):
            writer.write(record)
    assert (tmp_path / "games.jsonl").read_bytes() == (DATA / "games.jsonl").read_bytes()
