"""What each move of a game cost, and what that says of the score.

A move's cost is the expected score that it lost beside the judge's best card, from what its seat
knew. A seat's loss is the sum of its moves' costs. What one seat loses the others share, so its
skill is their mean loss less its own. The rest of its score is luck.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from redpoint_env import Card, View
from redpoint_env.records import Record
from redpoint_training.analysis.judge import Judge, widened
from redpoint_training.results.statistics import Estimate, clustered

MISTAKE_EFFORT = 5  # A move that looks like a mistake is priced in this many times the worlds.
_LEAST_MISTAKE = 1.0  # A mistake surely costs this many points: the judge errs by some tenths.
_RARE_LOSS = 40.0  # What a rare bad deal may cost, in points.


class CostlyMove(NamedTuple):
    """One move of a `Review`.

    Attributes:
        game: Which game of the source, from 1.
        turn: Which turn, from 1.
        seat: The mover's seat.
        player: The mover's name.
        view: What the mover knew.
        played: The card that they chose.
        better: The card that the judge preferred.
        cost: The expected score that they lost.
        ci95: The half-width of its 95% interval.

    >>> from redpoint_training import evaluate, review
    >>> _ = evaluate("random", deals=1, record="games.jsonl")
    >>> worst = review("games.jsonl", "random", games=1).moves[0]
    >>> worst.better in worst.view.legal_actions
    True
    """

    game: int
    turn: int
    seat: int
    player: str
    view: View
    played: Card
    better: Card
    cost: float
    ci95: float


class Split(NamedTuple):
    """One seat's score in one game of a `Review`, as skill and luck.

    Attributes:
        game: Which game of the source, from 1.
        seat: The seat.
        player: Its name.
        score: Its settlement.
        loss: What all its moves cost. Each cost is an estimate, so this can be a little below 0.
        skill: The other seats' mean loss, less its own.
        luck: The rest of the score.

    >>> from redpoint_training import evaluate, review
    >>> _ = evaluate("random", deals=1, record="games.jsonl")
    >>> split = review("games.jsonl", "random", games=1).splits[0]
    >>> round(split.skill + split.luck, 6) == split.score
    True
    """

    game: int
    seat: int
    player: str
    score: float
    loss: float
    skill: float
    luck: float


class Judged(NamedTuple):
    """What the judge found in one game. A mistake's cost is the very figure in its seat's loss."""

    splits: list[Split]  # Of every seat.
    mistakes: list[CostlyMove]  # Of the seats under review, worst first.
    decisions: int  # How many choices those seats had.


def judge_game(judge: Judge, record: Record, seats: Collection[int], number: int = 1) -> Judged:
    """Price every seat's moves in a game, and list the clear mistakes of some seats.

    `number` says which game of its source this is.
    """
    losses = [0.0] * record.rules.players
    mistakes = []
    decisions = 0
    for game, played in record.positions():
        view = game.view()
        is_reviewed = view.seat in seats
        if is_reviewed and len(view.legal_actions) > 1:
            decisions += 1
        values = judge.values(view, "review")  # Not the hint's worlds, so a hint can be wrong.
        if values[played] == 0:  # It is as good as the best.
            continue

        # The worlds that price a move have no say in how many they are, which would bias it.
        is_suspect = is_reviewed and values[played] < -_LEAST_MISTAKE
        better = max(values, key=values.__getitem__)
        cost = judge.price(view, better, played, MISTAKE_EFFORT if is_suspect else 1)
        losses[view.seat] += cost.mean
        if is_suspect and cost.mean - cost.ci95 > _LEAST_MISTAKE:
            mistake = CostlyMove(
                game=number,
                turn=view.turn + 1,
                seat=view.seat,
                player=record.players[view.seat],
                view=view,
                played=played,
                better=better,
                cost=cost.mean,
                ci95=cost.ci95,
            )
            mistakes.append(mistake)
    return Judged(_split_scores(record, losses, number), worst_first(mistakes), decisions)


def _split_scores(record: Record, losses: Sequence[float], number: int) -> list[Split]:
    """Each seat's score as skill and luck, given each seat's loss."""
    splits = []
    for seat, loss in enumerate(losses):
        others_loss = (sum(losses) - loss) / (len(losses) - 1)
        skill = others_loss - loss
        score = record.scores[seat]
        split = Split(
            game=number,
            seat=seat,
            player=record.players[seat],
            score=score,
            loss=loss,
            skill=skill,
            luck=score - skill,
        )
        splits.append(split)
    return splits


def worst_first(moves: Iterable[CostlyMove]) -> list[CostlyMove]:
    """These moves by falling cost. Equal ones come in the order of play."""
    return sorted(moves, key=lambda move: (-move.cost, move.game, move.turn))


def mean_loss(deals: Sequence[Sequence[float]]) -> Estimate:
    """The loss a game, from the losses in each deal. Only different deals are independent."""
    return widened(clustered(deals), len(deals), _RARE_LOSS)
