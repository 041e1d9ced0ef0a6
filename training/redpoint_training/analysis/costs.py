"""What each move of a game cost, and what that says of the score."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from redpoint_env import Card, View
from redpoint_env.records import Record
from redpoint_training.analysis.judge import Judge, widened
from redpoint_training.results.statistics import Estimate, clustered

MEASURING = 5  # A move that looks like a mistake is priced in this many times the worlds.
CLEAR = 1.0  # A mistake surely costs this many points: the judge itself errs by some tenths.
_BLUNDER = 40.0  # What a rare bad deal may cost, in points.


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
    """One game. A mistake's cost is the very figure that is in its seat's loss."""

    splits: list[Split]  # Of every seat.
    mistakes: list[CostlyMove]  # Of the seats under review, worst first.
    decisions: int  # How many choices those seats had.


def judge_game(judge: Judge, record: Record, seats: Collection[int], number: int = 1) -> Judged:
    """Price each move that the players chose and that had an alternative."""
    losses, mistakes, decisions = [0.0] * record.rules.players, [], 0
    for game, played in record.positions():
        view = game.view()
        decisions += view.seat in seats and len(view.legal_actions) > 1
        values = judge.values(view, "review")  # Not the hint's worlds, so a hint can be wrong.
        if values[played] == 0:
            continue
        # The worlds that price a move have no say in how many they are, which would bias it.
        is_suspect = view.seat in seats and values[played] < -CLEAR
        better = max(values, key=values.__getitem__)
        cost = judge.price(view, better, played, MEASURING if is_suspect else 1)
        losses[view.seat] += cost.mean
        if is_suspect and cost.mean - cost.ci95 > CLEAR:
            mover = view.seat, record.players[view.seat]
            mistakes.append(CostlyMove(number, view.turn + 1, *mover, view, played, better, *cost))
    splits = []
    for seat, (name, score) in enumerate(zip(record.players, record.scores, strict=True)):
        skill = (sum(losses) - losses[seat]) / (len(losses) - 1) - losses[seat]
        splits.append(Split(number, seat, name, score, losses[seat], skill, score - skill))
    return Judged(splits, worst_first(mistakes), decisions)


def worst_first(moves: Iterable[CostlyMove]) -> list[CostlyMove]:
    return sorted(moves, key=lambda move: (-move.cost, move.game, move.turn))


def mean_loss(deals: Sequence[Sequence[float]]) -> Estimate:
    """The loss a game, from the losses in each deal."""
    return widened(clustered(deals), len(deals), _BLUNDER)
