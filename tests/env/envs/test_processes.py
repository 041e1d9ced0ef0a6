"""What shows only in another process: imports, hashes and forks."""

import multiprocessing

import pytest

from positions import lowest_legal
from processes import python
from redpoint_env import BatchEnv, Game


def test_the_environment_imports_neither_torch_nor_the_packages_above_it(tmp_path):
    code = """
import sys, gymnasium, redpoint_env
above = lambda: ",".join(sorted({"torch", "redpoint_agents", "redpoint_training"} & {*sys.modules}))
redpoint_env.redpoint_v0.env().reset()
gymnasium.make("RedPoint-v0").reset()
redpoint_env.BatchEnv(2, opponents={"greedy": 1, "random": 1}).reset()
print(above() or "none")
gymnasium.make("RedPoint-v0", opponents="counter").reset()
print(above())
"""
    assert python(code, tmp_path).split() == ["none", "redpoint_agents"]


def test_a_view_has_the_same_hash_in_every_process(tmp_path):
    code = "import redpoint_env; print(hash(redpoint_env.Game(seed=0).view()))"
    hashes = {int(python(code, tmp_path, PYTHONHASHSEED=seed)) for seed in "12"}
    assert hashes == {hash(Game(seed=0).view())}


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
