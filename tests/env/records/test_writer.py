import gzip
import json
import sys

import gymnasium
import pytest

from recorded import random_records, save
from redpoint_env import Game, Rules, redpoint_v0
from redpoint_env.records import (
    RecordWriter,
    TruncatedRecordsWarning,
    games_table,
    read_records,
    record_games,
    write_csv,
)

RECORDS = random_records(4)
with_cuts = pytest.mark.filterwarnings("ignore::redpoint_env.records.TruncatedRecordsWarning")
without_cuts = pytest.mark.filterwarnings("error::redpoint_env.records.TruncatedRecordsWarning")
either_kind = pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])


@either_kind
@without_cuts
def test_a_writer_appends_to_the_games_already_there(tmp_path, name):
    save(tmp_path / name, [])
    save(tmp_path / name, RECORDS[:2])
    assert list(read_records(save(tmp_path / name, RECORDS[2:]))) == RECORDS


@either_kind
@with_cuts
def test_each_game_is_readable_as_soon_as_it_is_written(tmp_path, name):
    with RecordWriter(tmp_path / name) as writer:
        for count, record in enumerate(RECORDS, 1):
            writer.write(record)
            assert list(read_records(tmp_path / name)) == RECORDS[:count]


@either_kind
@with_cuts
def test_appending_after_a_kill_at_any_moment_keeps_every_whole_game(tmp_path, name):
    path = save(tmp_path / name, RECORDS[:2])
    content = path.read_bytes()
    for length in [*range(12), *range(12, len(content), 29), len(content) - 1]:
        path.write_bytes(content[:length])
        if content[:length] == b"\x1f":  # One byte of gzip's header is not known for one.
            continue
        whole = list(read_records(path))
        assert list(read_records(save(path, RECORDS[2:]))) == whole + RECORDS[2:]


@either_kind
@without_cuts
def test_dropping_half_a_game_is_warned_of_and_leaves_a_clean_file(tmp_path, name):
    path = save(tmp_path / name, RECORDS[:2])
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.warns(TruncatedRecordsWarning, match="cut off"):
        save(path, RECORDS[2:])
    assert list(read_records(path)) == [RECORDS[0], *RECORDS[2:]]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@without_cuts
def test_a_last_game_without_its_newline_is_kept(tmp_path, pack):
    path = save(tmp_path / "games.jsonl", RECORDS[:2])
    path.write_bytes(pack(path.read_bytes().rstrip()))
    assert list(read_records(save(path, RECORDS[2:]))) == RECORDS


@pytest.mark.parametrize(
    "content",
    [
        b"my notes",
        b'{"my": "notes"',
        b'{"version":3}\n',
        gzip.compress(b"notes\n"),
        "{".encode("utf-16"),
    ],
    ids=["text", "unfinished json", "newer format", "gzip", "utf-16"],
)
def test_a_file_that_is_not_records_is_left_alone(tmp_path, content):
    path = tmp_path / "games.jsonl"
    path.write_bytes(content)
    with pytest.raises(ValueError, match="add to"):
        RecordWriter(path)
    assert path.read_bytes() == content


@without_cuts
def test_writers_may_share_a_plain_file(tmp_path):
    path = tmp_path / "games.jsonl"
    with RecordWriter(path) as first, RecordWriter(path) as second:
        for writer, record in zip((first, second) * 2, RECORDS, strict=True):
            writer.write(record)
    assert list(read_records(path)) == RECORDS


@pytest.mark.skipif(sys.platform == "win32", reason="it takes a file lock")
@without_cuts
def test_a_second_writer_of_a_gzip_file_is_refused(tmp_path):
    path = tmp_path / "games.jsonl.gz"
    with RecordWriter(path) as writer:
        with pytest.raises(ValueError, match="another writer"):
            RecordWriter(path)
        writer.write(RECORDS[0])
    assert list(read_records(path)) == RECORDS[:1]


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert list(read_records(save("~/games.jsonl", RECORDS))) == RECORDS
    with pytest.raises(ValueError, match="holds records"):
        write_csv(games_table("~/games.jsonl"), "~/games.jsonl")
    assert list(read_records(tmp_path / "games.jsonl")) == RECORDS


def test_a_writer_says_what_it_cannot_do(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        RecordWriter(tmp_path / "absent" / "games.jsonl")
    with RecordWriter(tmp_path / "games.jsonl") as writer, pytest.raises(TypeError, match="Record"):
        writer.write(Game(seed=0))
    with pytest.raises(ValueError, match="closed"):
        writer.write(RECORDS[0])


def test_each_finished_aec_deal_is_recorded_once(tmp_path):
    env = record_games(redpoint_v0.env(Rules(players=3)), tmp_path / "games.jsonl", list("abc"))
    scores = []
    for seed in range(3):
        env.reset(seed=99)
        env.step(env.view().legal_actions[0])  # An abandoned deal.
        env.reset(seed=seed)
        for _ in env.agent_iter():
            observation, _, terminated, _, _ = env.last()
            env.step(None if terminated else observation["action_mask"].argmax())
        scores.append(tuple(env.game.scores))
    env.close()
    records = list(read_records(tmp_path / "games.jsonl"))
    assert [(r.scores, r.players) for r in records] == [(each, tuple("abc")) for each in scores]


@pytest.mark.parametrize("names", [None, ["me", "left", "across", "right"]])
def test_the_names_follow_the_learner_round_the_seats(tmp_path, names):
    env = gymnasium.make("RedPoint-v0", opponents=["greedy", "random", "greedy"])
    env = record_games(env, tmp_path / "games.jsonl", names)
    rewards = []
    for deal in range(4):
        _, info = env.reset(seed=0 if deal == 0 else None)
        terminated = False
        while not terminated:
            _, reward, terminated, _, info = env.step(info["action_mask"].argmax())
        rewards.append(reward)
    env.close()
    lines = [json.loads(line) for line in (tmp_path / "games.jsonl").read_text().splitlines()]
    assert [line["scores"][seat] for seat, line in enumerate(lines)] == rewards
    for seat, line in enumerate(lines):
        from_learner = line["players"][seat:] + line["players"][:seat]
        assert from_learner == (names or ["learner", "greedy", "random", "greedy"])


def test_what_is_no_environment_is_refused_before_the_file_is_touched(tmp_path):
    with pytest.raises(TypeError, match="record_games takes"):
        record_games(Game(seed=0), tmp_path / "games.jsonl")
    with pytest.raises(ValueError, match="4 names"):
        record_games(redpoint_v0.env(), tmp_path / "games.jsonl", ["a"])
    assert not list(tmp_path.iterdir())
