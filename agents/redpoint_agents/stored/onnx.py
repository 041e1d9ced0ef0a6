"""Playing a network from an ONNX file, which holds no Python code and needs no torch."""

import math
import os
from pathlib import Path
from types import ModuleType

import numpy as np

from redpoint_agents.stored.trained import BATCH_AGENT_ADVICE, LAYOUTS, TrainedAgent
from redpoint_agents.stored.weights import DESCRIPTION, CheckpointError, read_description
from redpoint_env import Layout, Rules
from redpoint_env.game.layout import OPTIONS
from redpoint_env.game.rules import as_rules
from redpoint_env.util.extras import require
from redpoint_env.util.formats import Format

EXPORTED = Format("exported agent")  # That of the description which `export` puts in a file.

_LOG_FATAL_ERRORS_ONLY = 4
_NUMPY_TYPES = {"float": "float32", "double": "float64"}  # ONNX names the others as NumPy does.


def onnx_runtime() -> ModuleType:
    """Import ONNX Runtime, with its telemetry turned off beforehand."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = require("onnxruntime", "onnx")
    runtime.disable_telemetry_events()  # For one that the user imported first, and for Windows.
    return runtime


class OnnxNetwork:
    """An ONNX model as a function from any number of observations to their logits.

    Set `logits_name` before calling it, to say which of the model's outputs those are.
    """

    def __init__(self, content: bytes) -> None:
        runtime = onnx_runtime()
        settings = runtime.SessionOptions()
        settings.intra_op_num_threads = 1  # The arena uses the cores.
        settings.log_severity_level = _LOG_FATAL_ERRORS_ONLY
        self._content = content
        self.session = runtime.InferenceSession(content, settings, ["CPUExecutionProvider"])
        self.logits_name = ""

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        return self.outputs(observations, [self.logits_name])[0]

    def outputs(self, observations: np.ndarray, names: list[str] | None = None) -> list[np.ndarray]:
        """The named outputs for a batch of observations; by default, all of them."""
        (model_input,) = self.session.get_inputs()
        element_type = model_input.type.removeprefix("tensor(").removesuffix(")")
        observations = observations.astype(_NUMPY_TYPES.get(element_type, element_type))
        rows, width = observations.shape

        # A file that was saved for a fixed number of rows is asked that many at a time. `resize`
        # fills up the last chunk by repeating rows, whose answers are then cut off.
        has_fixed_rows = isinstance(model_input.shape[0], int)
        chunk_size = model_input.shape[0] if has_fixed_rows else rows
        chunks = np.resize(observations, (math.ceil(rows / chunk_size), chunk_size, width))
        by_chunk = [self.session.run(names, {model_input.name: chunk}) for chunk in chunks]
        by_output = zip(*by_chunk, strict=True)
        return [np.concatenate(parts)[:rows] for parts in by_output]

    def __reduce__(self) -> tuple[object, ...]:
        # A session cannot be pickled, so another is started from the file's content.
        return type(self), (self._content,), {"logits_name": self.logits_name}

    def __deepcopy__(self, memo: dict[int, object]) -> "OnnxNetwork":
        return self  # It has no state, and a session is slow to start.


def load_onnx(path: Path, name: str, temperature: float = 0) -> TrainedAgent:
    """The agent in an ONNX file."""
    onnx_runtime()  # First, so that its telemetry is off whatever else imports it.
    onnx = require("onnx", "onnx")
    try:
        content = onnx.load(path).SerializeToString()  # With any weights that lie beside it.
    except Exception as error:  # Its errors have no common class.
        raise CheckpointError(f"{name} is damaged, or is no ONNX file ({error})") from None
    return onnx_agent(content, name, temperature)


def onnx_agent(content: bytes, name: str, temperature: float = 0) -> TrainedAgent:
    """The agent of an ONNX model. Its logits are the one output with a value for each action."""
    try:
        network = OnnxNetwork(content)
        layout, rules = _layout_and_rules(network, name)
        one_observation = layout.space().low[None]
        results = network.outputs(one_observation)
    except CheckpointError:
        raise
    except Exception as error:
        raise CheckpointError(f"{name} cannot be used: {error}") from None
    candidates = [
        output.name
        for output, result in zip(network.session.get_outputs(), results, strict=True)
        if result.shape == (1, layout.actions)
    ]
    if len(candidates) != 1:
        raise CheckpointError(
            f"{name} needs one output of {layout.actions} logits a row, and has {len(candidates)}; "
            f"to play it, {BATCH_AGENT_ADVICE}"
        )
    network.logits_name = candidates[0]
    return TrainedAgent(network, layout, rules, name, temperature)


def _layout_and_rules(network: OnnxNetwork, name: str) -> tuple[Layout, Rules | None]:
    """What a network reads, and the rules that it learned. Only `export`'s files tell the rules."""
    metadata = network.session.get_modelmeta().custom_metadata_map
    if DESCRIPTION not in metadata:
        return _layout_by_input_size(network), None
    description = read_description(name, metadata, EXPORTED)
    description = EXPORTED.upgraded(description, description.get("format_version"))
    rules = as_rules(description["rules"])
    options = {option: description[option] for option in OPTIONS}
    layout = Layout(players=rules.players, **options)
    if description["observation_version"] != layout.encoder.version:
        raise ValueError("it reads another observation version: upgrade redpoint-env")
    return layout, rules


def _layout_by_input_size(network: OnnxNetwork) -> Layout:
    """The layout whose observations have the size of the network's one input."""
    shapes = [model_input.shape for model_input in network.session.get_inputs()]
    if len(shapes) == 1:
        row_shape = shapes[0][1:]
        for layout in LAYOUTS:
            if row_shape == [layout.size]:
                return layout
    fault = f"it takes {shapes}, and not one batch of Red Point's observations"
    raise ValueError(f"{fault}; to play it, {BATCH_AGENT_ADVICE}")
