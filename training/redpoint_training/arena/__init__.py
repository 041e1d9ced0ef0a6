"""Scoring agents on duplicate deals. docs/arena.md has the methods."""

from redpoint_training.arena.comparison import Comparison, compare
from redpoint_training.arena.deals import evaluation_game
from redpoint_training.arena.evaluation import Evaluation, evaluate
from redpoint_training.arena.ranking import Standing
from redpoint_training.arena.round_robin import repeat_tournament, tournament
from redpoint_training.arena.screening import SharedMemoryWarning
from redpoint_training.arena.standings import Tournament
from redpoint_training.results.statistics import Estimate

__all__ = [
    "Comparison",
    "Estimate",
    "Evaluation",
    "SharedMemoryWarning",
    "Standing",
    "Tournament",
    "compare",
    "evaluate",
    "evaluation_game",
    "repeat_tournament",
    "tournament",
]
