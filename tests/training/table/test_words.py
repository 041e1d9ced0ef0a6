import dataclasses
import re
import sys
from importlib import resources

import pytest

from redpoint_agents.names import NAMES
from redpoint_env import Rules
from redpoint_env.game.rules import CHOICES
from redpoint_training.table.words import phrases_of, terminal_phrases


@pytest.mark.parametrize("place", ["page", "terminal"])
def test_both_languages_fill_the_same_blanks(place):
    for english, chinese in phrases_of(place).values():
        assert set(re.findall("{.*?}", english)) == set(re.findall("{.*?}", chinese))


def test_the_page_has_words_for_every_bot_every_rule_and_every_key_in_its_scripts():
    front = resources.files("redpoint_training.table") / "front"
    scripts = "".join(file.read_text("utf-8") for file in front.iterdir())
    takers = "say|phrase|actionButton|warn|showDialog|textDialog"
    keys = set(re.findall(rf'(?:{takers})\(\s*ui,\s+"(\w+)"', scripts))
    assert {"title", "dismiss", "thinking"} <= keys  # Or the pattern no longer fits the scripts.
    keys |= {f"{kind}={name}" for name in NAMES for kind in ("level", "agent")}
    keys |= {f"{rule}={choice}" for rule, choices in CHOICES.items() for choice in choices}
    assert keys | set(dataclasses.asdict(Rules())) <= set(phrases_of("page"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has its own setting")
@pytest.mark.parametrize(("name", "you"), [("zh_TW.UTF-8", "你"), ("C", "You"), ("odd", "You")])
def test_the_language_follows_the_locale(monkeypatch, name, you):
    monkeypatch.setenv("LC_ALL", name)
    assert terminal_phrases(None)("you") == you


def test_the_language_follows_the_setting_of_windows(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setattr("_locale._getdefaultlocale", lambda: ("zh_TW", "cp950"), raising=False)
    assert terminal_phrases(None)("you") == "你"
