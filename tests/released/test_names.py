"""A program that follows a release's docs keeps working. See tests/release_pins.py."""

import json
from pathlib import Path

import pytest

import release_pins as pins
from redpoint_env import FEATURE_NAMES, FEATURE_SCALES, BatchEnv
from redpoint_training import generate

RELEASES = [Path(__file__).with_name(commit) for commit in ("3c3dbff", "bcd04f1")]
VARIADIC = ("VAR_POSITIONAL", "VAR_KEYWORD")
# What was changed on purpose, each with its upgrade step in the changelog: "name.member" for a
# member that is gone, "name.member.parameter" for a new default. A call is the member "()".
CHANGED = {
    "TrainConfig.().batch_size",
    "TrainConfig.().opponents",
    "TrainConfig.().validation_deals",
    "exploit.().deals",
    "exploit.().method",
    "exploit.().minutes",
}


def pinned(name):
    cases = [
        pytest.param(key, released, id=f"{release.name}-{key}")
        for release in RELEASES
        for key, released in json.loads((release / f"{name}.json").read_text()).items()
    ]
    return pytest.mark.parametrize(("key", "released"), cases)


def assert_takes_every_call_of(released, now, name):
    positional = [each[:2] for each in released if each[1] == "POSITIONAL_OR_KEYWORD"]
    assert [each[:2] for each in now[: len(positional)]] == positional
    defaults = {parameter: default for parameter, kind, default in now if kind not in VARIADIC}
    for parameter, kind, default in released:
        if kind in VARIADIC:
            assert kind in [each[1] for each in now]
        else:
            today = defaults.pop(parameter)
            assert default in (None, today) or f"{name}.{parameter}" in CHANGED, parameter
    assert None not in defaults.values(), "a new parameter needs a default"


@pinned("names")
def test_a_documented_name_keeps_its_place_its_members_and_its_parameters(key, released):
    module, name = key.split(":")
    pytest.importorskip(module, exc_type=ImportError)
    thing = pins.named(key)
    now = pins.members(thing)
    for member, parameters in released.items():
        if f"{name}.{member}" in CHANGED:
            continue
        if member == "_fields":
            assert list(thing._fields[: len(parameters)]) == parameters
        elif parameters is None:
            assert member in now or f" {member}: " in thing.__doc__
        else:
            today = now[member] if member in now else pins.parameters(getattr(thing, member))
            assert_takes_every_call_of(parameters, today, f"{name}.{member}")


@pinned("flags")
def test_a_command_keeps_its_flags(key, released):
    now = pins.flags(key)
    for flag, (values, required, choices) in released.items():
        assert now[flag][0] == values or (now[flag][0] == "*" and not flag.startswith("-"))
        assert now[flag][1] <= required
        assert set(now[flag][2]) >= set(choices)


def test_a_timestep_unpacks_to_five_values():
    observation, mask, player, rewards, terminated = BatchEnv(2).reset()
    shapes = [part.shape for part in (observation, mask, player, rewards, terminated)]
    assert shapes == [(2, 736), (2, 52), (2,), (2, 4), (2,)]


def test_offline_arrays_unpack_to_eight_values():
    data = generate("greedy", 1, values=True, state=True)
    observations, *_, seats = data
    assert (len(_), observations is data.observations, seats is data.seats) == (6, True, True)


def test_the_features_keep_their_names_and_scales():
    released = json.loads((RELEASES[0] / "features.json").read_text())
    assert list(zip(FEATURE_NAMES, FEATURE_SCALES, strict=True)) == list(released.items())
