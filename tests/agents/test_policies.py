"""Stored policies."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

from positions import walk
from redpoint_agents import OtherRulesWarning, make
from redpoint_agents.expert import NETWORKS
from redpoint_agents.stored.weights import CheckpointError, Weights
from redpoint_env import Game, Layout, Rules
from redpoint_training import CardNetwork, evaluate

DATA = Path(__file__).with_name("data")
EXPERT_FILE = NETWORKS / "players-4.safetensors"


def rewritten(path, tensors=(), **facts):
    """The expert's file with some tensors or facts changed."""
    with safetensors.safe_open(EXPERT_FILE, "numpy") as file:
        description = json.loads(file.metadata()["redpoint"]) | facts
    content = safetensors.numpy.load_file(EXPERT_FILE) | dict(tensors)
    safetensors.numpy.save_file(content, path, {"redpoint": json.dumps(description)})
    return path


@pytest.mark.parametrize(("width", "blocks", "players"), [(64, 0, 4), (40, 1, 3), (130, 3, 2)])
def test_the_compiled_network_scores_cards_as_torch_does(tmp_path, width, blocks, players):
    torch.manual_seed(0)
    network, rules = CardNetwork(width, blocks), Rules(players=players)
    network.save(tmp_path / "policy.safetensors", rules)
    agent, layout = make(tmp_path / "policy.safetensors"), Layout(players=players, features=True)
    for game in walk(Game(rules, seed=1)):
        if not game.is_over:
            features = layout.part(game.view().observation(features=True), "features")
            logits = network(torch.tensor(features[None]))[0][0].detach().numpy()
            legal = logits[game.legal_actions()]
            assert (logits > -1e6).sum() == len(legal)
            values = list(agent.values(game.view()).values())
            np.testing.assert_allclose(values, legal - legal.mean(), atol=1e-5)


def test_a_policy_of_format_version_1_still_means_the_same():
    """This fails too if a feature changes its meaning, which needs a new observation version."""
    agent = make(DATA / "policy_v1.safetensors")
    games = (game for seed in range(3) for game in walk(Game(seed=seed), seed) if not game.is_over)
    values = [value for game in games for value in agent.values(game.view()).values()]
    expected = json.loads((DATA / "policy_v1_values.json").read_text())
    np.testing.assert_allclose(values, expected, atol=2e-3)


def test_the_expert_is_small_and_plays_without_torch():
    assert sum(file.stat().st_size for file in NETWORKS.iterdir()) <= 2_000_000
    program = (
        "import sys, redpoint_training as t; t.evaluate('expert', deals=5);"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_policy_plays_under_other_rules_with_a_notice():
    with pytest.warns(OtherRulesWarning, match="learned under default rules.*players=2"):
        result = evaluate("expert_v0", "random", 200, rules=Rules(players=2))
    assert result.mean - result.ci95 > 10


def test_a_policy_keeps_its_rules(tmp_path):
    rules = Rules(capture="optional", peek=False)
    CardNetwork(8).save(tmp_path / "policy.safetensors", rules)
    assert Weights.load(tmp_path / "policy.safetensors").rules == rules


@pytest.mark.parametrize("kept", [0, 5, 100, -1])
def test_a_truncated_policy_says_so(tmp_path, kept):
    (path := tmp_path / "cut.safetensors").write_bytes(EXPERT_FILE.read_bytes()[:kept])
    with pytest.raises(CheckpointError, match=r"cut\.safetensors is truncated"):
        make(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 99}, "newer format .version 99"),
        ({"observation_version": 7}, "observation version 7"),
        ({"format": "training state"}, "not a Red Point policy"),
        ({"rules": {"players": 9}}, "damaged.*players"),
        ({"tensors": {"head.weight": np.zeros((1, 3), np.float32)}}, "damaged.*tensors"),
        ({"tensors": {"scales": np.full(93, np.nan, np.float32)}}, "damaged"),
    ],
)
def test_a_policy_that_cannot_be_used_says_why(tmp_path, change, cause):
    with pytest.raises(CheckpointError, match=cause):
        make(rewritten(tmp_path / "policy.safetensors", **change))


def test_other_files_are_no_policies(tmp_path):
    (tmp_path / "notes.txt").write_text("some notes on the run")
    safetensors.numpy.save_file({"x": np.zeros(1)}, tmp_path / "other.safetensors")
    (tmp_path / "model.zip").write_bytes(b"PK\3\4 cut off")
    causes = "not a safetensors file", "not a Red Point policy", "truncated"
    for name, cause in zip(("notes.txt", "other.safetensors", "model.zip"), causes, strict=True):
        with pytest.raises(CheckpointError, match=cause):
            make(tmp_path / name)
