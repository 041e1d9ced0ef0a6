import csv
import json
import warnings
from pathlib import Path

import numpy as np
import pytest

import arena_bots as bots
from interrupts import interrupted, moments
from redpoint_agents import expert
from redpoint_env import __version__
from redpoint_env.records import read_records
from redpoint_training import Group, evaluate, tournament
from redpoint_training.arena import Tournament, repeat_tournament
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.tournaments.plan import Plan

AGENTS = ["random", "counter", "greedy"]


@pytest.fixture
def no_plot(monkeypatch):
    """Drawing takes longer than playing."""
    monkeypatch.setattr(Tournament, "plot", lambda self: None)
    monkeypatch.setattr("redpoint_training.results.plots.to_png", lambda figure: b"")


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def interrupt_after(blocks, monkeypatch):
    """Raise as Ctrl-C does; return the list that collects the blocks played."""
    played, play = [], Match.play

    def counted(match, first, count):
        if match.deals.stream == "evaluation":
            played.append(first)
            if len(played) == blocks + 1:
                raise KeyboardInterrupt
        return play(match, first, count)

    monkeypatch.setattr(Match, "play", counted)
    return played


def test_each_cell_is_an_evaluation_and_the_ranking_their_mean():
    result = tournament(AGENTS, 600, 4)
    for (agent, vs), cell in result.table.items():
        assert cell == evaluate(agent, vs, 600, 4)
    assert len(result.table) == 6
    assert [(s.agent, s.ranks) for s in result.ranking] == [
        ("counter", "1"),
        ("greedy", "2"),
        ("random", "3"),
    ]
    means = [result.table["counter", vs].mean for vs in ("random", "greedy")]
    assert result.ranking[0].mean == pytest.approx(np.sum(means) / 3)


def test_equal_agents_share_a_rank_and_get_names_of_their_own():
    result = tournament(["greedy", "greedy", "random"], 50)
    assert [(s.rank, s.agent, s.ranks) for s in result.ranking[:2]] == [
        (1, "greedy", "1–2"),
        (1, "greedy #2", "1–2"),
    ]


def test_a_newcomer_alone_against_a_field_gets_the_mean_it_would_have_on_the_board():
    board = tournament(["counter", "greedy", bots.First()], 40, vs=["greedy", "random"])
    (alone,) = tournament([bots.First()], 40, vs=["greedy", "random"]).ranking
    assert (alone.mean, alone.ci95) == pytest.approx(board.ranking[-1][3:5])


def test_names_stay_text_and_a_cheat_is_marked_in_every_output(tmp_path):
    names = ["=1+1", r"$\broken{$", "\x1b[31mred\n", '撿紅點, "v2"']
    agents = dict(zip(names, ["greedy", "random", "counter", "oracle:lines=2"], strict=True))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the plot shows boxes")
        result = tournament(agents, 4, out=tmp_path)
    shown = {"=1+1", r"$\broken{$", r"\x1b[31mred\n", '撿紅點, "v2" (cheats)'}
    assert all(str(result).count(name) == 3 for name in shown)
    assert "\x1b" not in str(result) + repr(result)
    ranking, cross_table = result.plot().axes
    for labels in (ranking.get_yticklabels(), cross_table.get_xticklabels()):
        assert {label.get_text() for label in labels} == shown
    assert (tmp_path / "tournament.png").read_bytes().startswith(b"\x89PNG")
    cells = {"'=1+1": "False", r"$\broken{$": "False", r"\x1b[31mred\n": "False", names[3]: "True"}
    for file in ("tournament.csv", "ranking.csv"):
        assert {row["agent"]: row["cheats"] for row in rows_of(tmp_path / file)} == cells
    assert {row["vs"]: row["vs_cheats"] for row in rows_of(tmp_path / "tournament.csv")} == cells
    saved = json.loads((tmp_path / "tournament.json").read_text())
    assert [(a["name"], a["cheats"]) for a in saved["agents"]] == [
        (n, n == names[3]) for n in names
    ]


def test_the_files_hold_the_numbers_and_the_json_runs_again(tmp_path, no_plot):
    result = tournament(AGENTS, 20, None, rules="players=3", vs=AGENTS[1:], out=tmp_path)
    for row in rows_of(tmp_path / "tournament.csv"):
        cell = result.table[row["agent"], row["vs"]]
        assert (float(row["mean"]), float(row["ci95"])) == (cell.mean, cell.ci95)
        origin = (row["package_version"], row["rules"], int(row["seed"]))
        assert origin == (__version__, "players=3", cell.seed)
    assert repeat_tournament(tmp_path) == result


BOT = "import helper\nclass Bot:\n    def act(self, view):\n        return view.legal_actions[0]\n"
RUNS = "open(__file__ + '.ran', 'w').close()\n"


