"""Pick Red Points (撿紅點) as a reinforcement-learning environment."""

import gymnasium
import pettingzoo

from redpoint_env import pictures as pictures
from redpoint_env import redpoint_v0, redpoint_v1
from redpoint_env.envs.batch import BatchEnv
from redpoint_env.envs.errors import IllegalActionWarning, ResetNeededError
from redpoint_env.envs.timestep import Timestep
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game, View
from redpoint_env.game.facts import IllegalActionError, Move, Settlement
from redpoint_env.game.games import Games
from redpoint_env.game.layout import FEATURE_NAMES, FEATURE_SCALES, Layout
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import Agent, AgentError, AgentLike
from redpoint_env.seats.batch_agent import BatchAgent
from redpoint_env.version import __version__

__all__ = [
    "FEATURE_NAMES",
    "FEATURE_SCALES",
    "Agent",
    "AgentError",
    "AgentLike",
    "BatchAgent",
    "BatchEnv",
    "Card",
    "Game",
    "Games",
    "IllegalActionError",
    "IllegalActionWarning",
    "Layout",
    "Move",
    "ResetNeededError",
    "Rules",
    "Settlement",
    "Timestep",
    "View",
    "__version__",
    "redpoint_v0",
    "redpoint_v1",
]


def _register(version: int, encoding: str) -> None:
    """Make a version of the environment known to Gymnasium and PettingZoo by name."""
    gymnasium.register(
        f"RedPoint-v{version}",
        entry_point="redpoint_env.envs.gym_env:RedPointEnv",
        vector_entry_point=f"redpoint_env.envs.vector_env:version_{version}",
        kwargs={"encoding": encoding},
    )
    if hasattr(pettingzoo, "register"):  # Older releases have no registry.
        name = f"redpoint-v{version}"
        module = f"redpoint_env.redpoint_v{version}"
        pettingzoo.register("aec", name, entry_point=f"{module}:env")
        pettingzoo.register("parallel", name, entry_point=f"{module}:parallel_env")


_register(version=0, encoding="cards")
_register(version=1, encoding="menu")
