"""From a name to an agent, the same way everywhere."""

import inspect
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from redpoint_agents import bots, expert, reader
from redpoint_agents.names import Name
from redpoint_agents.stored import sb3
from redpoint_agents.stored.files import stored_maker
from redpoint_agents.user_bots.loading import maker_in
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
    "reader": reader.Reader,
    "oracle": bots.Oracle,
}


def make(agent: AgentLike, **options: Any) -> Agent:
    """An agent from whatever names one.

    Args:
        agent: A built-in bot's name ("greedy", "pimc:worlds=512"), a run folder or checkpoint, a
            class in a file ("my_bot.py:MyBot"), a class, a Stable-Baselines3 model, or an agent.
        **options: Arguments for a bot, a class or a stored policy, which may also follow its name.

    >>> make("pimc", worlds=64)
    <agent pimc:worlds=64>
    """
    if isinstance(agent, str | os.PathLike):
        name = Name.parse(agent)
        return _from_name(name, name.options() | options)
    if isinstance(agent, type) and hasattr(agent, "act"):
        return _build(agent, agent.__name__, options)
    if sb3.is_model(agent):
        return _build(partial(sb3.live_model, agent), type(agent).__name__, options)
    if isinstance(agent, Agent):
        if options:
            raise TypeError("options go with an agent's name or class, not with an agent")
        return agent
    advice = "; wrap a batched function in BatchAgent" if callable(agent) else ""
    raise TypeError(f"an agent is a name or has act(view), and {shown(agent)} is neither{advice}")


def _from_name(name: Name, options: dict[str, Any]) -> Agent:
    source, label = name.source, name.label
    if isinstance(source, str):
        return _build_compiled(_BUILT_IN[source], label, options)
    if source.suffix.lower() == ".py":
        with maker_in(source, name.member) as maker:
            return _build(maker, label, options)
    stored = stored_maker(source, label)
    build = _build_compiled if stored.is_compiled else _build
    return build(stored.make, label, options)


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
