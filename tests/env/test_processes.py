"""What shows only in another process: imports, forks, other processors and the compile cache."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import pytest

import redpoint_env
from positions import lowest_legal
from redpoint_env import BatchEnv, Game

HOME = str(Path(redpoint_env.__file__).parents[1])


def python(code, folder, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    environment |= {"PYTHONPATH": HOME, "PYTHONDONTWRITEBYTECODE": "1", **variables}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_environment_imports_neither_torch_nor_the_packages_above_it(tmp_path):
    code = """
import sys, gymnasium, redpoint_env
redpoint_env.redpoint_v0.env().reset()
print(sorted({"torch", "redpoint_agents", "redpoint_training"} & set(sys.modules)))
gymnasium.make("RedPoint-v0").reset()
print(sorted({"torch", "redpoint_training"} & set(sys.modules)))
print(hash(redpoint_env.Game(seed=0).view()))
"""
    *imported, view_hash = python(code, tmp_path).split()
    assert imported == ["[]", "[]"]
    assert int(view_hash) == hash(Game(seed=0).view()), "a bot may hash a view in any worker"


def _step(batch, actions, pipe):
    pipe.send(batch.step(actions).observation)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_threaded_batch_goes_on_in_a_forked_child():
    batch = BatchEnv(8, seed=0, threads=2, opponents="random")
    actions = lowest_legal(batch.step(lowest_legal(batch.reset().action_mask)).action_mask)
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=_step, args=(batch, actions, theirs), daemon=True)
    child.start()
    try:
        assert ours.poll(60), "the child hangs"
        assert (ours.recv() == batch.step(actions).observation).all()
    finally:
        child.kill()


def test_a_processor_without_special_instructions_plays_the_same(tmp_path):
    code = """
import numpy as np
from redpoint_env.core.cards import nth
from redpoint_env.core.jit import compiled
from redpoint_env.core.machine import write_plane
out, cards = np.zeros(52, np.int8), 1 << 51 | 1 << 33 | 1 << 20 | 1
compiled(lambda cards, out: write_plane(cards, out, 0))(cards, out)
print(out.nonzero()[0].tolist(), [nth(cards, index) for index in range(4)])
"""
    printed = python(code, tmp_path, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path))
    assert printed == "[0, 20, 33, 51] [0, 20, 33, 51]"


@pytest.fixture
def package(tmp_path):
    """A compiled package whose `bot` calls a `rule` in another file."""
    folder = tmp_path / "toy"
    folder.mkdir()
    jit = "from redpoint_env.core.jit import compiled, register_sources\n"
    (folder / "__init__.py").write_text(f"{jit}register_sources(__file__)\n")
    (folder / "rule.py").write_text(f"{jit}@compiled\ndef rule():\n    return 1\n")
    bot = "from toy.rule import rule\n@compiled\ndef bot():\n    return rule()\n"
    (folder / "bot.py").write_text(jit + bot)
    return folder


ASK = "from toy.bot import bot; print(bot(), 'cached' if bot.stats.cache_hits else 'compiled')"


def test_the_cache_is_used_until_a_callee_in_another_file_changes(package):
    assert python(ASK, package.parent) == "1 compiled"
    assert python(ASK, package.parent) == "1 cached"
    rule = package / "rule.py"
    rule.write_text(rule.read_text().replace("return 1", "return 2"))
    assert python(ASK, package.parent) == "2 compiled"
    assert len(list(package.glob("__pycache__/bot.*.nbc"))) == 1, "stale code is cleared away"


def test_it_runs_where_nothing_is_writable(package):
    """A file stands where each cache folder would be made, which stops even root."""
    blocked = package / "__pycache__"
    blocked.write_text("")
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(blocked))
    assert python(ASK, package.parent, **homes) == "1 compiled"
    assert not list(package.parent.rglob("*.nbc"))
