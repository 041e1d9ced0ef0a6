"""A tournament survives its worst bot."""

import json
import os
import time
from pathlib import Path

import pytest

import arena_bots as bots
from redpoint_env import AgentError
from redpoint_env.position import parse_position
from redpoint_env.records import read_records
from redpoint_training import Group, cli, tournament
from redpoint_training.arena import Tournament, evaluation_game
from redpoint_training.parallel import timed_pool

BOT = """import os, re, time
{top}
class Bot:
    def act(self, view):
        if {when}:
            {fault}
        return view.legal_actions[0]
"""
FAULT_LINE = 6
AT_ONCE = "view.turn >= 4"
# Never in the few deals against `greedy` that a bot is tried out on.
LATE = "view.seat == 1 and [card.name for card in view.opening_table] == {table}"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Tournament, "_picture", lambda self: b"")


def write_bot(name, fault="pass", when=AT_ONCE, top=""):
    Path(name).write_text(BOT.format(fault=fault, when=when, top=top))
    return name


def in_deal(number):
    return LATE.format(table=[card.name for card in evaluation_game(0, number).opening_table])


def numbers(result):
    return result.table, result.ranking


def test_those_that_fail_are_listed_and_the_rest_are_ranked_as_if_they_had_never_come():
    good = [write_bot("good.py"), "greedy", "random"]
    bad = [
        write_bot("typo.py", top="x = = 1"),
        write_bot("lacks.py", top="import not_installed"),
        write_bot("quits.py", top="exit()"),
        write_bot("unnamed.py") + ":Robot",
        write_bot("raises.py", "1 / 0"),
        write_bot("illegal.py", "return view.unseen[0]"),
        write_bot("late.py", "raise KeyError", in_deal(66)),
    ]
    result = tournament([bad[-1], *good, *bad[:-1]], 70, workers=1, record="games.jsonl")
    assert numbers(result) == numbers(tournament(good, 70, workers=1))
    assert {name for record in read_records("games.jsonl") for name in record.players} == set(good)

    failures = {failure.agent: failure for failure in result.failures}
    assert failures.keys() == set(bad)
    lines = {name: each.line and int(each.line.split()[-1]) for name, each in failures.items()}
    assert [lines[name] for name in bad] == [2, 2, 2, None, FAULT_LINE, 4, FAULT_LINE]
    assert failures["raises.py"].error == "raised ZeroDivisionError: division by zero"
    assert parse_position(failures["raises.py"].position).turn >= 4
    assert "deal 66" in failures["late.py"].report
    assert all(f"\n{failure}" in str(result) for failure in result.failures)


def test_a_failure_is_the_same_on_any_workers():
    agents = [write_bot(f"{deal}.py", "1 / 0", in_deal(deal)) for deal in (3, 65)]
    one, two = (tournament([*agents, "greedy", "random"], 70, workers=n) for n in (1, 2))
    assert one == two
    assert [failure.agent for failure in one.failures] == agents


def test_an_opponent_that_fails_leaves_the_field_with_each_group_that_it_is_in():
    runs = Group(["counter", bots.Raises], "runs")
    field = {"table": ("greedy", "greedy", runs.runs[1]), "greedy": "greedy"}
    result = tournament([runs, "random"], 300, vs=field)
    assert [failure.agent for failure in result.failures] == ["runs", "table"]
    assert list(result.table) == [("random", "greedy")]


@pytest.mark.parametrize("when", [AT_ONCE, 65])
def test_on_request_the_first_error_stops_it_and_the_folder_takes_the_mended_bot(when):
    agents = ["greedy", "random", write_bot("bot.py", "1 / 0", in_deal(65) if when == 65 else when)]
    with pytest.raises(AgentError, match=r"bot\.py raised ZeroDivisionError"):
        tournament(agents, 70, out="board", on_error="raise", workers=1)
    write_bot("bot.py")
    assert tournament(agents, 70, out="board", workers=1) == tournament(agents, 70, workers=1)


def test_with_too_few_left_the_error_lists_the_failures():
    with pytest.raises(AgentError, match=r"too few .*\nbot\.py: raised ZeroDivisionError"):
        tournament(["greedy", write_bot("bot.py", "1 / 0")], 2)


