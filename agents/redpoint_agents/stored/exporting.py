"""Saving a torch module or a Stable-Baselines3 model as an ONNX file that plays as it does."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from redpoint_agents.stored import onnx, sb3
from redpoint_agents.stored.weights import DESCRIPTION, described
from redpoint_env import BatchEnv, Layout, Rules
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.util.extras import require
from redpoint_env.util.files import StrPath, write_atomically

_TRIAL_DEALS, _TRIAL_STEPS = 32, 64  # No deal has more decisions.


def export(
    module: Any,
    path: StrPath,
    *,
    encoding: str | None = None,
    history: bool = False,
    features: bool = False,
    planes: bool = False,
    rules: RulesLike = None,
) -> None:
    """Save a network as one ONNX file, whose path then names an agent everywhere.

    It needs the `onnx` extra. Nothing is written unless the file gives the network's own logits
    through 32 whole deals, for one position at a time and for many.

    Args:
        module: A torch module from a batch of observations, cast to float32, to a logit for each
            action. Or a Stable-Baselines3 model, which tells its own encoding, and whose
            `VecNormalize` is included.
        path: The file to write, ending in `.onnx`.
        encoding: "cards", the default for a module, or "menu".
        history: Whether its observations have that part.
        features: Whether its observations have that part.
        planes: Whether its menu has the card planes.
        rules: The house rules that it learned. By default, a model's own, or the standard game.

    >>> import torch
    >>> export(torch.nn.Linear(57, 6), "mine.onnx", encoding="menu")
    """
    if not str(path).lower().endswith(".onnx"):
        raise ValueError(f"an exported agent's name must end in .onnx, unlike {path}")
    onnx.runtime()
    require("onnxscript", "onnx")
    if sb3.is_model(module):
        agent = sb3.live_model(module)
        if encoding not in (None, agent.layout.encoding):
            raise ValueError(f"this model reads {agent.layout.encoding!r}, not {encoding!r}")
        if agent.transforms or agent.fresh_states(0):
            raise ValueError(
                "a model with a memory, or behind an ObservationWrapper, has no export"
            )
        rules = rules or agent.learned_rules or Rules(players=agent.layout.players)
        options = agent.layout.options
        masks_in = partial(agent.layout.encoder.masks_in, agent.layout)
        whole = _module_of(agent.policy, lambda x: agent.rate(x, masks_in(x)))
    else:
        extras = {"history": history, "features": features, "planes": planes}
        options, whole = {"encoding": encoding or CARDS, **extras}, _module_of(module, module)
    batch = BatchEnv(_TRIAL_DEALS, 0, rules=as_rules(rules), **options)
    steps = [batch.reset(), *(batch.step(batch.random_actions()) for _ in range(_TRIAL_STEPS))]
    trials = [step.observation[:rows] for step in steps for rows in (_TRIAL_DEALS, 1, 3)]
    with _exportable(whole):
        expected = [_logits(whole, seen, batch.layout) for seen in trials]
        model = _converted(whole, trials[0])
    facts = {"rules": asdict(batch.rules), "observation_version": batch.layout.encoder.version}
    model.metadata_props.add(key=DESCRIPTION, value=described(onnx.EXPORTED, **options, **facts))
    content = model.SerializeToString()
    filed = onnx.onnx_agent(content, str(path)).function
    for seen, logits in zip(trials, expected, strict=True):
        legal = batch.layout.encoder.masks_in(batch.layout, seen) == 1
        if not np.allclose(filed(seen)[legal], logits[legal], rtol=1e-3, atol=1e-3):
            raise ValueError("ONNX gives other logits than this network does; nothing was written")
    write_atomically(path, content)


def _module_of(network: Any, function: Callable[[Any], Any]) -> Any:
    import torch

    class Whole(torch.nn.Module):
        def forward(self, observations: Any) -> Any:
            return function(observations)

    if not isinstance(network, torch.nn.Module):
        raise TypeError(
            f"export takes a torch module or an SB3 model, not {type(network).__name__}"
        )
    whole = Whole()
    whole.network = network
    return whole


@contextlib.contextmanager
def _exportable(module: Any) -> Iterator[None]:
    """For the while, the module is not training, and torch neither checks values nor chatters."""
    from torch.distributions import Bernoulli, Distribution

    with contextlib.ExitStack() as undo:
        for part in module.modules():
            undo.callback(setattr, part, "training", part.training)
        module.eval()
        try:
            Bernoulli(probs=2.0)
        except ValueError:  # A distribution's checks branch on values, which no file can.
            Distribution.set_default_validate_args(False)
            undo.callback(Distribution.set_default_validate_args, True)
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.ERROR)
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield


def _tensor(module: Any, seen: np.ndarray) -> Any:
    import torch

    device = next((weight.device for weight in module.parameters()), None)
    return torch.tensor(seen, dtype=torch.float32, device=device)


def _logits(module: Any, seen: np.ndarray, layout: Layout) -> np.ndarray:
    try:
        logits = module(_tensor(module, seen))
    except RuntimeError as error:
        advice = "is that the encoding that it learned?"
        raise ValueError(f"the module fails on {layout.size} values ({error}); {advice}") from error
    if getattr(logits, "shape", None) != (len(seen), layout.actions):
        raise ValueError(f"the module must return one tensor, of {layout.actions} logits a row")
    return logits.detach().cpu().numpy()


def _converted(module: Any, seen: np.ndarray) -> Any:
    import torch

    try:
        program: Any = torch.onnx.export(
            module,
            (_tensor(module, seen),),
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
    return program.model_proto
