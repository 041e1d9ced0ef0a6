"""What a person is told after a deal: skill and luck, their mistakes, and everyone's loss."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from redpoint_env.records import Record
from redpoint_env.util.threads import submit
from redpoint_training.analysis.costs import CostlyMove, Judged, judge_game, mean_loss
from redpoint_training.analysis.judge import Judge
from redpoint_training.table.frames import Data
from redpoint_training.table.sheets import PERSON
from redpoint_training.table.telling import doing

FEWEST_DEALS = 5  # A mean loss over fewer has an interval several times its own size.


class Debrief:
    """It judges each deal once, on a thread of its own, so that the table goes on answering."""

    def __init__(self) -> None:
        self._judge = Judge()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="redpoint-review")
        self._judging: dict[Record, Future[Judged]] = {}

    def of(self, deals: Sequence[Record]) -> Data | None:
        """Of the last deal, and of all that count. It is None until they have been judged."""
        counted = [record for record in deals if not record.practice]
        if len(counted) < FEWEST_DEALS:
            counted = []
        futures = [self._started(record) for record in (deals[-1], *counted)]
        if not all(future.done() for future in futures):
            return None
        last, *judged = (future.result() for future in futures)
        by_seat = zip(*(each.splits for each in judged), strict=True)
        return last.splits[PERSON]._asdict() | {
            "mistakes": [_mistake_data(move) for move in last.mistakes],
            "deals": len(counted),
            "losses": [mean_loss([[each.loss] for each in seat]).to_dict() for seat in by_seat],
        }

    def _started(self, record: Record) -> Future[Judged]:
        if record not in self._judging:
            self._judging[record] = submit(self._thread, judge_game, self._judge, record, [PERSON])
        return self._judging[record]


def _mistake_data(move: CostlyMove) -> Data:
    return {
        "turn": move.turn,
        "choice": len(move.view.actions),
        "played": (doing(move.view, move.played), move.played),
        "better": (doing(move.view, move.better), move.better),
        "cost": move.cost,
    }
