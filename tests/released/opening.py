"""Open every stored file in the working folder, and fail if one is not as its writer saw it.

Runs and tournaments are resumed, so give it a copy. Arguments name the checks to run.
"""

import contextlib
import csv
import json
import sqlite3
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np

import release_pins as pins
from redpoint_env.records import read_records
from redpoint_training import generate, tournament
from redpoint_training.arena import repeat_tournament


def read(path):
    return json.loads(Path(path).read_text())


def holds_its_games(path):
    assert pins.stored_games(path) == read("games.json")["games.jsonl"]


def holds_its_positions(path):
    assert pins.stored_positions(path) == read("positions.json")[path]


def holds_its_arrays(folder):
    (piece,) = read(f"{folder}/dataset.json")["pieces"]
    now = generate("counter", 20, encoding="menu", values=True)
    with np.load(f"{folder}/{piece}") as arrays:
        assert len(arrays) >= 9
        for name in arrays:
            np.testing.assert_allclose(arrays[name], getattr(now, name), atol=1e-5)


def plays_the_same_games(path):
    assert pins.stored_agent(path) == read("agents.json")[path]


def resumes_its_rounds(folder):
    from redpoint_training import train

    def first_round():
        return next(csv.DictReader(Path(folder, "strength.csv").read_text().splitlines()))

    before = first_round()
    # A run knows its opponent's file by a full path, and this is a copy in another place.
    has_file = "bot.py" in Path(folder, "config.toml").read_text()
    moved = {"opponents": pins.HALF_RUNS[folder]["opponents"]} if has_file else {}
    run = train(folder, resume=True, progress=False, workers=1, **moved)
    assert [checkpoint.round for checkpoint in run.history] == [1, 2]
    assert first_round().items() >= before.items()


def runs_again(folder):
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", r".*: package_version was [\d.]+, and is now [\d.]+$")
        again = repeat_tournament(folder, workers=1)
    pins.assert_holds(again.to_dict(), pins.numbers(read(f"{folder}/tournament.json")))


def resumes_its_blocks(folder):
    with contextlib.closing(sqlite3.connect(f"{folder}/blocks.sqlite")) as journal:
        (seconds,) = journal.execute("SELECT seconds / decisions FROM blocks").fetchone()
    is_of_networks = folder == "networks_tournament"
    whole = folder.removeprefix("half_")
    released = pins.numbers(read(f"{whole}/tournament.json"))
    call = pins.NETWORKS if is_of_networks else pins.TOURNAMENT | {"record": f"{folder}.new.jsonl"}
    result = tournament(**call, out=folder, workers=1)
    pins.assert_holds(result.to_dict(), released)
    # A block that was played again would have another time.
    first = result.table[call["agents"][0], "greedy"]
    assert np.isclose(first.seconds_per_decision, seconds, 1e-12, 0)
    if not is_of_networks:
        assert list(read_records(call["record"])) == list(read_records("tournament.jsonl"))


def checks():
    def each(check, pattern):
        return [(check, str(path)) for path in sorted(Path().glob(pattern))]

    yield from each(holds_its_games, "games*.jsonl*")
    yield from each(holds_its_positions, "positions.txt")
    yield from each(holds_its_arrays, "data_set")
    for path in read("agents.json"):
        if Path(path).exists():
            yield plays_the_same_games, path
    yield from each(resumes_its_rounds, "*_run")
    yield from each(runs_again, "tournament") + each(runs_again, "networks_tournament")
    for folder in ("half_tournament", "tournament", "networks_tournament"):
        yield from each(resumes_its_blocks, folder)


def main(*names):
    failures = 0
    for check, path in checks():
        if names and path not in names:
            continue
        try:
            check(path)
        except Exception:
            failures += 1
            print(f"{path} {check.__name__}? {traceback.format_exc()}", file=sys.stderr)
        else:
            print(path, check.__name__)
    return failures


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
