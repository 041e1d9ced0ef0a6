"""Pick Red Points (撿紅點) as a reinforcement-learning environment."""

import gymnasium
import pettingzoo

from redpoint_env import redpoint_v0
from redpoint_env.batch import BatchEnv, Timestep
from redpoint_env.cards import Card
from redpoint_env.game import Game
from redpoint_env.observation import FEATURE_NAMES, FEATURE_SCALES, Layout
from redpoint_env.players import Agent, BatchAgent
from redpoint_env.public import IllegalActionError, Move, Settlement
from redpoint_env.rules import Rules
from redpoint_env.seating import AgentError
from redpoint_env.version import __version__
from redpoint_env.view import View

__all__ = [
    "FEATURE_NAMES",
    "FEATURE_SCALES",
    "Agent",
    "AgentError",
    "BatchAgent",
    "BatchEnv",
    "Card",
    "Game",
    "IllegalActionError",
    "Layout",
    "Move",
    "Rules",
    "Settlement",
    "Timestep",
    "View",
    "__version__",
    "redpoint_v0",
]

gymnasium.register(
    "RedPoint-v0",
    entry_point="redpoint_env.gym_env:RedPointEnv",
    vector_entry_point="redpoint_env.vector_env:RedPointVectorEnv",
)
if hasattr(pettingzoo, "register"):  # Older releases have no registry.
    pettingzoo.register("aec", "redpoint-v0", entry_point="redpoint_env.redpoint_v0:env")
