"""What each card of a position is worth, and what a player's moves cost. See docs/analysis.md."""

from redpoint_training.analysis.costs import CostlyMove, Split
from redpoint_training.analysis.exact import Exploitability, exploitability
from redpoint_training.analysis.mistakes import Review, review
from redpoint_training.analysis.ranking import Analysis, CardValue, analyze

__all__ = [
    "Analysis",
    "CardValue",
    "CostlyMove",
    "Exploitability",
    "Review",
    "Split",
    "analyze",
    "exploitability",
    "review",
]
