"""It runs where researchers run it, can be stopped, and keeps its streams apart."""

import itertools
import json
import logging
import os
import threading
import time

import gymnasium
import loky
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

from processes import python
from recorded import random_records, save
from redpoint_env import AgentError, BatchEnv, Card, Game, IllegalActionError, redpoint_v1
from redpoint_env.position import parse_position
from redpoint_env.records import record_games
from redpoint_env.util.threads import thread_count
from redpoint_training import evaluate
from redpoint_training.arena import supervision
from redpoint_training.cli import main


def test_the_default_workers_are_those_of_a_containers_quota(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # loky weighs this as it does a cgroup's quota.
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    assert thread_count(None) == loky.cpu_count() == 1


def test_it_runs_in_a_pools_worker_and_in_a_thread_that_outlives_the_main_one(tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n    def act(self, v): return v.legal_actions[0]")
    code = """
import multiprocessing, threading
from redpoint_training import evaluate
def score(agent):
    return evaluate(agent, deals=70, workers=2).mean
def late():
    threading.main_thread().join()
    print(score("counter") == usual[0], score("bot.py:Bot") == usual[1])
with multiprocessing.get_context("fork").Pool(1) as pool:
    usual = pool.map(score, ["counter", "bot.py:Bot"])
assert score("counter") == usual[0]
threading.Thread(target=late).start()
"""
    assert python(code, tmp_path) == "True True"


def test_ctrl_c_ends_a_search_that_would_take_hours(tmp_path):
    code = """
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.alarm(200)
from redpoint_training import evaluate
for name in ("pimc:worlds", "ismcts:iterations"):
    evaluate(f"{name}=1", deals=1)
    for workers in (1, 2):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            evaluate(f"{name}=10000000", deals=1000, workers=workers)
        except KeyboardInterrupt:
            print("stopped")
"""
    assert python(code, tmp_path).split() == ["stopped"] * 4


def test_a_bot_that_hangs_is_named(monkeypatch, caplog):
    class Stuck:
        def act(self, view):
            for _ in range(500):
                if not caplog.records:
                    time.sleep(0.01)
            return view.legal_actions[0]

    monkeypatch.setattr(supervision, "PATIENCE", 0.05)
    with caplog.at_level(logging.WARNING):
        evaluate(Stuck, deals=1)
    assert "Stuck has spent over" in caplog.text


@pytest.mark.parametrize("ending", ["os._exit(0)", "raise SystemExit"])
def test_a_bot_that_ends_its_process_is_an_error(ending):
    class Quitter:
        def act(self, view):
            exec(ending, {"os": os})

    with pytest.raises(AgentError, match="Quitter raised SystemExit"):
        evaluate(Quitter, deals=1)


def test_two_threads_cannot_break_one_batch():
    batch, refusals = BatchEnv(2000, 0, features=True), []
    batch.reset()

    def step():
        for _ in range(30):
            try:
                batch.step(batch.random_actions())
            except (RuntimeError, IllegalActionError) as error:
                refusals.append(error)

    threads = [threading.Thread(target=step) for _ in range(2)]
    for action in ("start", "join"):
        for thread in threads:
            getattr(thread, action)()
    assert refusals
    for game in map(batch.game, range(0, 2000, 7)):
        cards = itertools.chain(*game.hands, *game.piles, game.table, game.stock, [game.pending])
        assert sorted(card for card in cards if card is not None) == list(range(52))


@pytest.mark.parametrize("name", ["num_envs", "rules", "layout"])
def test_what_compiled_code_trusts_cannot_be_assigned(name):
    with pytest.raises(AttributeError):
        setattr(BatchEnv(2), name, 10**6)


def test_endless_input_is_refused_and_an_error_names_the_value_given():
    with pytest.raises(ValueError, match="more than"):
        Game(deck=itertools.count())
    batch = BatchEnv(1, 0)
    batch.reset()
    for actions in (np.array([2**64 - 1], np.uint64), np.array([200], np.uint8), [2**70]):
        with pytest.raises(IllegalActionError, match=str(actions[0])):
            batch.step(actions)


@pytest.mark.filterwarnings("ignore")
def test_a_recorded_environment_passes_its_librarys_check(tmp_path):
    check_env(
        record_games(gymnasium.make("RedPoint-v1"), tmp_path / "one.jsonl"), skip_render_check=True
    )
    api_test(record_games(redpoint_v1.env(), tmp_path / "all.jsonl"), 100)
    assert (tmp_path / "all.jsonl").stat().st_size


@pytest.mark.parametrize(
    "line",
    [
        "eval bot.py --deals 2",
        "compare bot.py greedy --deals 2",
        "tournament bot.py greedy --deals 2",
        "generate bot.py --decisions 9 --out data",
        "review games --rollout greedy --worlds 100",
        "analyze hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD --rollout greedy",
        "train --out run --opponents bot.py --steps 9 --rounds 1 --workers 1"
        " --validation-deals 2 --eval-deals 2",
    ],
    ids=lambda line: line.split()[0],
)
def test_with_json_and_quiet_there_is_only_the_result(line, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("redpoint_training.results.progress._QUIET_SECONDS", 0)
    save("games", random_records(1))
    bot = "print('!')\nclass Bot:\n    def act(self, v): return print('!') or v.legal_actions[0]"
    (tmp_path / "bot.py").write_text(bot)
    assert main([*line.split(), "--json", "--quiet"]) == 0
    out, err = capfd.readouterr()
    assert json.loads(out)
    assert set(err.split()) <= {"!"}


@pytest.mark.parametrize(
    ("typed", "name"), [("黑桃A", "AS"), ("红桃5", "5H"), ("方块10", "10D"), ("方塊Ｋ", "KD")]
)
def test_a_chinese_name_works_wherever_a_name_does(typed, name):
    assert Card(typed) == Card(name)
    assert Card(name) in parse_position(f"hand {typed} 3H 5D 9C JH KS / start 2H 5S 7C 梅花K").hand
