"""Turning a torch module into an ONNX model, with torch's exporter."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Bernoulli, Distribution

from redpoint_env import Layout

if TYPE_CHECKING:  # It comes with an extra.
    from onnx import ModelProto, NodeProto


class LogitModule(nn.Module):
    """A user's network, as a module from one batch of observations to logits.

    Args:
        network: The torch module that holds the weights.
        function: How to get the logits from it, if not by calling it.
    """

    def __init__(self, network: object, function: Callable[[Tensor], Tensor] | None = None) -> None:
        if not isinstance(network, nn.Module):
            raise TypeError(
                f"export takes a torch module or an SB3 model, not {type(network).__name__}"
            )
        super().__init__()
        self.network = network
        self._function = function

    def forward(self, observations: Tensor) -> Tensor:
        if self._function is None:
            return self.network(observations)
        return self._function(observations)

    def as_input(self, observations: np.ndarray) -> Tensor:
        """Observations as a float32 tensor, on the device that the weights are on."""
        device = next((weight.device for weight in self.parameters()), None)
        return torch.tensor(observations, dtype=torch.float32, device=device)

    def checked_logits(self, observations: np.ndarray, layout: Layout) -> np.ndarray:
        """Its logits for some observations. It is a ValueError if it does not fit their layout."""
        try:
            logits = self(self.as_input(observations))
        except RuntimeError as error:
            fault = f"the module fails on {layout.size} values ({error})"
            raise ValueError(f"{fault}; is that the encoding that it learned?") from error
        if getattr(logits, "shape", None) != (len(observations), layout.actions):
            raise ValueError(f"the module must return one tensor, of {layout.actions} logits a row")
        return logits.detach().cpu().numpy()


@contextlib.contextmanager
def export_mode(module: nn.Module) -> Iterator[None]:
    """Within the block, the module is not training, and torch neither checks values nor prints."""
    with contextlib.ExitStack() as undo:
        for part in module.modules():
            undo.callback(setattr, part, "training", part.training)
        module.eval()
        if _distributions_check_values():  # Those checks branch on values, which no file can.
            Distribution.set_default_validate_args(False)
            undo.callback(Distribution.set_default_validate_args, True)
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.ERROR)
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield


def _distributions_check_values() -> bool:
    """Whether torch's distributions check their arguments. It has no public way to ask."""
    try:
        Bernoulli(probs=2.0)
    except ValueError:
        return True
    return False


def to_onnx(module: LogitModule, example: np.ndarray) -> "ModelProto":
    """The module as an ONNX model, which takes any number of rows like those of `example`."""
    try:
        program = torch.onnx.export(
            module,
            (module.as_input(example),),
            input_names=["observations"],
            output_names=["logits"],
            dynamic_shapes=[{0: torch.export.Dim("rows")}],
            dynamo=True,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        advice = "one cause is an `if` on a tensor's values, which torch.where can replace"
        raise ValueError(f"torch cannot export this network ({cause}); {advice}") from error
    assert program is not None
    model = program.model_proto
    _strip_debug_info(model.graph.node)
    for function in model.functions:
        _strip_debug_info(function.node)
    return model


def _strip_debug_info(nodes: Iterable["NodeProto"]) -> None:
    """Remove what torch writes about the origin of each node.

    That includes a stack trace, with the user's paths and lines of code. Files get shared.
    """
    for node in nodes:
        node.ClearField("metadata_props")
        node.ClearField("doc_string")
        for attribute in node.attribute:
            for subgraph in (attribute.g, *attribute.graphs):  # The branches of an `If`, say.
                _strip_debug_info(subgraph.node)
