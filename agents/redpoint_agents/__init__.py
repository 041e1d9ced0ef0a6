"""Whatever picks a card: heuristics, search and trained policies."""

from redpoint_agents.network_agent import OtherRulesWarning
from redpoint_agents.registry import NAMES, make
from redpoint_agents.weights import CheckpointError
from redpoint_env import Agent, BatchAgent

__all__ = ["NAMES", "Agent", "BatchAgent", "CheckpointError", "OtherRulesWarning", "make"]
