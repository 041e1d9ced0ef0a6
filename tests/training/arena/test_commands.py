import csv
import json
import os
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import arena_bots as bots
from processes import python
from redpoint_agents import make
from redpoint_env.seats import running
from redpoint_training import (
    Group,
    compare,
    evaluate,
    evaluate_table,
    tournament,
)
from redpoint_training.arena import Tournament
from redpoint_training.cli import main
from redpoint_training.results import progress


@pytest.fixture
def redpoint(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", float("inf"))
    monkeypatch.setattr(running, "PATIENCE", 1e6)

    def run(line, *more):
        status = main([*line.split(), *more])
        return status, *capfd.readouterr()

    return run


def untimed(data):
    if isinstance(data, dict):
        return {key: untimed(value) for key, value in data.items() if "seconds" not in key}
    return list(map(untimed, data)) if isinstance(data, list) else data


@pytest.mark.parametrize(
    ("line", "call"),
    [
        (
            "eval counter --vs random greedy --rules players=3 --seed 7 --no-control-variate",
            lambda: evaluate(
                "counter", ["random", "greedy"], 20, 7, rules="players=3", control_variate=False
            ),
        ),
        (
            "compare counter greedy --vs random --until-clear",
            lambda: compare("counter", "greedy", "random", 20, until_clear=True),
        ),
        (
            "compare counter --rules-b peek=false",
            lambda: compare("counter", deals=20, rules_b="peek=false"),
        ),
        (
            "compare counter --group-b greedy random",
            lambda: compare("counter", ["greedy", "random"], deals=20),
        ),
        ("tournament counter random", lambda: tournament(["counter", "random"], 20)),
        ("eval counter@3 random@1", lambda: evaluate({"counter": 3, "random": 1}, deals=20)),
        ("eval --group counter random", lambda: evaluate(Group(["counter", "random"]), deals=20)),
        (
            "eval --table counter random --rules players=2",
            lambda: evaluate_table(["counter", "random"], 20, rules="players=2"),
        ),
        (
            "tournament greedy --group counter random --vs greedy@3 random@1",
            lambda: tournament(
                ["greedy", Group(["counter", "random"])], 20, vs=[{"greedy": 3, "random": 1}]
            ),
        ),
    ],
    ids=["eval", "sequential", "rules", "groups", "tournament", "mix", "group", "table", "field"],
)
def test_a_command_prints_what_its_function_returns(line, call, redpoint):
    status, out, err = redpoint(f"{line} --deals 20 --json")
    assert (status, err) == (0, "")
    assert untimed(json.loads(out)) == untimed(call().to_dict())
    assert "20 deals from every seat" in redpoint(f"{line} --deals 20")[1]


def test_eval_writes_each_games_score(redpoint):
    assert redpoint("eval counter --deals 9 --scores scores.csv")[0] == 0
    expected = evaluate("counter", deals=9)
    rows = list(csv.DictReader(Path("scores.csv").read_text().splitlines()))
    assert len(rows) == expected.games
    for row in rows:
        game = int(row["deal"]), int(row["seat"])
        assert float(row["score"]) == expected.scores[game]
        assert int(row["order"]) == expected.orders[game]


def test_progress_goes_to_stderr_in_a_long_run_unless_quiet(redpoint, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    _, out, err = redpoint("eval counter --deals 600 --json")
    assert "scoring: 100% 600/600" in err
    assert "\r" not in err
    assert json.loads(out)["deals"] == 600
    assert redpoint("eval counter --deals 600 --quiet")[2] == ""


def test_what_a_bot_prints_does_not_spoil_the_json(redpoint):
    Path("bot.py").write_text(
        "import os\n"
        "class Bot:\n"
        "    def act(self, view):\n"
        "        print('thinking'), os.write(1, b'hard')\n"
        "        return view.legal_actions[0]\n"
    )
    _, out, err = redpoint("eval bot.py:Bot --deals 2 --workers 1 --json")
    assert json.loads(out)["agent"] == "bot.py:Bot"
    assert "thinking" in err
    assert "hard" in err


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise OverflowError('\\x1b[2J')", r"OverflowError: \x1b[2J"),
        ("raise SystemExit", "SystemExit"),
        ("return None", "not None; legal cards"),
    ],
)
def test_a_failing_bot_ends_the_command_with_its_name_and_deal(fault, message, redpoint):
    Path("bot.py").write_text(f"class Bot:\n    def act(self, view):\n        {fault}\n")
    status, out, err = redpoint("eval bot.py:Bot --seed 4")
    assert (status, out) == (2, "")
    for part in (message, "Agent: bot.py:Bot", "seed 4, deal 0", "Position: hand "):
        assert part in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval nobody", "known: random, greedy, counter"),
        ("eval greedy --scores missing/scores.csv", "a folder that exists"),
        ("eval greedy --scores games --record games", "a file each"),
        ("eval greedy --record missing/games.jsonl", "there is no folder"),
        ("compare greedy counter random", "two sides"),
        ("eval", "takes one AGENT"),
        ("eval greedy counter", "takes one AGENT"),
        ("eval --table greedy counter", "a list of 4 agents"),
        ("eval --table greedy counter --vs random", "takes no --vs"),
        ("eval --group greedy counter --scores scores.csv", "one agent's games"),
        ("tournament", "at least two agents"),
        ("tournament --again old.json --deals 5", "from its file"),
        ("tournament --again old.json", "old.json"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(line, message, redpoint):
    status, out, err = redpoint(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_tournament_resumes_after_ctrl_c_and_after_a_kill(redpoint):
    Path("bot.py").write_text(
        "import os, pathlib\n"
        "class Bot:\n"
        "    games = 0\n"
        "    def reset(self, rng):\n"
        "        Bot.games += 1\n"
        "        if str(Bot.games) == os.environ.get('GAME'):\n"
        "            os.kill(os.getpid(), int(os.environ['SIGNAL']))\n"
        "    def act(self, view):\n"
        "        return view.legal_actions[0]\n"
    )
    line = "tournament bot.py --vs greedy --deals 200 --workers 1 --out out"

    def stopped_by(number, game):
        return subprocess.run(
            [sys.executable, "-m", "redpoint_training", *line.split()],
            env=os.environ | {"SIGNAL": f"{number:d}", "GAME": str(game)},
            capture_output=True,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    interrupted = stopped_by(signal.SIGINT, 400)
    assert interrupted.returncode == 130
    assert f"the finished blocks are kept in {Path.cwd() / 'out'}" in interrupted.stderr
    assert "Traceback" not in interrupted.stderr
    # The 256 games of the first block are played again, to check it.
    assert stopped_by(signal.SIGKILL, 656).returncode == -signal.SIGKILL
    journal = sqlite3.connect("out/blocks.sqlite")
    assert journal.execute("SELECT first_deal FROM blocks").fetchall() == [(0,), (64,)]
    journal.close()
    (cell,) = json.loads(redpoint(f"{line} --json")[1])["table"]
    whole = evaluate(bots.First(), deals=200)
    assert (cell["mean"], cell["ci95"]) == (whole.mean, whole.ci95)


def test_a_terminal_without_the_symbols_gets_their_ascii_forms():
    command = [sys.executable, "-m", "redpoint_training", "eval", "greedy", "--deals", "2"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert b"against 3 x greedy" in output
    assert b"+0.00 +/- 0.00" in output


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdout")
def test_scores_sent_to_standard_output_are_added_to_its_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("job.log").write_text("earlier\n")
    code = """
import os; os.dup2(os.open("job.log", os.O_WRONLY | os.O_APPEND), 1)
from redpoint_training.cli import main
main("eval greedy --deals 2 --scores /dev/stdout".split())
"""
    python(code, tmp_path)
    log = Path("job.log").read_text()
    assert log.startswith("earlier\ngreedy against")
    assert "deal,seat,order,score" in log


def test_a_tilde_is_the_home_folder(redpoint, monkeypatch):
    monkeypatch.setattr(Tournament, "_picture", lambda self: b"")
    (home := Path("home").absolute()).mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for line in (
        "eval counter --deals 2 --scores ~/scores.csv --record ~/games.jsonl",
        "tournament greedy random --deals 2 --out ~/board",
        "tournament --again ~/board",
    ):
        assert redpoint(line)[0] == 0
    assert sorted(os.listdir(home)) == ["board", "games.jsonl", "scores.csv"]
    assert os.listdir() == ["home"]


def test_a_run_named_like_a_bot_is_not_taken_for_it_and_the_default_opponent_still_works(redpoint):
    Path("greedy").mkdir()
    make("expert").weights.save("greedy/best.safetensors")
    for line in ("eval greedy", "tournament greedy random"):
        assert "both a built-in bot and" in redpoint(f"{line} --deals 2")[2]
    assert redpoint("eval ./greedy --deals 2")[1].startswith("./greedy against 3 × greedy")
    assert redpoint("eval builtin:greedy --deals 2")[1].startswith("greedy against 3 × greedy")
