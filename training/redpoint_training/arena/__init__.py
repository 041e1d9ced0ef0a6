"""Scoring agents on duplicate deals: each is played from every seat, so that luck cancels."""

from redpoint_training.arena.comparison import Comparison, compare
from redpoint_training.arena.deals import evaluation_game
from redpoint_training.arena.evaluation import Evaluation, evaluate
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.screening import SharedMemoryWarning
from redpoint_training.arena.payoffs import Payoffs, payoffs
from redpoint_training.arena.ranking import Standing
from redpoint_training.arena.table_scores import TableEvaluation, evaluate_table
from redpoint_training.arena.tournaments.failures import Failure
from redpoint_training.arena.tournaments.round_robin import repeat_tournament, tournament
from redpoint_training.arena.tournaments.standings import Tournament
from redpoint_training.results.statistics import Estimate

__all__ = [
    "Comparison",
    "Estimate",
    "Evaluation",
    "Failure",
    "Group",
    "Payoffs",
    "SharedMemoryWarning",
    "Standing",
    "TableEvaluation",
    "Tournament",
    "compare",
    "evaluate",
    "evaluate_table",
    "evaluation_game",
    "payoffs",
    "repeat_tournament",
    "tournament",
]
