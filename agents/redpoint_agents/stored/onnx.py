"""A network as one ONNX file, which holds no code and plays without torch."""

import io
import warnings
from typing import Any

import numpy as np

from redpoint_agents.stored.sb3 import ModelAgent
from redpoint_agents.stored.trained import ARGUMENTS, TrainedAgent
from redpoint_agents.stored.weights import DESCRIPTION, CheckpointError, described, read_description
from redpoint_env import BatchEnv, Layout, Rules
from redpoint_env.game.observation import CARDS, ENCODINGS
from redpoint_env.game.rules import RulesLike, as_rules, rule_fields
from redpoint_env.util.extras import require
from redpoint_env.util.files import StrPath, write_atomically
from redpoint_env.util.formats import Format

EXPORTED = Format("exported agent")
_INPUT, _OUTPUT = "observations", "logits"
_TRIAL_ROWS, _TRIAL_STEPS = 16, 8
_ONLY_FATAL = 4


class OnnxAgent(TrainedAgent):
    def __init__(self, content: bytes, name: str) -> None:
        runtime = require("onnxruntime", "onnx")
        settings = runtime.SessionOptions()
        settings.intra_op_num_threads = 1  # The arena uses the cores.
        settings.log_severity_level = _ONLY_FATAL
        try:
            self._session = runtime.InferenceSession(content, settings, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors have no common class.
            raise CheckpointError(f"{name} is damaged, or is no ONNX file ({error})") from None
        metadata = self._session.get_modelmeta().custom_metadata_map
        facts = read_description(name, metadata, EXPORTED)
        try:
            facts = EXPORTED.upgraded(facts, facts.get("format_version"))
            rules = as_rules(facts["rules"])
            layout = Layout(players=rules.players, **{key: facts[key] for key in ARGUMENTS})
            if facts["observation_version"] != ENCODINGS[layout.encoding]:
                raise ValueError("it reads another observation version: upgrade redpoint-env")
        except (KeyError, ValueError, TypeError) as error:
            raise CheckpointError(f"{name} cannot be used: {error}") from None
        super().__init__(self._run, layout, rules, name)
        self._content = content

    def _run(self, observations: np.ndarray) -> np.ndarray:
        return self._session.run([_OUTPUT], {_INPUT: observations.astype(np.float32)})[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._content, self.name), {"_notice": self._notice}

    def __deepcopy__(self, memo: dict[int, Any]) -> "OnnxAgent":
        return self  # It has no state, and a session is slow to start.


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

    It needs the `onnx` extra. The file is tried on some positions before it is written.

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
    >>> export(torch.nn.Linear(57, 6), "mine.onnx", encoding="menu")  # doctest: +SKIP
    """
    if not str(path).lower().endswith(".onnx"):
        raise ValueError(f"an exported agent's name must end in .onnx, unlike {path}")
    if hasattr(module, "policy") and hasattr(module, "learn"):
        agent = ModelAgent(module.policy, vars(module), type(module).__name__)
        layout, rate, module = agent.layout, agent.rate, agent.policy
        if encoding not in (None, layout.encoding):
            raise ValueError(f"this model reads the encoding {layout.encoding!r}, not {encoding!r}")
        learned = agent.learned or layout.players
        rules = rules or (learned if isinstance(learned, Rules) else Rules(players=learned))
        options = {key: getattr(layout, key) for key in ARGUMENTS}
    else:
        rate, extras = None, {"history": history, "features": features, "planes": planes}
        options = {"encoding": encoding or CARDS, **extras}
    rules = as_rules(rules)
    batch = BatchEnv(_TRIAL_ROWS, 0, rules=rules, **options)
    steps = [batch.reset(), *(batch.step(batch.random_actions()) for _ in range(_TRIAL_STEPS))]
    seen, masks = (np.concatenate(column) for column in list(zip(*steps, strict=True))[:2])
    model, expected = _converted(module, rate, batch.layout, seen)
    facts = {"rules": rule_fields(rules), "observation_version": ENCODINGS[batch.layout.encoding]}
    model.metadata_props.add(key=DESCRIPTION, value=described(EXPORTED, **options, **facts))
    content = model.SerializeToString()
    logits = OnnxAgent(content, str(path)).masked_logits(seen, masks)
    if not np.allclose(logits[masks == 1], expected[masks == 1], rtol=1e-3, atol=1e-3):
        raise ValueError("ONNX gives other logits than this network does; nothing was written")
    write_atomically(path, content)


def _converted(module: Any, rate: Any, layout: Layout, seen: np.ndarray) -> tuple[Any, np.ndarray]:
    """The ONNX model of a module, or of a policy and its `rate`; and torch's own logits."""
    import torch

    onnx = require("onnx", "onnx")

    class Whole(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = module

        def forward(self, observations: Any) -> Any:
            if rate is None:
                return self.network(observations)
            is_cards = layout.encoding == CARDS
            legal = layout.part(observations, "legal" if is_cards else "menu")
            return rate(observations, legal if is_cards else legal[..., 0])

    if not isinstance(module, torch.nn.Module):
        raise TypeError(f"export takes a torch module or an SB3 model, not {type(module).__name__}")
    whole = Whole()
    content: Any = io.BytesIO()
    modes = {part: part.training for part in whole.modules()}
    device = next((weight.device for weight in module.parameters()), None)
    given = torch.tensor(seen, dtype=torch.float32, device=device)
    try:
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            try:
                expected = whole.eval()(given)
            except RuntimeError as error:
                advice = "is that the encoding that it learned?"
                raise ValueError(
                    f"the module fails on {layout.size} values ({error}); {advice}"
                ) from error
            if getattr(expected, "shape", None) != (len(seen), layout.actions):
                raise ValueError(
                    f"the module must return one tensor, of {layout.actions} logits a row"
                )
            axes = {name: {0: "rows"} for name in (_INPUT, _OUTPUT)}
            names: dict[str, Any] = {"input_names": [_INPUT], "output_names": [_OUTPUT]}
            torch.onnx.export(
                whole, (given[:2],), content, dynamic_axes=axes, dynamo=False, **names
            )
    finally:
        for part, is_training in modes.items():
            part.training = is_training
    return onnx.load_from_string(content.getvalue()), expected.cpu().numpy()
