"""Saving a torch module or a Stable-Baselines3 model as an ONNX file that plays as it does."""

from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from redpoint_agents.stored.onnx import EXPORTED, onnx_agent, onnx_runtime
from redpoint_agents.stored.stable_baselines.recognition import is_model
from redpoint_agents.stored.weights import DESCRIPTION, described
from redpoint_env import BatchEnv, Layout, Rules
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.util.extras import require
from redpoint_env.util.files import StrPath, write_atomically

# Whatever needs torch is imported inside the functions, since the package imports this module.
if TYPE_CHECKING:
    from redpoint_agents.stored.onnx_conversion import LogitModule

_SAMPLE_DEALS = 32
_SAMPLE_STEPS = 64  # No deal has more decisions.
_SAMPLE_BATCH_SIZES = (_SAMPLE_DEALS, 1, 3)  # A module may act otherwise for another count of rows.
_TOLERANCE = 1e-3


class _Network(NamedTuple):
    """What is exported: a module, the observations that it reads, and the rules that it learned."""

    module: "LogitModule"
    layout: Layout
    rules: Rules


def export(
    module: object,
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
    onnx_runtime()
    require("onnxscript", "onnx")
    from redpoint_agents.stored.onnx_conversion import LogitModule

    if is_model(module):
        network = _network_of_model(module, encoding, rules)
    else:
        logit_module = LogitModule(module)
        rules = as_rules(rules)
        layout = Layout(
            players=rules.players,
            encoding=encoding or CARDS,
            history=history,
            features=features,
            planes=planes,
        )
        network = _Network(logit_module, layout, rules)
    write_atomically(path, _checked_file(network, str(path)))


def _network_of_model(model: object, encoding: str | None, rules: RulesLike) -> _Network:
    """A Stable-Baselines3 model's network. `encoding` and `rules` are as the user gave them."""
    from redpoint_agents.stored.onnx_conversion import LogitModule
    from redpoint_agents.stored.stable_baselines.loading import live_model

    agent = live_model(model)
    learned = agent.layout
    if encoding not in (None, learned.encoding):
        raise ValueError(f"this model reads {learned.encoding!r}, not {encoding!r}")
    if agent.transforms or agent.is_recurrent:
        raise ValueError("a model with a memory, or behind an ObservationWrapper, has no export")
    rules = as_rules(rules or agent.learned_rules or Rules(players=learned.players))
    module = LogitModule(
        agent.policy,
        lambda observations: agent.rate(
            observations, masks=learned.encoder.masks_in(learned, observations)
        ),
    )
    return _Network(module, Layout(players=rules.players, **learned.options), rules)


def _checked_file(network: _Network, name: str) -> bytes:
    """The content of a network's ONNX file, once that is seen to give the network's own logits."""
    from redpoint_agents.stored.onnx_conversion import export_mode, to_onnx

    module, layout, rules = network
    samples = _sample_observations(layout, rules)
    with export_mode(module):
        expected = [module.checked_logits(sample, layout) for sample in samples]
        model = to_onnx(module, samples[0])
    description = described(
        EXPORTED, **layout.options, rules=asdict(rules), observation_version=layout.encoder.version
    )
    model.metadata_props.add(key=DESCRIPTION, value=description)
    content = model.SerializeToString()

    exported = onnx_agent(content, name).function
    for sample, logits in zip(samples, expected, strict=True):
        legal = layout.encoder.masks_in(layout, sample) == 1
        if not np.allclose(exported(sample)[legal], logits[legal], _TOLERANCE, _TOLERANCE):
            raise ValueError("ONNX gives other logits than this network does; nothing was written")
    return content


def _sample_observations(layout: Layout, rules: Rules) -> list[np.ndarray]:
    """Batches of observations, of several sizes, from every stage of some random deals."""
    batch = BatchEnv(_SAMPLE_DEALS, seed=0, rules=rules, **layout.options)
    timesteps = [batch.reset()]
    for _ in range(_SAMPLE_STEPS):
        timesteps.append(batch.step(batch.random_actions()))
    return [step.observation[:rows] for step in timesteps for rows in _SAMPLE_BATCH_SIZES]
