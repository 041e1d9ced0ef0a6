"""Whatever picks a card: heuristics, search and trained policies."""

from redpoint_agents.names import NAMES
from redpoint_agents.names import resolve as resolve  # For `redpoint_env`, by the entry point.
from redpoint_agents.registry import make
from redpoint_agents.stored.exporting import export
from redpoint_agents.stored.learned_rules import OtherRulesWarning
from redpoint_agents.stored.model_files import upgraded_model
from redpoint_agents.stored.weights import CheckpointError
from redpoint_env import Agent, BatchAgent

__all__ = [
    "NAMES",
    "Agent",
    "BatchAgent",
    "CheckpointError",
    "OtherRulesWarning",
    "export",
    "make",
    "upgraded_model",
]
