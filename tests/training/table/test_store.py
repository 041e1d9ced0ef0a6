import errno
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from recorded import random_records, save
from redpoint_env.records import RecordWriter, read_records
from redpoint_training.cli.options import opponents_of
from redpoint_training.table.sittings.manager import SittingManager
from redpoint_training.table.sittings.store import Store
from redpoint_training.table.web.server import secret_for
from sittings import play_a_deal

VERSION_1 = Path(__file__).parent / "data" / "version_1"  # Release 0.2.0 wrote these.


def in_a_new_process(path):
    """Each sitting's rules, line-ups, weights, lead, number of deals and totals."""
    script = """if True:
        import json, sys
        from redpoint_training.table.sittings.manager import SittingManager
        sheets = SittingManager("counter", record=sys.argv[1], name="小明").sheets.values()
        print(json.dumps([
            [str(s.rules), s.setup.tables, s.setup.weights, s.setup.lead, len(s.deals), s.totals]
            for s in sheets
        ]))
    """
    return json.loads(subprocess.check_output([sys.executable, "-W", "error", "-c", script, path]))


def sizes(manager):
    return [len(sheet.deals) for sheet in manager.sheets.values()]


def test_every_sitting_is_kept_in_one_file_with_the_latest_last(data):
    manager = play_a_deal(
        play_a_deal(SittingManager({"greedy": 3, "random": 1}, rules="players=3"))
    )
    first = manager.sheet
    manager.new_sitting(["counter"], "players=2", "pass")
    second = play_a_deal(manager).sheet
    manager.resume(first)
    play_a_deal(manager)
    assert [each.name for each in data.iterdir()] == ["games.jsonl"]
    assert list(read_records(data / "games.jsonl")) == manager.finished
    assert in_a_new_process(data / "games.jsonl") == [
        ["players=2", [["counter"]], [1], "pass", 1, second.totals],
        ["players=3", [["greedy"] * 2, ["random"] * 2], [3, 1], "draw", 3, manager.sitting.totals],
    ]


def test_version_1_opens_whole_and_goes_on(tmp_path):
    path = shutil.copytree(VERSION_1, tmp_path / "old") / "games.jsonl"
    manager = SittingManager(record=path)  # The person's name is found in the old sitting.
    assert [deal for each in manager.sheets.values() for deal in each.deals] == [
        *read_records(path)
    ]
    manager.resume(manager.sheet_to_offer)
    assert manager.sitting.totals == pytest.approx([-77 / 3, 160 / 3, -83 / 3])
    (deal,) = play_a_deal(manager).finished
    assert deal.leader == (manager.sheet.deals[2].leader + 1) % 3
    mix = [["greedy"] * 2, ["random"] * 2]
    assert in_a_new_process(path) == [
        ["default", [["greedy"] * 3], [1], "draw", 3, [42, -6, -26, -10]],
        ["players=2", [["bot.py:Bot"]], [1], "draw", 1, [54, -54]],
        ["capture=optional,players=3", mix, [2, 3], "pass", 4, manager.sitting.totals],
    ]
    for file in VERSION_1.iterdir():
        assert (path.parent / file.name).read_bytes().startswith(file.read_bytes())


def test_a_sitting_that_version_1_forgot_can_go_on_too(data):
    shutil.copy(VERSION_1 / "games.jsonl", data)
    manager = SittingManager()
    manager.resume(manager.other_sheets[-1])
    play_a_deal(manager)
    assert sizes(SittingManager()) == [1, 1, 2, 4]


def test_version_1_keeps_a_deal_that_its_records_lack_and_none_once_they_are_deleted(data):
    shutil.copy(VERSION_1 / "games.jsonl.sitting", data)
    lines = (VERSION_1 / "games.jsonl").read_bytes().splitlines(keepends=True)
    (data / "games.jsonl").write_bytes(lines[4] + lines[6])
    assert sizes(SittingManager()) == [3]
    (data / "games.jsonl").unlink()
    play_a_deal(SittingManager("greedy"))
    assert sizes(SittingManager()) == [1]


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1}', json.dumps({"version": 99})])
def test_a_damaged_file_of_version_1_costs_no_deal(data, content):
    shutil.copy(VERSION_1 / "games.jsonl", data)
    (data / "games.jsonl.sitting").write_text(content)
    with pytest.warns(UserWarning, match="passed over"):
        assert sum(sizes(SittingManager())) == 7


