"""Scoring agents on duplicate deals. docs/arena.md has the methods."""

from redpoint_training.arena.deals import evaluation_game
from redpoint_training.arena.evaluation import Evaluation, evaluate
from redpoint_training.arena.statistics import Estimate

__all__ = ["Estimate", "Evaluation", "evaluate", "evaluation_game"]
