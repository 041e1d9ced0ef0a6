"""Training that takes Ray or another library, or too long for the quick tests."""

import importlib.util
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from ray_cluster import ray_cluster
from redpoint_agents.expert import NETWORKS
from redpoint_agents.stored.weights import Weights
from redpoint_training import train


@pytest.mark.parametrize("arguments", [[], ["--masks"]], ids=["PPO", "MaskablePPO"])
def test_the_supersuit_tutorials_model_beats_greedy(arguments, tmp_path):
    pytest.importorskip("supersuit")
    example = Path(__file__).parents[2] / "examples/sb3_supersuit.py"
    output = subprocess.check_output([sys.executable, example, *arguments], cwd=tmp_path, text=True)
    print(output)
    mean, ci95 = map(float, re.search(r"greedy: (\S+) \+/- (\S+)", output).groups())
    assert mean - ci95 > 0


def test_self_play_ppo_learns_pettingzoos_tictactoe():
    pytest.importorskip("pygame")
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/learners.py"))
    assert benchmark["tictactoe_losses"](seed=0, steps=0, games=100) > 0.15
    assert benchmark["tictactoe_losses"](seed=0, games=1000) < 0.05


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


def test_the_experts_recipe_runs_in_miniature(tmp_path):
    script = Path(__file__).parents[2] / "scripts/make_expert.sh"
    subprocess.run([script, "--miniature", "--runs", tmp_path], check=True)
    for shipped in NETWORKS.glob("players-*"):
        made = tmp_path / shipped.name
        assert Weights.load(made).rules == Weights.load(shipped).rules
        assert made.stat().st_size == shipped.stat().st_size
        assert made.read_bytes() != shipped.read_bytes()
