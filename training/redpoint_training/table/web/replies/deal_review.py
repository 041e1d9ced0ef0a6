"""What a person is told after a deal: skill and luck, their mistakes, and everyone's loss.

A player's loss is the score that their moves gave up, as the judge measures it.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from redpoint_env.records import Record
from redpoint_env.util.threads import submit
from redpoint_training.analysis.costs import CostlyMove, Judged, judge_game, mean_loss
from redpoint_training.analysis.judge import Judge
from redpoint_training.table.commentary import phrase_for_choice
from redpoint_training.table.sittings.score_sheets import PERSON
from redpoint_training.table.web.replies import JsonObject

FEWEST_DEALS = 5  # A mean loss over fewer has an interval several times its own size.


class DealReviewer:
    """Judges each deal once, on a thread of its own, so that the table goes on answering."""

    def __init__(self) -> None:
        self._judge = Judge()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="redpoint-review")
        self._judgements: dict[Record, Future[Judged]] = {}

    def review(self, deals: Sequence[Record]) -> JsonObject | None:
        """The person's play in the last of these deals, and each seat's mean loss over them.

        It never waits. The first call starts the work, and the result is None until that is done.
        """
        counted = [record for record in deals if not record.practice]
        if len(counted) < FEWEST_DEALS:
            counted = []
        of_last = self._judgement_of(deals[-1])
        of_counted = [self._judgement_of(record) for record in counted]
        if not all(judgement.done() for judgement in (of_last, *of_counted)):
            return None
        last = of_last.result()
        return last.splits[PERSON]._asdict() | {
            "mistakes": [_mistake_data(move) for move in last.mistakes],
            "deals": len(counted),
            "losses": _mean_losses([judgement.result() for judgement in of_counted]),
        }

    def _judgement_of(self, record: Record) -> Future[Judged]:
        """A deal's judgement, which is started if this is the first call for it."""
        if record not in self._judgements:
            judgement = submit(self._thread, judge_game, self._judge, record, [PERSON])
            self._judgements[record] = judgement
        return self._judgements[record]


def _mean_losses(deals: Sequence[Judged]) -> list[JsonObject]:
    """Each seat's mean loss in a deal, with its interval."""
    if not deals:
        return []
    means = []
    for seat in range(len(deals[0].splits)):
        losses = [[deal.splits[seat].loss] for deal in deals]  # Each deal is played only once.
        means.append(mean_loss(losses).to_dict())
    return means


def _mistake_data(move: CostlyMove) -> JsonObject:
    return {
        "turn": move.turn,
        "choice": len(move.view.actions),  # Where the replay opens, counted in choices.
        "played": (phrase_for_choice(move.view, move.played), move.played),
        "better": (phrase_for_choice(move.view, move.better), move.better),
        "cost": move.cost,
    }
