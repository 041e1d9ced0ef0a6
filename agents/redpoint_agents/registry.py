"""From a name to an agent, the same way everywhere."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, runtime_checkable

from redpoint_agents import bots, expert, reader
from redpoint_agents.names import Name
from redpoint_agents.stored.files import stored_factory
from redpoint_agents.stored.stable_baselines.recognition import is_model
from redpoint_agents.user_bots.loading import factory_in
from redpoint_env.seats.agents import Agent, AgentLike
from redpoint_env.seats.baselines import BASELINES
from redpoint_env.util.checks import real_number, shown, unknown_name

# A class or a function that makes an agent. Its parameters are the agent's options.
Factory = Callable[..., object]

_BUILT_IN: dict[str, Factory] = {
    **BASELINES,
    "counter": bots.Counter,
    "pimc": bots.Pimc,
    "ismcts": bots.Ismcts,
    "expert": expert.Expert,
    "expert_v0": expert.expert_v0,
    "reader": reader.Reader,
    "oracle": bots.Oracle,
}


@runtime_checkable
class _EpsilonAgent(Agent, Protocol):
    """An agent of ours that can play a random legal card, with the chance `epsilon`."""

    name: str
    epsilon: float


def make(agent: AgentLike, **options: object) -> Agent:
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
        return _from_name(name, {**name.options(), **options})
    if isinstance(agent, type) and hasattr(agent, "act"):
        return _build(agent, agent.__name__, options)
    if is_model(agent):
        # Imported here, since it imports torch.
        from redpoint_agents.stored.stable_baselines.loading import live_model

        return _build(partial(live_model, agent), type(agent).__name__, options)
    if isinstance(agent, Agent):
        if options:
            raise TypeError("options go with an agent's name or class, not with an agent")
        return agent
    advice = "; wrap a batched function in BatchAgent" if callable(agent) else ""
    raise TypeError(f"an agent is a name or has act(view), and {shown(agent)} is neither{advice}")


def _from_name(name: Name, options: dict[str, object]) -> Agent:
    if isinstance(name.source, str):
        return _build_with_epsilon(_BUILT_IN[name.source], name.label, options)
    if name.source.suffix.lower() == ".py":
        with factory_in(name.source, name.member) as factory:
            return _build(factory, name.label, options)
    stored = stored_factory(name.source, name.label)
    if stored.is_compiled:
        return _build_with_epsilon(stored.make, name.label, options)
    return _build(stored.make, name.label, options)


def _build(
    factory: Factory, label: str, options: dict[str, object], also_known: Sequence[str] = ()
) -> Agent:
    """Call a factory with the options, and check that it made an agent.

    `also_known` are options that the caller has dealt with. An error lists them with the others.
    """
    if options:
        _check_options(factory, label, options, also_known)
    agent = factory(**options)
    if not isinstance(agent, Agent):
        raise TypeError(f"{label} is no agent: it has no act(view)")
    return agent


def _check_options(
    factory: Factory, label: str, options: dict[str, object], also_known: Sequence[str]
) -> None:
    """Refuse an option that the factory does not take, and list those that it does."""
    parameters = inspect.signature(factory).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return
    known = [name for name in parameters if not name.startswith("_")]
    for option in options:
        if option not in known:
            raise unknown_name(f"option of {label}", option, [*known, *also_known])


def _build_with_epsilon(factory: Factory, label: str, options: dict[str, object]) -> Agent:
    """Build a built-in bot or one of our networks, all of which also take the option `epsilon`."""
    epsilon = real_number("epsilon", options.pop("epsilon", 0), 0, 1)
    agent = _build(factory, label, options, also_known=["epsilon"])
    if epsilon:
        assert isinstance(agent, _EpsilonAgent)
        agent.epsilon = epsilon
        agent.name = bots.with_option(agent.name, "epsilon", epsilon)
    return agent
