"""From a name to an agent, without importing the packages above this one."""

from collections.abc import Callable
from functools import cache
from importlib import metadata

from redpoint_env.seats.agents import Agent, AgentLike
from redpoint_env.seats.baselines import BASELINES


def find_agent(agent: AgentLike) -> Agent:
    """An agent from itself or a baseline's name. All else is left to `redpoint_agents.make`."""
    if isinstance(agent, Agent) and not isinstance(agent, type):
        return agent
    if isinstance(agent, str) and agent in BASELINES:
        return BASELINES[agent]()
    return _maker()(agent)


@cache
def _maker() -> Callable[[AgentLike], Agent]:
    for entry_point in metadata.entry_points(group="redpoint_env.agents", name="make"):
        return entry_point.load()
    known = " and ".join(BASELINES)
    raise ImportError(f"only {known} can be named until redpoint-env is installed with pip")
