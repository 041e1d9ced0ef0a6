"""Whatever picks a card: heuristics, search and trained policies."""

from redpoint_agents.names import NAMES

# Not public. `redpoint_env` may not import this package, so it finds it through an entry point,
# and calls `resolve` and `make` on it.
from redpoint_agents.names import resolve as resolve
from redpoint_agents.registry import make
from redpoint_agents.stored.exporting import export
from redpoint_agents.stored.learned_rules import OtherRulesWarning
from redpoint_agents.stored.stable_baselines.model_files import upgraded_model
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
