"""From a name to an agent, the same way everywhere."""

import hashlib
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from redpoint_agents import bots, expert
from redpoint_agents.stored import network_agent, onnx, sb3
from redpoint_agents.stored.weights import Weights
from redpoint_env.seats.agents import Agent, AgentLike
from redpoint_env.seats.baselines import BASELINES
from redpoint_env.util.checks import real_number, shown, unknown_name

_BUILT_IN: dict[str, Callable[..., Any]] = {
    **BASELINES,
    "counter": bots.Counter,
    "pimc": bots.Pimc,
    "ismcts": bots.Ismcts,
    "expert": expert.Expert,
    "expert_v0": expert.expert_v0,
    "oracle": bots.Oracle,
}
NAMES = tuple(_BUILT_IN)

# What a run folder plays as: the first of these that it holds.
BEST_POLICY, BEST_MODEL = "best.safetensors", "best.zip"

_PATH_WITH_OPTIONS = re.compile(r"(?P<path>.+):(?P<options>\w+=[^:/\\]*)", re.DOTALL)
_SOURCE_FILE = re.compile(r"(?P<file>.+?\.py)(?::(?P<name>\w+))?(?::(?P<options>.*))?", re.DOTALL)
_ZIP_MAGIC = b"PK\3\4"
_OTHER_FORMS = "or give a run folder, a .safetensors, .onnx or .zip file, or my_bot.py:MyBot"


def make(agent: AgentLike, **options: Any) -> Agent:
    """An agent from whatever names one.

    Args:
        agent: A built-in bot's name ("greedy", "pimc:worlds=512"), a run folder or checkpoint, a
            class in a file ("my_bot.py:MyBot"), a class, a Stable-Baselines3 model, or an agent.
        **options: Arguments for a bot or a class, which may also follow its name.

    >>> make("pimc", worlds=64)
    <agent pimc:worlds=64>
    """
    if isinstance(agent, str | os.PathLike):
        return _from_name(os.fspath(agent), options, is_path=not isinstance(agent, str))
    if isinstance(agent, type) and hasattr(agent, "act"):
        return _build(agent, agent.__name__, options)
    policy = getattr(agent, "policy", None)
    if hasattr(policy, "obs_to_tensor") and not hasattr(agent, "act"):
        return sb3.ModelAgent(policy, vars(agent), type(agent).__name__)
    if isinstance(agent, Agent):
        if options:
            raise TypeError("options go with an agent's name or class, not with an agent")
        return agent
    advice = "; wrap a batched function in BatchAgent" if callable(agent) else ""
    raise TypeError(f"an agent is a name or has act(view), and {shown(agent)} is neither{advice}")


def _from_name(text: str, options: dict[str, Any], is_path: bool) -> Agent:
    name, _, listed = text.strip().partition(":")
    if name.lower() in _BUILT_IN and not is_path:
        return _build_compiled(_BUILT_IN[name.lower()], name, _parse_options(listed) | options)
    if source := _SOURCE_FILE.fullmatch(text):
        factory = _from_source(Path(source["file"]).expanduser(), source["name"])
        return _build(factory, text, _parse_options(source["options"] or "") | options)
    if (split := _PATH_WITH_OPTIONS.fullmatch(text)) and not os.path.exists(text):
        text, options = split["path"], _parse_options(split["options"]) | options
    if (path := stored_at(text)) is None:
        if os.path.isdir(os.path.expanduser(text)):
            raise ValueError(
                f"{text} holds no {BEST_POLICY}: it is no run, or has no checkpoint yet"
            )
        raise ValueError(f"{unknown_name('agent', text, NAMES)}; {_OTHER_FORMS}")
    with path.open("rb") as file:
        is_zip = file.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC or path.suffix.lower() == ".zip"
    if is_zip:
        return _build(lambda: sb3.load_model(path, text), text, options)
    if path.suffix.lower() == ".onnx":
        return _build(lambda: onnx.OnnxAgent(path.read_bytes(), text), text, options)
    weights = Weights.load(path)
    return _build_compiled(
        lambda worlds=0: network_agent.NetworkAgent(weights, text, worlds), text, options
    )


def stored_at(text: str) -> Path | None:
    """The file that a path names. Stable-Baselines3 lets one leave out the `.zip`."""
    path = os.path.expanduser(text)
    files = (path, os.path.join(path, BEST_POLICY), os.path.join(path, BEST_MODEL), f"{path}.zip")
    return next((Path(file) for file in files if text and os.path.isfile(file)), None)


def _parse_options(listed: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for item in filter(None, listed.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or key in options:
            raise ValueError(f"give each option of an agent once, like worlds=512: {shown(item)}")
        options[key] = _parse_value(value)
    return options


def _parse_value(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)


def _build(factory: Callable[..., Any], name: str, options: dict[str, Any], *others: str) -> Agent:
    parameters = inspect.signature(factory).parameters if options else {}
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        known = [key for key in parameters if not key.startswith("_")]
        for key in options:
            if key not in known:
                raise unknown_name(f"option of {name}", key, [*known, *others])
    agent = factory(**options)
    if not isinstance(agent, Agent):
        raise TypeError(f"{name} is no agent: it has no act(view)")
    return agent


def _build_compiled(factory: Callable[..., Any], name: str, options: dict[str, Any]) -> Agent:
    """Each of these takes `epsilon` besides its own options."""
    epsilon = real_number("epsilon", options.pop("epsilon", 0), 0, 1)
    agent: Any = _build(factory, name, options, "epsilon")
    if epsilon:
        agent.epsilon, agent.name = epsilon, bots.with_option(agent.name, "epsilon", epsilon)
    return agent


def _from_source(file: Path, name: str | None) -> Callable[..., Any]:
    module = _run_source(file)
    classes = [
        key
        for key, value in vars(module).items()
        if isinstance(value, type) and value.__module__ == module.__name__ and hasattr(value, "act")
    ]
    if name is None and len(classes) != 1:
        listed = ", ".join(classes) or "none"
        raise ValueError(f"name the class, as in {file}:MyBot; those with act(view): {listed}")
    found = getattr(module, name or classes[0], None)
    if found is None:
        raise unknown_name(f"class in {file}", name, classes)
    is_agent = isinstance(found, Agent) and not isinstance(found, type)
    return (lambda: found) if is_agent or not callable(found) else found


def _run_source(file: Path) -> ModuleType:
    """Run a user's file as a module that other processes receive by value."""
    if not file.is_file():
        raise ValueError(f"there is no file {shown(str(file))}")
    source = file.read_bytes()
    name = f"redpoint_bot_{hashlib.sha256(os.fsencode(file.resolve()) + source).hexdigest()[:16]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # So that it can import its neighbours, as a script can.
    try:
        exec(compile(source, str(file), "exec"), vars(module))
    except Exception as error:
        del sys.modules[name]
        raise ValueError(f"{file} failed to load: {type(error).__name__}: {error}") from error
    cloudpickle.register_pickle_by_value(module)
    return module
