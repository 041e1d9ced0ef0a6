"""A position as a scene: the felt, the middle of the table, and a panel for each seat."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game, View
from redpoint_env.game.facts import Move, PublicFacts, seat_name
from redpoint_env.game.rules import Rules
from redpoint_env.pictures.colours import PALE_GREEN
from redpoint_env.pictures.middle import middle
from redpoint_env.pictures.seat_panel import OpenCard, Seat, panel
from redpoint_env.pictures.shapes import Area, Paint, Scene, Shape, Text
from redpoint_env.util.checks import shown
from redpoint_env.util.text import printable

WIDTH, HEIGHT = 896, 608  # Multiples of 16, which video encoders like.
_LONGEST_NAME = 100


class _Place(NamedTuple):
    """Where a seat's panel lies, and how large its cards are."""

    area: Area
    card_scale: float


_NEAR = _Place(Area(left=128, top=444, width=640, height=140), card_scale=0.8)
_FAR = _Place(Area(left=128, top=28, width=640, height=130), card_scale=0.68)
_RIGHT = _Place(Area(left=676, top=178, width=196, height=246), card_scale=0.6)
_LEFT = _Place(Area(left=24, top=178, width=196, height=246), card_scale=0.6)

# These two are by the number of players. Play passes counterclockwise from the near place.
_PLACES = {
    2: (_NEAR, _FAR),
    3: (_NEAR, _RIGHT, _LEFT),
    4: (_NEAR, _RIGHT, _FAR, _LEFT),
}
_MIDDLES = {
    2: Area(left=128, top=168, width=640, height=264),
    3: Area(left=232, top=84, width=432, height=340),
    4: Area(left=232, top=168, width=432, height=264),
}


def scene(position: PublicFacts, names: Sequence[str] | None = None) -> Scene:
    """The scene of a `Game`, with seat 0 nearest, or of a `View`, with its own seat nearest."""
    if not isinstance(position, Game | View):
        raise TypeError(f"a picture is drawn of a Game or a View, not {shown(position)}")
    players = position.rules.players
    labels = seat_labels(names, players)
    # All that is hidden comes through these views, so a View's picture holds no more than it does.
    if isinstance(position, View):
        views = {position.seat: position}
    else:
        views = {seat: position.view(seat) for seat in range(players)}
    near_view = views[min(views)]
    peek = next((view.peek for view in views.values() if view.peek is not None), None)

    shapes = [*_felt(position.rules), *middle(near_view, peek, labels, _MIDDLES[players])]
    for offset, place in enumerate(_PLACES[players]):
        seat = (near_view.seat + offset) % players
        contents = _seat_contents(seat, labels[seat], near_view, views.get(seat))
        shapes += panel(contents, place.area, place.card_scale)
    return Scene(WIDTH, HEIGHT, tuple(shapes), description=str(position))


def seat_labels(names: Sequence[str] | None, players: int) -> list[str]:
    """A user's names for the seats, checked and safe to draw. For None, the seats' own names."""
    if names is None:
        return [seat_name(seat) for seat in range(players)]
    if isinstance(names, str) or not isinstance(names, Sequence):
        raise TypeError(f"names must be a list with a name for each seat, not {shown(names)}")
    if len(names) != players:
        raise ValueError(f"names must have {players} entries, one for each seat, not {len(names)}")
    return [printable(str(name)[:_LONGEST_NAME]) for name in names]


def _seat_contents(seat: int, name: str, public: View, own: View | None) -> Seat:
    """What a seat's panel shows. `public` is anyone's view; `own` is the seat's, if it is open."""
    is_to_move = seat == public.player and not public.is_over
    hand: list[OpenCard | None] = [None] * public.hand_sizes[seat]
    barred = []
    if own is not None:
        hand = [OpenCard(card, own.worth(card)) for card in own.hand]
        if is_to_move and own.pending is None:
            barred = [card for card in own.hand if card not in own.legal_actions]
    return Seat(
        name=name,
        points=public.points[seat],
        hand=hand,
        barred=barred,
        scoring_pile=_scoring_pile(public, seat),
        last_turn=_last_turn(public, seat),
        settlement=public.settlement[seat] if public.is_over else None,
        is_leader=seat == public.leader,
        is_to_move=is_to_move,
        has_double_red_five=seat == public.double_red_five,
    )


def _last_turn(view: View, seat: int) -> list[Move]:
    """A seat's latest play, and the flip after it if that has come."""
    moves = [move for move in view.history if move.seat == seat]
    if moves and moves[-1].flipped:
        return moves[-2:]
    return moves[-1:]


def _scoring_pile(view: View, seat: int) -> list[Card]:
    """The cards of a seat's pile that are worth points, the best first."""
    scoring = [card for card in view.piles[seat] if view.worth(card) > 0]
    return sorted(scoring, key=view.worth, reverse=True)


def _felt(rules: Rules) -> Iterator[Shape]:
    """The bare table: a wooden rim around green felt, with any house rules along its foot."""
    whole = Area(0, 0, WIDTH, HEIGHT)
    yield whole.inset(1).box(120, Paint("#5b3a22", line="#8a6240", width=2))
    yield whole.inset(11).box(110, Paint("#15603f", line="#35200f", width=2))
    for inset in (22, 40, 64, 96, 136):  # These faint layers make it lighter toward the middle.
        yield whole.inset(inset).box(100, Paint("#3fb57c", opacity=0.035))
    # The number of players can be seen.
    house_rules = [
        rule for rule in str(rules).split(",") if not rule.startswith(("default", "players"))
    ]
    if house_rules:
        words = "  ·  ".join(house_rules)
        yield Text(words, whole.x, HEIGHT - 14.5, size=10, colour=PALE_GREEN, anchor="middle")
