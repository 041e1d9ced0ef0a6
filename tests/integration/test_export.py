"""Networks as ONNX files."""

import sys

import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import VecNormalize

from processes import python
from redpoint_agents import CheckpointError, OtherRulesWarning, export, make
from redpoint_env import BatchAgent, BatchEnv, Layout
from redpoint_training import CardPolicy, RedPointVecEnv, evaluate

pytest.importorskip("onnxruntime")
SHORT = {"n_steps": 8, "batch_size": 16, "n_epochs": 1, "seed": 0}


def assert_same_cards(first, second, rules=None):
    for size in (1, 50):
        batch = BatchEnv(size, 1, rules=rules)
        batch.reset()
        for _ in range(35):
            values, actions = batch.values_of(first), batch.actions_of(second)
            assert values[range(size), actions] == pytest.approx(values.max(axis=1), abs=1e-5)
            batch.step(batch.random_actions())


@pytest.mark.parametrize(
    "options", [{}, {"encoding": "menu"}, {"encoding": "menu", "features": True}]
)
def test_an_exported_module_plays_its_cards_and_knows_its_rules(tmp_path, options):
    layout = Layout(players=3, **options)
    layers = torch.nn.Linear(layout.size, 9), torch.nn.Dropout(), torch.nn.Linear(9, layout.actions)
    module = torch.nn.Sequential(*layers)
    export(module, tmp_path / "mine.onnx", rules="players=3", **options)
    assert module.training
    own = BatchAgent.from_logits(lambda seen: module.eval()(torch.tensor(seen).float()), **options)
    assert_same_cards(own, make(tmp_path / "mine.onnx"), "players=3")
    with pytest.warns(OtherRulesWarning):
        evaluate(tmp_path / "mine.onnx", deals=1, rules="players=3,peek=false")


@pytest.mark.parametrize(
    "model",
    [
        lambda: MaskablePPO(
            "MlpPolicy", VecNormalize(RedPointVecEnv(2, encoding="menu")), **SHORT
        ).learn(32),
        lambda: MaskablePPO(CardPolicy, RedPointVecEnv(2, features=True), **SHORT),
        lambda: DQN("MlpPolicy", RedPointVecEnv(2), buffer_size=8),
    ],
    ids=["normalised", "CardPolicy", "DQN"],
)
def test_an_exported_model_plays_its_cards(tmp_path, model):
    export(model := model(), tmp_path / "mine.onnx")
    assert_same_cards(make(model), make(tmp_path / "mine.onnx"))


def test_the_file_plays_without_torch_in_other_processes(tmp_path):
    export(torch.nn.Linear(57, 6), tmp_path / "mine.onnx", encoding="menu")
    code = "import sys, redpoint_training as t\n"
    code += "print(t.evaluate('mine.onnx', deals=300, workers=2).mean, 'torch' in sys.modules)"
    assert python(code, tmp_path) == f"{evaluate(tmp_path / 'mine.onnx', deals=300).mean} False"


def test_what_cannot_be_exported_or_loaded_says_why(tmp_path, monkeypatch):
    path = tmp_path / "mine.onnx"
    with pytest.raises(ValueError, match="6 logits"):
        export(torch.nn.Linear(57, 5), path, encoding="menu")
    with pytest.raises(ValueError, match=r"736 values.*encoding"):
        export(torch.nn.Linear(57, 6), path)
    assert not path.exists()
    path.write_text("notes")
    with pytest.raises(CheckpointError, match="no ONNX file"):
        make(path)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ImportError, match=r"pip install '\.\[onnx\]'"):
        make(path)
