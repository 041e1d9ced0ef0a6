"""What a person is told after a deal: skill and luck, their mistakes, and everyone's loss."""

from collections.abc import Sequence

from redpoint_env.records import Record
from redpoint_training.analysis import costs
from redpoint_training.analysis.costs import CostlyMove
from redpoint_training.analysis.judge import Judge
from redpoint_training.results.statistics import clustered
from redpoint_training.table.frames import Data
from redpoint_training.table.sitting import PERSON

_MISTAKES_SHOWN = 3


class Debrief:
    """It judges each deal once."""

    def __init__(self) -> None:
        self._judge, self._moves = Judge(), dict[Record, list[CostlyMove]]()

    def of(self, record: Record, counted: Sequence[Record]) -> Data:
        """Of one deal, and of the sitting's deals that count."""
        split = self._splits(record)[PERSON]
        own = (move for move in self._moves[record] if move.seat == PERSON)
        mistakes = costs.clear_mistakes(self._judge, costs.suspects_among(own, _MISTAKES_SHOWN))
        by_seat = zip(*map(self._splits, counted), strict=True)
        return {
            "score": split.score,
            "skill": split.skill,
            "luck": split.luck,
            "mistakes": [
                {name: getattr(move, name) for name in ("turn", "played", "better", "cost")}
                | {"choice": len(move.view.actions)}
                for move in mistakes
            ],
            "deals": len(counted),
            "losses": [clustered([[each.loss] for each in seat]).to_dict() for seat in by_seat],
        }

    def _splits(self, record: Record) -> list[costs.Split]:
        if record not in self._moves:
            self._moves[record] = costs.judged_moves(self._judge, record, 1)
        return costs.splits_of(record, 1, self._moves[record])
