"""A bot in a file, and the modules beside it."""

import pickle
import sys

import cloudpickle
import gymnasium
import pytest

from processes import python
from redpoint_agents import make
from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_env import Game

VIEW = Game(seed=0).view()
BOT = """
{top}
class Bot:
    def __init__(self):
        {made}
    def act(self, view):
        {late}
        return view.menu[{place}]
"""
WAYS = {
    "from": {"top": "from helper import PLACE", "place": "PLACE"},
    "import": {"top": "import os, helper", "place": "helper.PLACE"},
    "late": {"late": "import helper as h", "place": "h.PLACE"},
    "dotted": {"top": "import parts.inner", "place": "parts.inner.PLACE"},
    "by name": {"made": "self.at = __import__('helper').PLACE", "place": "self.at"},
}


def write_bot(folder, slot, way="from", name="bot.py"):
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    (folder / "helper.py").write_text(f"PLACE = {slot}\n")
    (folder / "parts" / "inner.py").write_text("from helper import PLACE\n")
    (folder / name).write_text(BOT.format(**{"top": "", "made": "pass", "late": ""} | WAYS[way]))
    return folder / name


def slot_of(bot):
    return VIEW.menu.index(bot.act(VIEW))


@pytest.mark.parametrize("way", WAYS)
def test_each_copy_of_a_folder_has_its_own_helpers(tmp_path, way):
    path = list(sys.path)
    bots = [make(write_bot(tmp_path / f"copy{slot}", slot, way)) for slot in (1, 2)]
    assert [slot_of(bot) for bot in bots] == [1, 2]
    assert (sys.path, "helper" in sys.modules) == (path, False)


def test_a_helper_that_has_changed_is_read_again(tmp_path):
    assert [slot_of(make(write_bot(tmp_path, slot))) for slot in (1, 2, 1)] == [1, 2, 1]


def test_a_helper_that_the_user_imported_is_shared_with_its_own_bot_alone(tmp_path, monkeypatch):
    mine, other = write_bot(tmp_path / "mine", 1, "late"), write_bot(tmp_path / "old", 2, "by name")
    monkeypatch.syspath_prepend(mine.parent)
    helper = __import__("helper")
    try:
        helper.PLACE = 3
        assert [slot_of(make(file)) for file in (mine, other)] == [3, 2]
        assert sys.modules["helper"] is helper
    finally:
        del sys.modules["helper"]


def test_a_library_comes_before_a_neighbour_of_its_name(tmp_path):
    for name in ("random", "numpy"):
        (tmp_path / f"{name}.py").write_text("1 / 0")
    file = write_bot(tmp_path, 1)
    file.write_text("import random, numpy\n" + file.read_text())
    assert slot_of(make(file)) == 1


def test_a_bots_own_pickle_holds_its_own_helpers_classes(tmp_path):
    (tmp_path / "kinds.py").write_text("import enum\nMood = enum.Enum('Mood', 'BOLD')\n")
    (tmp_path / "mood.pkl").write_bytes(b"ckinds\nMood\n(I1\ntR.")
    top = "import kinds, pickle, pathlib\nSAVED = pathlib.Path(__file__).with_name('mood.pkl')"
    made = "self.at = int(pickle.loads(SAVED.read_bytes()) is kinds.Mood.BOLD)"
    (tmp_path / "bot.py").write_text(BOT.format(top=top, made=made, late="", place="self.at"))
    assert slot_of(make(tmp_path / "bot.py")) == 1


def test_whatever_holds_a_bot_opens_in_a_new_process_and_another_folder(tmp_path):
    files = [write_bot(tmp_path / f"v{slot}", slot, "late", "my-bot.v2.py") for slot in (1, 2)]
    held = [make(file) for file in files], gymnasium.make("RedPoint-v1", opponents=files[0])
    (tmp_path / "held.pkl").write_bytes(pickle.dumps(held) + cloudpickle.dumps(held))
    code = """if True:
        import pickle
        with open("held.pkl", "rb") as file:
            for bots, env in pickle.load(file), pickle.load(file):
                from redpoint_env import Game
                view = Game(seed=0).view()
                print(*(view.menu.index(bot.act(view)) for bot in bots), end=" ")
    """
    assert python(code, tmp_path) == "1 2 1 2"


@pytest.mark.parametrize("way", ["from", "late", "dotted"])
def test_a_fingerprint_follows_the_helpers_and_not_the_folder(tmp_path, way):
    files = [
        write_bot(tmp_path / name, slot, way) for name, slot in zip("abc", (1, 1, 2), strict=True)
    ]
    digests = [files_digest(file) for file in files]
    assert digests[0] == digests[1] != digests[2]


def test_a_files_fingerprint_runs_none_of_it(tmp_path):
    (tmp_path / "bot.py").write_text("import helper\n1 / 0")
    (tmp_path / "helper.py").write_text("1 / 0")
    assert len(files_digest(f"{tmp_path}/bot.py:Bot:depth=2")) == 16


def test_a_copy_that_would_get_anothers_module_through_sys_path_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    top = "import sys, pathlib\nsys.path.insert(0, str(pathlib.Path(__file__).with_name('lib')))"
    for slot in (1, 2):
        (tmp_path / f"v{slot}" / "lib").mkdir(parents=True)
        (tmp_path / f"v{slot}" / "lib" / "tactics.py").write_text(f"PLACE = {slot}")
        source = BOT.format(
            top=top + "\nimport tactics", made="pass", late="", place="tactics.PLACE"
        )
        (tmp_path / f"v{slot}" / "bot.py").write_text(source)
    try:
        assert slot_of(make(tmp_path / "v1" / "bot.py")) == 1
        with pytest.raises(ValueError, match="from lib import tactics"):
            make(tmp_path / "v2" / "bot.py")
    finally:
        del sys.modules["tactics"]


def test_the_environment_beside_a_bot_is_not_taken_for_its_modules(tmp_path_factory, monkeypatch):
    """Windows puts Python's folder and the environment's in `sys.path`, and both hold Scripts."""
    base, project = tmp_path_factory.mktemp("python"), tmp_path_factory.mktemp("project")
    for prefix in (project / ".venv", base):
        (prefix / "Scripts").mkdir(parents=True)
        monkeypatch.syspath_prepend(prefix)
    monkeypatch.setattr("sys.prefix", str(project / ".venv"))
    bot = project / "bot.py"
    bot.write_text("class Bot:\n    def act(self, view): return view.legal_actions[0]")
    view = Game(seed=0).view()
    assert make(str(bot)).act(view) == view.legal_actions[0]
