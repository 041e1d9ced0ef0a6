import itertools
import os
import random
import subprocess
import sys
import threading

import loky
import numpy as np
import psutil
import pytest

import arena_bots as bots
from processes import python
from redpoint_env.seats.players import as_player
from redpoint_env.util.threads import thread_count
from redpoint_training import evaluate, tournament
from redpoint_training.parallel import workers
from redpoint_training.parallel.workers import Workers


@pytest.mark.parametrize("count", [1, 3])
def test_results_come_in_order_and_tasks_are_read_lazily(count):
    tasks = itertools.count()
    with Workers(count) as pool:
        assert list(itertools.islice(pool.map(str, tasks), 50)) == list(map(str, range(50)))
    assert next(tasks) < 70


def test_a_pool_is_used_in_a_with_block():
    with pytest.raises(ValueError, match="with block"):
        Workers(2).map(abs, [1])


def test_processes_pass_on_results_errors_and_their_own_death():
    with Workers(2, processes=True) as pool:
        assert os.getpid() not in set(pool.map(lambda _: os.getpid(), range(4)))
        with pytest.raises(ZeroDivisionError):
            list(pool.map(lambda number: 1 / number, [1, 0]))
        with pytest.raises(TypeError, match="cannot send the work to another process"):
            list(pool.map(id, [threading.Lock()]))
        with pytest.raises(ChildProcessError, match="a worker process died"):
            list(pool.map(os._exit, [1]))


def test_compiled_bots_with_chance_give_the_same_result_on_any_number_of_threads():
    one, three = (evaluate("pimc:worlds=2", "random", 270, workers=n) for n in (1, 3))
    assert one == three
    assert one.scores.tolist() == three.scores.tolist()


def test_python_bots_give_the_same_result_on_one_worker_and_two():
    namespace = {"__name__": "__main__"}  # As a notebook defines it.
    exec(
        "from random import choice, random\n"
        "import random as module\n"
        "class Bot:\n"
        "    def act(self, view):\n"
        "        cards = view.legal_actions\n"
        "        return choice(cards) if random() < module.random() else cards[0]\n",
        namespace,
    )

    def run(count):
        agents = [bots.Fickle(), namespace["Bot"], bots.recurrent()]
        return tournament(agents, 70, vs="random", workers=count)

    assert run(1) == run(2)


def test_a_run_leaves_the_callers_bot_and_generators_as_they_were():
    bot = bots.Fickle()

    def states():
        generators = (bot.own, bots.MODULE_RNG)
        legacy = np.random.get_state()[1].tolist()
        return bot.moves, random.getstate(), legacy, [g.bit_generator.state for g in generators]

    before = states()
    evaluate(bot, deals=2)
    assert states() == before


def test_a_slow_bot_in_a_file_moves_to_processes_unasked_and_an_object_does_not(monkeypatch):
    def ran_here(agent):
        with Workers.for_players([as_player(agent)]) as pool:
            return [each == os.getpid() for each in pool.map(lambda _: os.getpid(), range(4), 4)]

    named = f"{bots.__file__}:First"
    monkeypatch.setattr(workers, "thread_count", lambda wanted: wanted or 2)
    assert ran_here(named) == [True] * 4
    monkeypatch.setattr(workers, "_TRIAL_SECONDS", -1)
    monkeypatch.setattr(workers, "_SECONDS_WORTH_PROCESSES", -1)
    assert ran_here(named) == [True, True, False, False]
    assert ran_here(bots.First()) == [True] * 4


def test_a_worker_does_not_outlive_a_parent_that_is_killed():
    code = """
import os, time
from redpoint_training.parallel.workers import Workers
def wait(_):
    print(os.getpid(), flush=True)
    time.sleep(600)
with Workers(2, processes=True) as pool:
    list(pool.map(wait, [0]))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert psutil.Process(int(parent.stdout.readline())).is_running()
        parent.kill()
        parent.communicate(timeout=120)  # The pipe stays open for as long as a worker lives.


def test_without_ray_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ImportError, match="'s ray extra"), Workers(ray="auto"):
        pass


def test_the_default_workers_are_those_of_a_containers_quota(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # loky weighs this as it does a cgroup's quota.
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    assert thread_count(None) == loky.cpu_count() == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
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


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_ctrl_c_ends_a_search_that_would_take_hours(tmp_path):
    code = """
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
from redpoint_training import evaluate
for name in ("pimc:worlds", "ismcts:iterations"):
    evaluate(f"{name}=1", deals=1)
    for workers in (1, 2):
        signal.alarm(200)  # Only so that a failure does not hang.
        try:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            evaluate(f"{name}=10000000", deals=1000, workers=workers)
        except KeyboardInterrupt:
            print("stopped")
"""
    assert python(code, tmp_path).split() == ["stopped"] * 4