@pytest.fixture
def board(tmp_path, monkeypatch, no_plot):
    """A tournament of a bot's file, held in the folder `work`. The working folder is above that."""
    (work := tmp_path / "work").mkdir()
    (work / "bot.py").write_text(BOT)
    (work / "helper.py").write_text("")
    monkeypatch.chdir(work)
    result = tournament(["bot.py", "greedy"], 4, out="board", workers=1)
    monkeypatch.chdir(tmp_path)
    return result


def numbers_of(result):
    return result.table, result.ranking


def test_a_bots_file_is_found_again_from_another_folder(board):
    assert repeat_tournament("work/board", workers=1) == board
    assert tournament(["bot.py", "greedy"], 4, out="work/board", workers=1) == board


def test_a_bots_file_is_found_again_where_its_folder_has_moved(board, monkeypatch):
    monkeypatch.chdir(Path("work").rename("moved"))
    assert numbers_of(repeat_tournament("board", workers=1)) == numbers_of(board)
    assert numbers_of(tournament(["bot.py", "greedy"], 4, out="board", workers=1)) == numbers_of(
        board
    )


@pytest.mark.parametrize("changed", ["bot.py", "helper.py"])
def test_a_file_that_has_changed_is_not_run_again(board, changed):
    Path("work", changed).write_text(RUNS + Path("work", changed).read_text())
    with pytest.raises(ValueError, match=r"bot\.py' has changed"):
        repeat_tournament("work/board")
    assert not list(Path("work").glob("*.ran"))


def test_a_changed_copy_of_a_bot_does_not_get_the_originals_score(board):
    Path("bot.py").write_text(BOT.replace("[0]", "[-1]"))
    Path("helper.py").write_text("")
    result = tournament(["bot.py", "greedy"], 4, out="work/board")
    assert (
        numbers_of(result) == numbers_of(tournament(["bot.py", "greedy"], 4)) != numbers_of(board)
    )


def test_a_tournament_of_an_earlier_expert_says_that_it_has_changed(tmp_path, monkeypatch, no_plot):
    tournament(["expert:worlds=0"], 2, vs="greedy", out=tmp_path)
    monkeypatch.setattr(expert, "VERSION", expert.VERSION + 1)
    with pytest.raises(ValueError, match="'expert:worlds=0' has changed"):
        repeat_tournament(tmp_path)


def test_groups_line_ups_and_mixes_score_as_in_evaluate_and_are_stored_whole(tmp_path, no_plot):
    runs, mix = Group(["counter", "greedy:epsilon=0.1"], "runs"), {"greedy": 3, tuple(AGENTS): 1}
    agents = {"runs": runs, "meta": {"counter": 1, "random": 1}}
    field = {"runs": runs, "table": ("greedy", runs, "random"), "mix": mix}
    result = tournament(agents, 20, vs=field, out=tmp_path)
    assert len(result.table) == 5
    for (agent, vs), cell in result.table.items():
        alone = evaluate(agents[agent], field[vs], 20)
        assert (cell.mean, cell.ci95) == (alone.mean, alone.ci95)
    assert repeat_tournament(tmp_path) == tournament(agents, 20, vs=field, out=tmp_path) == result
    changed = tournament(agents, 20, vs=field | {"mix": mix | {"greedy": 2}}, out=tmp_path)
    assert changed.account == "Pairings: 3 kept from before, and 2 played.\n  mix has changed"


def test_a_groups_standing_covers_its_runs():
    runs = Group(["counter", "greedy:epsilon=0.1", "greedy:epsilon=0.3"])
    board, alone = (
        tournament([runs, "greedy:epsilon=0.2"], 300, vs="greedy"),
        evaluate(runs, deals=300),
    )
    assert board.ranking[0][3:] == pytest.approx((alone.mean, alone.ci95, 1, 2))


def test_the_cross_table_is_a_frame():
    result = tournament(AGENTS, 20)
    means, widths = (result.to_frame(cross=True, figure=each) for each in ("mean", "ci95"))
    assert list(means.index) == list(means.columns) == [each.agent for each in result.ranking]
    assert not np.diag(means).any()
    for names, cell in result.table.items():
        assert (means.loc[names], widths.loc[names]) == (cell.mean, cell.ci95)


