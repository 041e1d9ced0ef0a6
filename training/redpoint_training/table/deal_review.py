"""What a person is told after a deal: skill and luck, their mistakes, and everyone's loss."""

from collections.abc import Sequence
from functools import cache

from redpoint_env.records import Record
from redpoint_training.analysis.costs import judge_game, mean_loss
from redpoint_training.analysis.judge import Judge
from redpoint_training.table.frames import Data
from redpoint_training.table.sitting import PERSON

_MISTAKES_SHOWN = 3


class Debrief:
    """It judges each deal once."""

    def __init__(self) -> None:
        judge = Judge()
        self._judged = cache(lambda record: judge_game(judge, record, [PERSON]))

    def of(self, deals: Sequence[Record]) -> Data:
        """Of the last deal, and of all that count."""
        last = self._judged(deals[-1])
        counted = [self._judged(record).splits for record in deals if not record.practice]
        by_seat = zip(*counted, strict=True)
        return last.splits[PERSON]._asdict() | {
            "mistakes": [
                {name: getattr(move, name) for name in ("turn", "played", "better", "cost")}
                | {"choice": len(move.view.actions)}
                for move in last.mistakes[:_MISTAKES_SHOWN]
            ],
            "deals": len(counted),
            "losses": [mean_loss([[each.loss] for each in seat]).to_dict() for seat in by_seat],
        }