def test_the_command_reports_failures_in_its_status_and_its_json(capfd):
    line = f"tournament greedy random {write_bot('bot.py', '1 / 0')} --deals 4 --out board --json"
    assert cli.main(line.split()) == 1
    (failure,) = json.loads(capfd.readouterr().out)["failures"]
    assert (failure["agent"], failure["line"][-6:]) == ("bot.py", f"line {FAULT_LINE}")
    assert json.loads(Path("board/tournament.json").read_text())["failures"] == [failure]
    assert cli.main([*line.split(), "--on-error", "raise"]) == 2
    write_bot("bot.py")
    capfd.readouterr()
    assert cli.main(line.split()) == 0
    assert "2 kept from before, and 4 played" in capfd.readouterr().err


def test_what_a_failing_bot_says_stays_text():
    result = tournament(["greedy", "random", write_bot("bot.py", r"raise OSError('\x1b[2J')")], 2)
    assert r"OSError: \x1b[2J" in str(result)


def test_under_a_limit_a_bot_that_hangs_or_crashes_is_the_one_blamed(monkeypatch):
    monkeypatch.setattr(timed_pool, "_GRACE_SECONDS", 1.0)
    good = [write_bot("good.py", top="open(f'{os.getpid()}.pid', 'w').close()"), "greedy"]
    bad = {
        write_bot("hangs.py", "time.sleep(600)", in_deal(2)): "took more than 2 s over a move",
        write_bot("exits.py", "os._exit(0)", in_deal(3)): "ended its process",
        write_bot("crashes.py", "__import__('faulthandler')._sigsegv()"): "ended its process",
        write_bot("holds.py", "re.match('(a*)*b', 'a' * 99)"): "took more than 2 s over a move",
        write_bot("dies.py", top="os._exit(3)"): "ended its process",
    }
    result = tournament([*good, *bad], 4, move_seconds=2, workers=2)
    assert not Path(f"{os.getpid()}.pid").exists()
    assert {failure.agent: failure.error for failure in result.failures} == bad
    failures = {failure.agent: failure for failure in result.failures}
    for name in ("hangs.py", "crashes.py"):
        assert failures[name].line.endswith(f"{name}, line {FAULT_LINE}")
    for name, deal in (("hangs.py", 2), ("exits.py", 3)):
        assert f"Agent: {name}, in seat 1; seed 0, deal {deal}" in failures[name].report
    assert numbers(result) == numbers(tournament(good, 4, workers=1))


def test_a_bot_that_never_loads_is_put_out_and_an_object_is_timed_too(monkeypatch):
    class Slow(bots.First):
        def act(self, view):
            time.sleep(600)

    monkeypatch.setattr(timed_pool, "LOAD_SECONDS", 0.5)
    agents = ["greedy", "random", write_bot("bot.py", top="time.sleep(600)"), Slow()]
    result = tournament(agents, 2, move_seconds=0.2, workers=1)
    assert [failure.error for failure in result.failures] == [
        "took more than 0.5 s to load",
        "took more than 0.2 s over a move",
    ]


def test_a_file_that_is_edited_during_the_play_is_not_mixed_with_its_earlier_self():
    edit = "open('edited.py', 'a').write('# mended'), os._exit(0)"
    agents = [write_bot("editor.py", edit), write_bot("edited.py"), "greedy", "random"]
    result = tournament(agents, 2, move_seconds=60, workers=1)
    assert "its files have changed" in result.failures[1].error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"move_seconds": 0}, "move_seconds must be from"),
        ({"move_seconds": 1, "ray": "auto"}, "leave Ray out"),
        ({"on_error": "skip"}, "on_error must be one of"),
        ({"agents": ["greedy", "random", "missing.py"]}, "there is no file"),
        ({"agents": ["greedy", "random", "pimc:wrolds=2"]}, "did you mean 'worlds'"),
    ],
)
def test_the_callers_own_slip_is_refused_and_no_bot_is_blamed(options, message):
    with pytest.raises(ValueError, match=message):
        tournament(**{"agents": ["greedy", "random"]} | options)


@pytest.mark.parametrize(("columns", "fits"), [(80, False), (400, True)])
def test_the_cross_table_is_printed_only_if_it_fits(monkeypatch, columns, fits):
    monkeypatch.setenv("COLUMNS", str(columns))
    result = tournament([f"greedy:epsilon=0.{number}" for number in range(1, 9)], 2)
    assert ("Against 3 ×" in str(result)) == fits
    assert all(len(line) <= columns for line in str(result).splitlines()[1:])
    names = result.ranking[0].agent, result.ranking[1].agent
    cell = result.table[names]
    both = result.to_frame(cross=True, figure="both")
    assert both.loc[names] == f"{cell.mean:+.2f} ± {cell.ci95:.2f}"