def test_a_python_object_cannot_be_run_again_from_json(tmp_path, no_plot):
    tournament([bots.First(), "greedy"], 4, out=tmp_path)
    with pytest.raises(ValueError, match="'First' was a Python object"):
        repeat_tournament(tmp_path)


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
@pytest.mark.filterwarnings("error")
def test_an_interrupted_tournament_plays_and_records_only_the_rest(
    name, tmp_path, monkeypatch, no_plot
):
    options = {"agents": ["random", "greedy"], "deals": 260, "rules": "players=2", "workers": 1}
    whole = tournament(**options, record=tmp_path / "whole.jsonl")
    options |= {"out": tmp_path / "out", "record": tmp_path / name}
    played = interrupt_after(3, monkeypatch)
    with pytest.raises(KeyboardInterrupt, match="run it again to carry on"):
        tournament(**options)
    assert tournament(**options) == whole
    assert played == [0, 0, 256, 256, 0, 0, 256]  # Each first block is checked.
    assert list(read_records(tmp_path / name)) == list(read_records(tmp_path / "whole.jsonl"))


def test_a_bot_with_state_and_chance_resumes_to_the_same_result(tmp_path, monkeypatch, no_plot):
    options = {"agents": [f"{bots.__file__}:Fickle"], "deals": 70, "vs": "greedy", "workers": 1}
    whole = tournament(**options)
    interrupt_after(1, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        tournament(**options, out=tmp_path)
    resumed = tournament(**options, out=tmp_path)
    assert resumed == whole
    assert resumed.account.endswith("1 played.\n  1 had not been finished")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"rules": "peek=false"}, "rules was default"),
        ({"deals": 5}, "deals was 4, and is now 5"),
    ],
)
def test_another_tournaments_folder_is_left_alone(change, message, tmp_path, no_plot):
    options = {"agents": AGENTS, "deals": 4, "out": tmp_path}
    tournament(**options)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=message):
        tournament(**options | change)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("file", "message"), [("ranking.csv", "already has a ranking"), ("blocks.sqlite", "damaged")]
)
def test_a_users_file_is_not_overwritten(file, message, tmp_path):
    (tmp_path / file).write_text("mine" * 100)
    with pytest.raises(ValueError, match=message):
        tournament(AGENTS, 4, out=tmp_path)
    assert (tmp_path / file).read_text() == "mine" * 100


def test_two_tournaments_cannot_share_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(Tournament, "save", lambda self, out: tournament(AGENTS, 4, out=out))
    with pytest.raises(ValueError, match="another tournament is running"):
        tournament(AGENTS, 4, out=tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_as_editors_save_it_is_the_same_tournament(encoding, tmp_path):
    result = tournament({"撿": "greedy", "紅": "random"}, 4)
    data = result.to_dict() | {"note": float("nan")}
    text = json.dumps(data, indent=4, sort_keys=True, ensure_ascii=False)
    (tmp_path / "saved.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert repeat_tournament(tmp_path / "saved.json") == result


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 3', '"format_version": 4', "newer format"),
        ('"redpoint-tournament"', '"redpoint-evaluation"', "not a tournament's JSON"),
        ('"seed": 0', '"sead": 0', "missing required field `seed`"),
        ('"seed": 0', '"seed": 0, "seed": 1', "given twice"),
        ('"deals": 4', '"deals": "4"', "Expected `int`, got `str` - at `..deals`"),
        ('"peek": true, ', "", "rules lack 'peek'"),
        ('"peek": true', '"peek": true, "jokers": 2', "unknown rule 'jokers'"),
        ("]}", "", "cut off"),
    ],
)
def test_faulty_json_is_refused_with_its_fault(old, new, message):
    text = json.dumps(tournament(AGENTS[:2], 4).to_dict())
    with pytest.raises(ValueError, match=message):
        Plan.parse(text.replace(old, new), "saved.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": "greedy"}, "must be a list"),
        ({"agents": ["greedy"]}, "at least two agents"),
        ({"agents": ["greedy"], "vs": "greedy"}, "at least two agents"),
        ({"agents": [], "vs": AGENTS}, "at least two agents"),
        ({"agents": AGENTS, "vs": []}, "vs is empty"),
        ({"agents": ["greedy"] * 200}, "40,000 tables, and the limit"),
        ({"agents": ["greedy", tuple(AGENTS)]}, "one seat takes one agent"),
        ({"agents": ["greedy", "nobody"]}, "unknown agent 'nobody'"),
    ],
)
def test_a_bad_field_is_refused_before_the_folder_is_made(options, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        tournament(**options, out=tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.filterwarnings("ignore::redpoint_env.records.TruncatedRecordsWarning")
def test_ctrl_c_anywhere_leaves_a_tournament_that_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("redpoint_training.arena.Tournament._picture", lambda self: b"")

    def run(name):
        return tournament(["random", "counter"], 3, out=name, record=f"{name}.gz", workers=1)

    whole = run("whole")
    for number, line in enumerate(moments(lambda: run("count"), 12)):
        interrupted(lambda number=number: run(f"{number}"), line)
        assert run(f"{number}") == whole
        assert list(read_records(f"{number}.gz")) == list(read_records("whole.gz"))
