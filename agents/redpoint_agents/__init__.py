"""Whatever picks a card: heuristics, search and trained policies."""

from redpoint_agents.registry import NAMES, make
from redpoint_env import Agent, BatchAgent

__all__ = ["NAMES", "Agent", "BatchAgent", "make"]