@pytest.mark.parametrize(
    ("old", "new", "fault", "left"),
    [
        ('"scores":[', '"scores":[1', "line 2: ", [2]),
        ('sitting":{"version":2', 'sitting":{"version":9', "line 2, .*upgrade", [1, 2]),
    ],
)
def test_a_damaged_line_costs_no_other(data, old, new, fault, left):
    play_a_deal(play_a_deal(play_a_deal(SittingManager("greedy", seed=0))))
    first, second, third = (data / "games.jsonl").read_text().splitlines(keepends=True)
    (data / "games.jsonl").write_text(first + second.replace(old, new) + third)
    with pytest.warns(UserWarning, match=fault):
        assert sizes(SittingManager()) == left


def test_a_file_that_another_tool_saved_has_the_same_sittings(data):
    setup = play_a_deal(SittingManager("greedy")).sheet.setup
    fields = json.loads((data / "games.jsonl").read_text(), parse_int=float)
    text = json.dumps(fields, sort_keys=True) + "\r\n"
    (data / "games.jsonl").write_bytes(text.encode("utf-8-sig"))
    assert SittingManager().sheet_to_offer.setup == setup


def test_games_between_bots_in_the_same_file_are_no_sittings(tmp_path):
    path = save(tmp_path / "games.gz", random_records(3))
    play_a_deal(SittingManager("greedy", record=path, name="Ann"))
    assert sizes(SittingManager(record=path)) == [1]


def test_a_mix_too_long_for_a_line_goes_on_with_those_who_played(data):
    class Long:
        def __init__(self, number):
            self.name = f"{number:900}"

        def act(self, view):
            return view.legal_actions[0]

    (deal,) = play_a_deal(SittingManager({Long(number): 1 for number in range(30)})).finished
    assert list(read_records(data / "games.jsonl")) == [deal]
    assert SittingManager().other_sheets[0].setup.tables == [list(deal.players[1:])]


@pytest.mark.parametrize("kind", ["alone", "line-up", "mix"])
def test_a_stored_sitting_seats_no_file_until_its_own_options_name_it_again(tmp_path, kind):
    bot = tmp_path / "my bot.py"
    bot.write_text("class Bot:\n    def act(self, view):\n        return view.legal_actions[0]\n")
    name = f"{bot}:Bot"
    forms = {"alone": name, "line-up": [name, "greedy"], "mix": {name: 0.1, ("greedy", name): 2}}
    play_a_deal(SittingManager(forms[kind], rules="players=3"))
    without = SittingManager("greedy")
    key, options = without.other_sheets[0].how_to_resume
    assert (without.sheet_to_offer, key) == (None, "startAgain")
    _, *words, _, rules = shlex.split(options)
    again = SittingManager(opponents_of(words), rules=rules)
    assert again.fits_options(again.sheet_to_offer)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("written", [0, 100, -1, 10_000])
def test_a_deal_whose_write_fails_is_kept_later_once_and_in_order(data, monkeypatch, written):
    def fail(writer, line):
        writer._file.write(line[:written])
        raise OSError(errno.ENOSPC, "No space left on device")

    manager = play_a_deal(SittingManager("greedy"))
    with monkeypatch.context() as full:
        full.setattr(RecordWriter, "_append", fail)
        play_a_deal(manager)
    assert (manager.store.unkept.deals, manager.store.unkept.cause) == (1, "diskFull")
    play_a_deal(manager)
    assert (manager.store.unkept, list(read_records(data / "games.jsonl"))) == (
        None,
        manager.finished,
    )


def test_the_file_stays_where_it_was_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manager = SittingManager("greedy", record="mine.jsonl")
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    assert play_a_deal(manager).finished == list(read_records(tmp_path / "mine.jsonl"))


def test_the_secret_lasts_is_private_and_is_never_empty(data):
    secret = secret_for(Store(None))
    assert secret_for(Store(None)) == secret != secret_for(Store(False))
    assert sys.platform == "win32" or not (data / "secret").stat().st_mode & 0o077
    (data / "secret").write_text("")
    assert len(secret_for(Store(None))) == len(secret)
