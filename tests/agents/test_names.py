"""From a name to an agent."""

import os
import shutil

import pytest

from redpoint_agents import NAMES, make
from redpoint_agents.expert import NETWORKS
from redpoint_agents.names import renamed, resolve
from redpoint_env import Game

BOT = """
class MyBot:
    def __init__(self, place=0):
        self.place = place

    def act(self, view):
        return view.legal_actions[self.place]
"""


def test_an_unknown_agent_gets_the_list_of_known_ones():
    with pytest.raises(ValueError, match="gredy") as error:
        make("gredy")
    assert all(name in str(error.value) for name in NAMES)


def test_options_are_part_of_a_name():
    assert make(" PIMC:worlds=32").name == make("pimc", worlds=32).name == "pimc:worlds=32"
    assert make("expert:worlds=32").name == "expert:worlds=32"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pimc:wolrds=3", "wolrds"),
        ("pimc:worlds=0", "worlds"),
        ("pimc:worlds=many", "worlds"),
        ("pimc:worlds", "worlds"),
        ("pimc:worlds=1,worlds=2", "once"),
        ("greedy:worlds=1", "worlds"),
        ("missing.py:Bot", "no file"),
        ("", "agent"),
    ],
)
def test_a_bad_name_says_what_is_wrong(name, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        make(name)


@pytest.mark.parametrize(("suffix", "place"), [("", 0), (":MyBot", 0), (":MyBot:place=-1", -1)])
def test_a_class_in_a_file_is_an_agent(tmp_path, suffix, place):
    (tmp_path / "my_bot.py").write_text(BOT)
    view = Game(seed=0).view()
    assert make(f"{tmp_path}/my_bot.py{suffix}").act(view) == view.legal_actions[place]


@pytest.mark.parametrize(
    ("source", "suffix", "cause"),
    [
        (BOT, ":MyBto", "MyBot"),
        ("1 / 0", ":MyBot", "ZeroDivisionError"),
        ("def (", ":MyBot", "SyntaxError"),
        ("class MyBot: pass", ":MyBot", r"no act\(view\)"),
        (BOT + BOT.replace("MyBot", "Other"), "", "MyBot, Other"),
    ],
)
def test_a_file_without_the_bot_says_why(tmp_path, source, suffix, cause):
    (tmp_path / "my_bot.py").write_text(source)
    with pytest.raises((ValueError, TypeError), match=cause):
        make(f"{tmp_path}/my_bot.py{suffix}")


def test_a_folder_without_a_policy_is_no_agent(tmp_path):
    with pytest.raises(ValueError, match="no checkpoint"):
        make(tmp_path)


def test_a_bare_function_is_pointed_to_the_adapter():
    with pytest.raises(TypeError, match="BatchAgent"):
        make(lambda observations, masks: masks.argmax(1))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The home and working folder, with a run that is named like a bot."""
    (checkpoints := tmp_path / "counter" / "checkpoints").mkdir(parents=True)
    for name in ("../best", "round-9999", "round-10000", "round-0001"):
        shutil.copy(NETWORKS / "players-4.safetensors", checkpoints / f"{name}.safetensors")
    (tmp_path / "my_bot.py").write_text(BOT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("./counter", "{}/counter/best.safetensors"),
        ("~/counter:worlds=8", "{}/counter/best.safetensors:worlds=8"),
        ("./counter:last", "{}/counter/checkpoints/round-10000.safetensors"),
        ("./counter:last,worlds=8", "{}/counter/checkpoints/round-10000.safetensors:worlds=8"),
        ("~/counter:last:worlds=8", "{}/counter/checkpoints/round-10000.safetensors:worlds=8"),
        ("counter/../my_bot.py:MyBot:place=1", "{}/my_bot.py:MyBot:place=1"),
        ("~/my_bot.py:place=1", "{}/my_bot.py:place=1"),
        ("pimc:worlds=8", "pimc:worlds=8"),
        ("builtin:counter", "builtin:counter"),
    ],
)
def test_a_resolved_name_means_the_same_in_another_folder(home, monkeypatch, name, meaning):
    view = Game(seed=0).view()
    card = make(name).act(view)
    assert resolve(name) == (meaning := meaning.replace("/", os.sep).format(home))
    monkeypatch.chdir(home.parent)
    assert (resolve(meaning), make(meaning).act(view)) == (meaning, card)


@pytest.mark.parametrize("name", ["counter", "counter:epsilon=0.1", "expert"])
def test_a_name_that_is_both_a_bot_and_a_file_says_how_to_write_each(home, name):
    (home / "expert.zip").touch()
    with pytest.raises(ValueError, match=rf"builtin:{name} .* \./{name} "):
        resolve(name)


def test_a_stored_policy_samples_at_a_temperature(home):
    agent, view = make("./counter:last,temperature=1000"), Game(seed=0).view()
    assert agent.name == "./counter:last:temperature=1000"
    assert {agent.act(view) for _ in range(100)} == set(view.legal_actions)


def test_every_listed_name_makes_its_bot():
    assert [make(name).name for name in NAMES] == list(NAMES)


def test_a_file_of_torchs_points_to_export(tmp_path):
    (tmp_path / "net.pth").touch()
    with pytest.raises(ValueError, match=r"export or BatchAgent"):
        make(tmp_path / "net.pth")


def test_a_bot_is_renamed_in_every_seat_and_nowhere_else():
    old = {"Expert:worlds=8 | expert.zip | expert": 1, ("expert", "runs/expert"): 2}
    new = {"v0:worlds=8 | expert.zip | v0": 1, ("v0", "runs/expert"): 2}
    assert renamed(old, "expert", "v0") == new
