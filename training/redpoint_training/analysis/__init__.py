"""What each card of a position is worth, and what a player's moves cost. See docs/analysis.md."""

from redpoint_training.analysis.mistakes import CostlyMove, Review, review
from redpoint_training.analysis.ranking import Analysis, CardValue, analyze

__all__ = ["Analysis", "CardValue", "CostlyMove", "Review", "analyze", "review"]
