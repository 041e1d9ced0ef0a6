"""What there is to say of each move and of the settlement, in the terminal and the page alike.

The words themselves are in words.toml. This module picks the phrases and fills their blanks.
"""

from typing import NamedTuple

from redpoint_env import Card, Game, View


class DescribedMove(NamedTuple):
    """A `Move`, and what came of it. The front end reads these fields by their names."""

    seat: int
    card: Card
    flipped: bool
    captured: tuple[Card, ...]
    points: int = 0  # What it added to the seat's pile.
    five: bool = False  # Whether it earned the double red five.
    has_choice: bool = False  # Whether the seat was asked what the card should take.
    declines: bool = False  # Whether the card matched, and was laid down all the same.


class Sentence(NamedTuple):
    """A phrase's key. The seats' names fill its first blank, and the numbers the others."""

    key: str
    seats: list[int]
    numbers: list[str]


def describe_moves(position: Game | View) -> list[DescribedMove]:
    """Every play and flip so far, in order."""
    cards_with_choice = _cards_with_choice(position)
    stages = position.stages()  # How the cards lay after each move that is complete.
    points_before = [0] * position.rules.players
    five_owner_before = None
    described = []
    for index, move in enumerate(position.history):
        plain = DescribedMove(move.seat, move.card, move.flipped, move.captured)
        if index == len(stages):  # The last card is still waiting for its target.
            described.append(plain._replace(has_choice=True))
            break
        stage = stages[index]
        has_choice = move.card in cards_with_choice
        described.append(
            plain._replace(
                points=stage.points[move.seat] - points_before[move.seat],
                five=stage.double_red_five != five_owner_before,
                has_choice=has_choice,
                declines=has_choice and not move.captured,
            )
        )
        points_before = stage.points
        five_owner_before = stage.double_red_five
    return described


def _cards_with_choice(position: Game | View) -> set[Card]:
    """The cards for which a target has been chosen."""
    # A view cannot be replayed, so its hidden cards are filled in. That leaves its history as is.
    world = position if isinstance(position, Game) else position.sample(0)
    return {game.pending for game, _ in world.positions() if game.pending is not None}


def explain_settlement(view: View) -> list[Sentence]:
    """Who won and why, with the viewing seat's own score as the example."""
    own = view.settlement[view.seat]
    top_score = max(view.scores)
    winners = [seat for seat, score in enumerate(view.scores) if score == top_score]
    base = own.points - own.over_base  # An even share of the points that were taken.
    return [
        Sentence("whoWon" if len(winners) == 1 else "whoTied", winners, [signed(top_score)]),
        Sentence("whyBase", [], [rounded(base), str(sum(view.points)), str(view.rules.players)]),
        Sentence("whyOwn", [view.seat], [str(own.points), signed(own.over_base)]),
        *_explain_bonuses(view),
        *_add_up_own_score(view),
    ]


def _explain_bonuses(view: View) -> list[Sentence]:
    """A sentence for each bonus that any seat was paid."""
    rules = view.rules
    sentences = []
    if view.double_red_five is not None:
        sentences.append(Sentence("whyFive", [view.double_red_five], [str(rules.red_five_payment)]))
    if any(result.no_points for result in view.settlement):
        for seat, points in enumerate(view.points):
            if points == 0:
                sentences.append(Sentence("whyNothing", [seat], [rounded(rules.base)]))
    return sentences


def _add_up_own_score(view: View) -> list[Sentence]:
    """The viewing seat's score as a sum, if any bonus is a part of it."""
    own = view.settlement[view.seat]
    if own.double_red_five and own.no_points:
        key = "sumFiveNothing"
    elif own.double_red_five:
        key = "sumFive"
    elif own.no_points:
        key = "sumNothing"
    else:
        return []
    bonuses = [bonus for bonus in (own.double_red_five, own.no_points) if bonus]
    numbers = [signed(amount) for amount in (own.score, own.over_base, *bonuses)]
    return [Sentence(key, [view.seat], numbers)]


def phrase_for_choice(view: View, card: Card) -> str:
    """The key of the phrase for choosing a card: to play it, to take it, or to lay it down."""
    if view.pending is None:
        return "playing"
    return "layingDown" if card == view.pending else "taking"


def rounded(number: float) -> str:
    """A number with at most two decimals: 70, 52.5, 73.33."""
    return f"{round(number, 2):g}"


def signed(score: float) -> str:
    """A score with its sign and at most two decimals: +1,200, -52.5, 0."""
    if round(score, 2) == 0:
        return "0"
    return f"{score:+,.2f}".rstrip("0").rstrip(".")
