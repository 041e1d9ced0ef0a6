"""From a name to an agent, without importing the packages above this one.

Only `random` and `greedy` are known here. Every other name is left to `redpoint_agents`, which is
found through an entry point, and imported when it is first needed.
"""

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

# Everyone's default opponent. Unlike any other name, it means the baseline even beside a run or a
# file of that name.
DEFAULT_OPPONENT = "greedy"
_PYTHON_FILE = re.compile(r"\.py(:|$)")  # As in "my_bot.py" or "my_bot.py:MyBot".


def source_of(name: StrPath) -> str:
    """What a name stands for, as text that means the same in any folder and on any day."""
    if name == DEFAULT_OPPONENT:
        return DEFAULT_OPPONENT
    if name in BASELINES and not _could_be_a_path(name):
        return str(name)
    return resolve(name)


def _could_be_a_path(name: StrPath) -> bool:
    """Whether a run, a file or a saved model has this name."""
    return os.path.exists(name) or os.path.exists(f"{name}.zip")


def resolve(name: StrPath) -> str:
    """As `source_of`, but the default opponent's name is treated like any other."""
    return str(_agents_package().resolve(name))


def shown_name(name: StrPath) -> str:
    """What results call the agent of this name. A path object may say, in `agent_name`."""
    text = str(getattr(name, "agent_name", os.fspath(name)))
    return text.removeprefix("builtin:")


def find_agent(agent: AgentLike, name: str) -> Agent:
    """The agent that a user's object, class, name or path stands for.

    If the user's own code fails as it is made, that leaves as an `AgentError` that says `name`.
    """
    if isinstance(agent, Agent) and not isinstance(agent, type):
        return agent
    if isinstance(agent, str) and agent in BASELINES:
        return BASELINES[agent]()
    make = _agents_package().make
    # A user's constructor may draw random numbers too, and must make the same bot every time.
    seeding = seeded(0) if _is_users_code(agent) else contextlib.nullcontext()
    try:
        with seeding:
            return make(agent)
    except (Exception, SystemExit) as error:
        # `make` may have wrapped the user's error in one of its own.
        cause = error if origin(error) else error.__cause__
        if cause is None or not origin(cause):
            raise  # No line of the user's is to blame.
        fault = f"{name} could not be made: {type(cause).__name__}: {cause}"
        raise AgentError(fault, name, lines=origin(cause)) from cause


def _is_users_code(agent: AgentLike) -> bool:
    if isinstance(agent, str | os.PathLike):
        return _PYTHON_FILE.search(os.fspath(agent)) is not None
    return isinstance(agent, type)


@cache
def _agents_package() -> ModuleType:
    """`redpoint_agents`, which has `resolve` and `make`."""
    for entry_point in metadata.entry_points(group="redpoint_env.agents"):
        return importlib.import_module(entry_point.module)
    known = " and ".join(BASELINES)
    raise ImportError(f"only {known} can be named until redpoint-env is installed with pip")
