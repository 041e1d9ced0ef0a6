"""From a name to an agent, without importing the packages above this one."""

import contextlib
import importlib
import os
import re
from functools import cache
from importlib import metadata
from types import ModuleType

from redpoint_env.seats.agents import Agent, AgentError, AgentLike
from redpoint_env.seats.baselines import BASELINES
from redpoint_env.seats.supervision.generators import seeded
from redpoint_env.util.files import StrPath
from redpoint_env.util.users_code import origin

YARDSTICK = "greedy"  # Everyone's default opponent, even beside a run of that name.
_PYTHON_FILE = re.compile(r"\.py(:|$)")


def source_of(name: StrPath) -> str:
    """What a name stands for, as text that means the same in any folder and on any day."""
    if name == YARDSTICK:
        return YARDSTICK
    if name in BASELINES and not any(map(os.path.exists, (name, f"{name}.zip"))):
        return str(name)
    return resolve(name)


def resolve(name: StrPath) -> str:
    """`source_of`, with no exception for the yardstick."""
    return str(_agents_package().resolve(name))


def shown_name(name: StrPath) -> str:
    """What results call the agent of this name. A path object may say so, as `agent_name`."""
    return str(getattr(name, "agent_name", os.fspath(name))).removeprefix("builtin:")


def find_agent(agent: AgentLike, name: str) -> Agent:
    """An agent from itself or a baseline's name. All else is left to `redpoint_agents.make`.

    If the user's code fails, the error calls the agent by `name`.
    """
    if isinstance(agent, Agent) and not isinstance(agent, type):
        return agent
    if isinstance(agent, str) and agent in BASELINES:
        return BASELINES[agent]()
    make = _agents_package().make
    try:
        # A user's constructor may use chance too.
        with seeded(0) if _is_users_code(agent) else contextlib.nullcontext():
            return make(agent)
    except (Exception, SystemExit) as error:
        cause = error if origin(error) else error.__cause__
        if cause is None or not origin(cause):
            raise
        fault = f"{name} could not be made: {type(cause).__name__}: {cause}"
        raise AgentError(fault, name, lines=origin(cause)) from cause


def _is_users_code(agent: AgentLike) -> bool:
    if isinstance(agent, str | os.PathLike):
        return _PYTHON_FILE.search(os.fspath(agent)) is not None
    return isinstance(agent, type)


@cache
def _agents_package() -> ModuleType:
    for entry_point in metadata.entry_points(group="redpoint_env.agents"):
        return importlib.import_module(entry_point.module)
    known = " and ".join(BASELINES)
    raise ImportError(f"only {known} can be named until redpoint-env is installed with pip")
