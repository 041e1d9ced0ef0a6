"""Training that takes Ray, or too long for the quick tests."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ray_cluster import ray_cluster
from redpoint_training import train


def test_the_one_file_self_play_ppo_beats_greedy(tmp_path):
    example = Path(__file__).parents[2] / "examples/self_play_ppo.py"
    output = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    mean, ci95 = map(float, re.search(r"greedy: (\S+) \+/- (\S+)", output).groups())
    assert mean - ci95 > 0.5


@pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="Ray is not installed")
def test_expert_iteration_on_ray_makes_the_same_policy(tmp_path):
    config = {"steps": 34_000, "rounds": 2, "rollouts": 2, "width": 16}
    config |= {"opponents": {"greedy": 1, "self": 1}, "validation_deals": 20, "eval_deals": 20}
    train(tmp_path / "local", config, workers=1)
    with ray_cluster() as cluster:
        train(tmp_path / "ray", config, ray=cluster.address)
    local, remote = (
        tmp_path / run / "checkpoints/round-0002.safetensors" for run in ("local", "ray")
    )
    assert local.read_bytes() == remote.read_bytes()
