import json
import subprocess
import sys

import pytest

from redpoint_env.records import read_records
from redpoint_training.table.room import Room
from redpoint_training.table.store import Store


def play_a_deal(room):
    room.sitting.deal()
    while room.sitting.is_open:
        if room.sitting.awaits_bot:
            room.play_bot()
        else:
            room.move(room.sitting.view.menu[0])
    return room


def test_a_sitting_goes_on_in_a_new_process_with_its_mix_its_rules_and_its_totals():
    room = play_a_deal(play_a_deal(Room({"greedy": 3, "random": 1}, rules="players=3")))
    script = (
        "from redpoint_training.table.room import Room; old = Room('counter').earlier; "
        "print(old.totals, old.opponents.weights, old.rules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == f"{room.sitting.totals} [3.0, 1.0] players=3"


def test_a_stored_sitting_seats_no_file_that_was_not_named_again(tmp_path):
    bot = tmp_path / "bot.py"
    bot.write_text("class Bot:\n    def act(self, view):\n        return view.legal_actions[0]\n")
    play_a_deal(Room(f"{bot}:Bot"))
    assert (Room("greedy").earlier, Room(f"{bot}:Bot").earlier.number) == (None, 1)


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1}', json.dumps({"version": 99})])
def test_a_damaged_sitting_costs_only_the_offer(data, content):
    play_a_deal(Room("greedy"))
    (data / "games.jsonl.sitting").write_text(content)
    with pytest.warns(UserWarning, match="cannot go on"):
        assert play_a_deal(Room("greedy")).sittings[1:] == []
    assert len(list(read_records(data / "games.jsonl"))) == 2


def test_the_file_stays_where_it_was_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    room = Room("greedy", record="mine.jsonl")
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    assert play_a_deal(room).finished == list(read_records(tmp_path / "mine.jsonl"))


def test_the_secret_lasts_is_private_and_is_never_empty(data):
    secret = Store(None).secret()
    assert Store(None).secret() == secret != Store(False).secret()
    assert sys.platform == "win32" or not (data / "secret").stat().st_mode & 0o077
    (data / "secret").write_text("")
    assert len(Store(None).secret()) == len(secret)
