"""What is kept in a folder is never given to another agent, and a change costs only that agent."""

import json
from pathlib import Path

import pytest

import arena_bots as bots
from redpoint_agents import make
from redpoint_training import Group, tournament, train
from redpoint_training.arena import Tournament
from redpoint_training.arena.tournaments.journal.blocks import Journal

TINY_RUN = {"steps": 60, "rounds": 1, "width": 8, "validation_deals": 2, "eval_deals": 2}
BOT = """
from pathlib import Path
import helper

class Bot:
    def __init__(self, unused=0):
        self.rare = int(Path(__file__).with_name("rare.txt").read_text())

    def act(self, view):
        is_rare = view.turn == self.rare and len(view.table) == 8
        return view.legal_actions[-1 if is_rare else 0]

Twin = lambda: Bot()
"""
CHANGES = {
    "bot": lambda: Path("bot.py").write_text(BOT + "DEPTH = 2\n"),
    "helper": lambda: Path("helper.py").write_text("DEPTH = 2\n"),
    "data": lambda: Path("rare.txt").write_text("3"),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Tournament, "_picture", lambda self: b"")
    Path("bot.py").write_text(BOT)
    Path("helper.py").write_text("DEPTH = 1\n")
    Path("rare.txt").write_text("99")


@pytest.fixture
def hold(monkeypatch):
    """Holds a tournament in one folder, and returns it with the pairings that were played."""
    saved, save = set(), Journal.save

    def noted(journal, task, block):
        saved.add(tuple(member.name for member in task.match.members))
        save(journal, task, block)

    def run(agents, **options):
        saved.clear()
        result = tournament(agents, 30, out="board", workers=1, **options)
        played = set(saved)
        assert result == tournament(agents, 30, workers=1, **options)
        return result, played

    monkeypatch.setattr(Journal, "save", noted)
    return run


def pairings_of(name, *others):
    return {pair for other in others for pair in ((name, other), (other, name))}


def test_the_same_agents_are_not_played_again(hold):
    first, played = hold(["bot.py", "greedy"])
    assert (first.account, len(played)) == ("", 2)
    again, played = hold(["greedy", "bot.py"])
    assert (again.account, played) == ("Pairings: 2 kept from before, and 0 played.", set())


@pytest.mark.parametrize("change", CHANGES)
def test_a_bot_whose_files_have_changed_is_played_again_and_no_other(hold, change):
    agents = ["bot.py", f"{bots.__file__}:Last", "greedy"]
    hold(agents)
    CHANGES[change]()
    result, played = hold(agents)
    assert played == pairings_of(*agents)
    reason = "plays otherwise than it did" if change == "data" else "has changed"
    assert str(result).endswith(f"2 kept from before, and 4 played.\n  bot.py {reason}")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("counter", "counter:epsilon=0.0001"),
        ("bot.py:Bot:unused=1", "bot.py:Bot:unused=2"),
        ("bot.py:Bot", "bot.py:Twin"),
        ("expert:worlds=0", "expert_v0:worlds=0"),
        ({"greedy": 1000, "random": 1}, {"greedy": 1001, "random": 1}),
    ],
    ids=str,
)
def test_other_options_under_the_same_name_are_another_agent(hold, before, after):
    hold({"mine": before}, vs="greedy")
    result, played = hold({"mine": after}, vs="greedy")
    assert played
    assert "mine has changed" in result.account


def test_adding_a_bot_costs_its_pairings_and_removing_one_costs_nothing(hold):
    hold(["greedy", "random"])
    result, played = hold(["counter", "greedy", "random"])
    assert played == pairings_of("counter", "greedy", "random")
    assert "counter is new" in result.account
    assert hold(["counter", "random"])[1] == set()
    assert hold(["counter", "greedy", "random"])[1] == set()


def test_a_group_keeps_each_runs_own_blocks(hold):
    agents = [Group(["counter", "random"], "runs"), "counter", "greedy"]
    hold(agents)
    assert hold(agents[::-1])[1] == set()


def test_an_objects_pairings_are_always_played(hold):
    class Bot:
        def __init__(self, rare):
            self.rare = rare

        def act(self, view):
            return view.legal_actions[-1 if view.turn == self.rare else 0]

    hold([Bot(99), "greedy", "random"])
    result, played = hold([Bot(3), "greedy", "random"])
    assert played == pairings_of("Bot", "greedy", "random")
    assert "Bot is a Python object" in result.account


def test_results_without_their_blocks_are_not_overwritten_by_other_agents():
    tournament(["greedy", "random"], 4).save("board")
    with pytest.raises(ValueError, match="only another tournament's results"):
        tournament(["greedy", "counter"], 4, out="board")


def resume(opponents):
    return train("run", TINY_RUN, resume=Path("run").exists(), opponents=opponents, workers=1)


@pytest.mark.parametrize("change", CHANGES)
def test_a_run_does_not_resume_against_a_bot_whose_files_have_changed(change):
    assert resume("bot.py") == resume("bot.py")
    CHANGES[change]()
    with pytest.raises(ValueError, match=r"'bot\.py' has changed"):
        resume("bot.py")


def test_a_run_knows_a_files_options_and_an_objects_play():
    class Bot:
        def __init__(self, turn):
            self.turn = turn

        def act(self, view):
            return view.legal_actions[-1 if view.turn == self.turn else 0]

    make("expert").weights.save("net.safetensors")
    resume([Bot(1), "net.safetensors", "greedy"])
    for changed in ([Bot(2), "net.safetensors"], [Bot(1), "net.safetensors:epsilon=0.000001"]):
        with pytest.raises(ValueError, match="has changed"):
            resume([*changed, "greedy"])


def test_a_run_and_its_opponents_are_shown_by_the_names_that_they_were_given(monkeypatch):
    run = train("runs/a", TINY_RUN, eval_opponent="bot.py", workers=1)
    assert run.evaluation.vs[0] == "bot.py"
    assert train("runs/a", resume=True, workers=1).evaluation.vs[0] == "bot.py"
    monkeypatch.chdir("runs")
    result = tournament([run, "greedy"], 2, record="games.jsonl")
    assert {standing.agent for standing in result.ranking} == {"runs/a", "greedy"}
    assert "runs/a" in json.loads(Path("games.jsonl").read_text().splitlines()[0])["players"]
