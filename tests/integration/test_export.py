"""Networks as ONNX files."""

import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import VecNormalize

from processes import python
from redpoint_agents import CheckpointError, OtherRulesWarning, export, make
from redpoint_env import BatchAgent, BatchEnv, Layout
from redpoint_training import CardPolicy, RedPointVecEnv, evaluate

# Importing ONNX Runtime here would start its telemetry.
pytestmark = pytest.mark.skipif(not importlib.util.find_spec("onnxruntime"), reason="no onnx extra")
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


class Attentive(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.rate = torch.nn.Linear(57, 48), torch.nn.Linear(8, 1)
        self.mix = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)

    def forward(self, seen):
        return self.rate(self.mix(self.embed(seen).view(seen.shape[0], 6, 8)))[..., 0]


class Menus(torch.nn.Linear):
    def __init__(self, then):
        super().__init__(57, 6)
        self.then = then

    def forward(self, seen):
        return self.then(seen, super().forward(seen))


def as_agent(module):
    return BatchAgent.from_logits(lambda seen: module.eval()(torch.tensor(seen)), encoding="menu")


@pytest.mark.parametrize(
    "module",
    [Attentive, lambda: Menus(lambda seen, logits: logits + torch.ones(len(seen), 6))],
    ids=["attention", "len"],
)
def test_a_module_that_uses_its_batch_size_is_exported(tmp_path, module, capfd):
    export(module := module(), tmp_path / "mine.onnx", encoding="menu")
    assert capfd.readouterr() == ("", "")
    assert_same_cards(as_agent(module), make(tmp_path / "mine.onnx"))


def branching(seen, logits):
    """It is exported as an `If` node, whose branches hold nodes of their own."""
    return torch.cond(seen.sum() > 0, lambda x: x.sin(), lambda x: x.cos(), [logits])


def test_an_exported_file_holds_no_paths_of_the_machine_that_made_it(tmp_path):
    export(Menus(branching), tmp_path / "mine.onnx", encoding="menu")
    content = (tmp_path / "mine.onnx").read_bytes()
    assert b"Sin" in content
    for trace in (Path(__file__).name, str(Path(torch.__file__).parent), "stack_trace"):
        assert trace.encode() not in content


def turns(seen):
    layout = Layout(encoding="menu")
    return layout.part(seen, "situation")[:, layout.columns("situation").index("turn"), None]


@pytest.mark.parametrize(
    "then",
    [
        lambda seen, logits: -logits if (turns(seen) > 0.5).any() else logits,
        lambda seen, logits: logits + (turns(seen) > 0.8) * torch.compiler.is_compiling(),
        lambda seen, logits: -logits if len(seen) == 1 else logits,
    ],
    ids=["a late branch", "a late difference", "one row"],
)
def test_a_file_that_would_play_otherwise_is_not_written(tmp_path, then):
    with pytest.raises(ValueError, match=r"torch\.where|other logits"):
        export(Menus(then), tmp_path / "mine.onnx", encoding="menu")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("rows", ["n", 1, 4])
def test_a_plain_onnx_file_is_known_by_its_shapes(tmp_path, rows):
    import onnx

    module = torch.nn.Linear(57, 6, bias=False)
    weights = {"w": module.weight.detach().numpy().T, "v": np.ones((57, 1), np.float32)}
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["": 18]>
        net (float[{rows}, 57] x) => (float[{rows}, 1] value, float[{rows}, 6] y)
        {{ value = MatMul(x, v) y = MatMul(x, w) }}""")
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v, k) for k, v in weights.items())
    onnx.save(model, tmp_path / "net.onnx", save_as_external_data=True, location="net.onnx.data")
    assert_same_cards(as_agent(module), make(tmp_path / "net.onnx"))


def test_telemetry_is_off_before_onnx_runtime_is_imported(tmp_path):
    code = """if True:
        import contextlib, os, sys
        from redpoint_agents import CheckpointError, make

        def watch(event, arguments):
            if event == "import" and arguments[0].startswith("onnxruntime"):
                seen.add(os.environ["ORT_DISABLE_TELEMETRY"])
                if seen != {"1"}:
                    os._exit(1)

        seen = set()
        sys.addaudithook(watch)
        open("net.onnx", "w").close()
        with contextlib.suppress(CheckpointError):
            make("net.onnx")
        print(*seen)
    """
    assert python(code, tmp_path, ORT_DISABLE_TELEMETRY="0") == "1"
