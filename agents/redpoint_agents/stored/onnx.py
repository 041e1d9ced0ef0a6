"""A network as one ONNX file, which holds no Python code and plays without torch."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_agents.stored.trained import BY_HAND, LAYOUTS, TrainedAgent
from redpoint_agents.stored.weights import DESCRIPTION, CheckpointError, read_description
from redpoint_env import Layout, Rules
from redpoint_env.game.layout import OPTIONS
from redpoint_env.game.rules import as_rules
from redpoint_env.util.extras import require
from redpoint_env.util.formats import Format

EXPORTED = Format("exported agent")
_ONLY_FATAL = 4
_TYPES = {"float": "float32", "double": "float64"}  # ONNX names the others as NumPy does.


def runtime() -> Any:
    """ONNX Runtime, told before it is imported to send its makers no reports."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    module = require("onnxruntime", "onnx")
    module.disable_telemetry_events()  # For one that the user imported first, and for Windows.
    return module


class Network:
    """An ONNX model as a function from any number of observations to one of its outputs."""

    def __init__(self, content: bytes) -> None:
        settings = runtime().SessionOptions()
        settings.intra_op_num_threads = 1  # The arena uses the cores.
        settings.log_severity_level = _ONLY_FATAL
        self._content = content
        self.session = runtime().InferenceSession(content, settings, ["CPUExecutionProvider"])
        self.inputs = [each.shape for each in self.session.get_inputs()]
        self.output: str | None = None

    def outputs(self, observations: np.ndarray, names: Any = None) -> list[np.ndarray]:
        """A file that was saved for a fixed number of rows is asked that many at a time."""
        (given,) = self.session.get_inputs()
        kind = given.type.removeprefix("tensor(").removesuffix(")")
        seen = observations.astype(_TYPES.get(kind, kind))
        rows = given.shape[0] if isinstance(given.shape[0], int) else len(seen)
        filled = np.resize(seen, (-(-len(seen) // rows), rows, seen.shape[1]))
        answers = [self.session.run(names, {given.name: part}) for part in filled]
        return [np.concatenate(parts)[: len(seen)] for parts in zip(*answers, strict=True)]

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        return self.outputs(observations, [self.output])[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._content,), {"output": self.output}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Network":
        return self  # It has no state, and a session is slow to start.


def load_onnx(path: Path, name: str, temperature: float = 0) -> TrainedAgent:
    runtime()
    onnx = require("onnx", "onnx")
    try:
        content = onnx.load(path).SerializeToString()  # With any weights that lie beside it.
    except Exception as error:  # Its errors have no common class.
        raise CheckpointError(f"{name} is damaged, or is no ONNX file ({error})") from None
    return onnx_agent(content, name, temperature)


def onnx_agent(content: bytes, name: str, temperature: float = 0) -> TrainedAgent:
    try:
        network = Network(content)
        layout, rules = _described(network, name)
        trial = network.outputs(layout.space().low[None])
    except CheckpointError:
        raise
    except Exception as error:
        raise CheckpointError(f"{name} cannot be used: {error}") from None
    named = zip(network.session.get_outputs(), trial, strict=True)
    fitting = [output.name for output, values in named if values.shape == (1, layout.actions)]
    if len(fitting) != 1:
        fault = f"{name} needs one output of {layout.actions} logits a row, and has {len(fitting)}"
        raise CheckpointError(f"{fault}; to play it, {BY_HAND}")
    network.output = fitting[0]
    return TrainedAgent(network, layout, rules, name, temperature)


def _described(network: Network, name: str) -> tuple[Layout, Rules | None]:
    """What `export` wrote says what it reads. Another file is known by the size of its input."""
    metadata = network.session.get_modelmeta().custom_metadata_map
    if DESCRIPTION not in metadata:
        for layout in LAYOUTS:
            if [shape[1:] for shape in network.inputs] == [[layout.size]]:
                return layout, None
        fault = f"it takes {network.inputs}, and not one batch of Red Point's observations"
        raise ValueError(f"{fault}; to play it, {BY_HAND}")
    facts = read_description(name, metadata, EXPORTED)
    facts = EXPORTED.upgraded(facts, facts.get("format_version"))
    rules = as_rules(facts["rules"])
    layout = Layout(players=rules.players, **{key: facts[key] for key in OPTIONS})
    if facts["observation_version"] != layout.encoder.version:
        raise ValueError("it reads another observation version: upgrade redpoint-env")
    return layout, rules
