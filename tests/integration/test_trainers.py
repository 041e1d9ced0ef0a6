"""Each example trains with the real library, and its policy is scored in the arena."""

import importlib.util
import multiprocessing
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SCORE = re.compile(r"^against three greedy: (\S+) \+/- (\S+)", re.MULTILINE)


def strength(library, example, *arguments, folder):
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed; see examples/requirements/")
    result = subprocess.run(
        [sys.executable, EXAMPLES / example, *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    print(result.stdout)
    return [(float(mean), float(ci95)) for mean, ci95 in SCORE.findall(result.stdout)]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_sb3_learns_in_subprocesses(method, tmp_path):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this platform cannot {method}")
    [(mean, ci95)] = strength(
        "sb3_contrib", "sb3_subproc.py", "--start-method", method, folder=tmp_path
    )
    assert mean - ci95 > 0


@pytest.mark.parametrize(
    ("library", "example"),
    [
        ("torchrl", "torchrl_ppo.py"),
        ("tianshou", "tianshou_dqn.py"),
        ("tree", "rllib_self_play.py"),  # dm-tree comes with ray[rllib], not with plain ray.
    ],
    ids=["torchrl", "tianshou", "rllib"],
)
def test_another_trainer_learns(library, example, tmp_path):
    [(mean, ci95)] = strength(library, example, folder=tmp_path)
    assert mean - ci95 > 0


def test_four_separate_policies_each_learn_on_the_pettingzoo_environment(tmp_path):
    scores = strength("torchrl", "torchrl_four_policies.py", folder=tmp_path)
    assert len(scores) == 4
    assert all(mean - ci95 > 0 for mean, ci95 in scores)


def test_the_menu_alone_does_not_pass_for_learning(tmp_path):
    [(mean, ci95)] = strength(
        "sb3_contrib", "sb3_subproc.py", "--steps", "0", "--processes", "1", folder=tmp_path
    )
    assert mean + ci95 < 0
