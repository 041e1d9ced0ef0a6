"""What there is to say of each move and of the settlement, in the terminal and the page alike."""

from typing import NamedTuple

from redpoint_env import Card, Game, View


class Told(NamedTuple):
    """A `Move`, and what came of it."""

    seat: int
    card: Card
    flipped: bool
    captured: tuple[Card, ...]
    points: int
    five: bool  # It earned the double red five.
    has_choice: bool
    declines: bool  # It matched, and was laid down.


class Sentence(NamedTuple):
    """A phrase's key. The seats fill its first blank, and the numbers the others."""

    key: str
    seats: list[int]
    numbers: list[str]


def told_moves(position: Game | View) -> list[Told]:
    world = position if isinstance(position, Game) else position.sample(0)
    asked = {game.pending for game, _ in world.positions()} | {position.pending}
    stages, points, owner = iter(position.stages()), [0] * position.rules.players, None
    told = []
    for move in position.history:
        if (stage := next(stages, None)) is None:
            told.append(Told(*move, 0, False, True, False))
            continue
        gain, five = stage.points[move.seat] - points[move.seat], stage.double_red_five != owner
        has_choice = move.card in asked
        told.append(Told(*move, gain, five, has_choice, has_choice and not move.captured))
        points, owner = stage.points, stage.double_red_five
    return told


def account_of(view: View) -> list[Sentence]:
    """Who won and why, with this seat's own score as the example."""
    rules, results, points = view.rules, view.settlement, view.points
    top, own = max(view.scores), results[view.seat]
    winners = [seat for seat, score in enumerate(view.scores) if score == top]
    base = [plain(own.points - own.over_base), str(sum(points)), str(rules.players)]
    account = [
        Sentence("whoWon" if len(winners) == 1 else "whoTied", winners, [signed(top)]),
        Sentence("whyBase", [], base),
        Sentence("whyOwn", [view.seat], [str(own.points), signed(own.over_base)]),
    ]
    if view.double_red_five is not None:
        account.append(Sentence("whyFive", [view.double_red_five], [str(rules.red_five_payment)]))
    if any(each.no_points for each in results):
        paid = (seat for seat, taken in enumerate(points) if not taken)
        account += [Sentence("whyNothing", [seat], [plain(rules.base)]) for seat in paid]
    bonuses = {"Five": own.double_red_five, "Nothing": own.no_points}
    if terms := {name: amount for name, amount in bonuses.items() if amount}:
        amounts = (own.score, own.over_base, *terms.values())
        account.append(Sentence(f"sum{''.join(terms)}", [view.seat], list(map(signed, amounts))))
    return account


def doing(view: View, card: Card) -> str:
    """The key of the phrase for choosing a card: to play it, to take it, or to lay it down."""
    if view.pending is None:
        return "playing"
    return "layingDown" if card == view.pending else "taking"


def plain(number: float) -> str:
    return f"{round(number, 2):g}"


def signed(score: float) -> str:
    return f"{score:+,.2f}".rstrip("0").rstrip(".") if round(score, 2) else "0"
