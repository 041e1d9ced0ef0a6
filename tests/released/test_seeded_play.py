"""A seed gives what it gave in every release. See tests/release_pins.py."""

import json
from pathlib import Path

import pytest

import release_pins as pins


def pinned(name):
    """Each case, with what each release gave for it."""
    cases = {}
    for path in sorted(Path(__file__).parent.glob(f"*/{name}.json")):
        for key, released in json.loads(path.read_text()).items():
            cases.setdefault(key, []).append(released)
    return pytest.mark.parametrize(("key", "releases"), cases.items(), ids=cases)


@pinned("steps")
def test_seeded_play_shows_and_pays_the_same_bytes(key, releases):
    assert {pins.digest(pins.STEPS[key]())} == set(releases)


@pinned("results")
def test_a_seed_gives_the_released_result(key, releases):
    now = pins.RESULTS[key]()
    for released in releases:
        pins.assert_holds(now, pins.numbers(released))
