"""From a name to an agent."""

import pytest

from redpoint_agents import NAMES, make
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
