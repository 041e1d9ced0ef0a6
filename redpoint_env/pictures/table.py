"""Where everything lies on the table."""

from collections.abc import Iterator, Sequence

from redpoint_env.core.rules.state import TURNS
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game, View
from redpoint_env.game.facts import Move, PublicFacts, seat_name
from redpoint_env.game.rules import Rules
from redpoint_env.pictures import deck
from redpoint_env.pictures.glyphs import GOLD
from redpoint_env.pictures.seats import PALE, WHITE, Seat, panel
from redpoint_env.pictures.shapes import Area, Paint, Scene, Shape, Text, best_grid, shortened
from redpoint_env.util.checks import shown
from redpoint_env.util.text import printable

WIDTH, HEIGHT = 896, 608  # Multiples of 16, which video encoders like.

# Each place has an area and a size of card. Play passes counterclockwise from the near one.
_NEAR, _FAR = (Area(128, 444, 640, 140), 0.8), (Area(128, 28, 640, 130), 0.68)
_RIGHT, _LEFT = (Area(676, 178, 196, 246), 0.6), (Area(24, 178, 196, 246), 0.6)
_PLACES = {2: (_NEAR, _FAR), 3: (_NEAR, _RIGHT, _LEFT), 4: (_NEAR, _RIGHT, _FAR, _LEFT)}
_MIDDLES = {2: Area(128, 168, 640, 264), 3: Area(232, 84, 432, 340), 4: Area(232, 168, 432, 264)}
_CELL = (deck.CARD.width + 16, deck.CARD.height + 16)
_SIDE_WIDTH, _SIDE_SCALE = 72, 0.56  # The columns of the stock and of the pending card.


def scene(position: PublicFacts, names: Sequence[str] | None = None) -> Scene:
    if not isinstance(position, Game | View):
        raise TypeError(f"a picture is drawn of a Game or a View, not {shown(position)}")
    players = position.rules.players
    labels = seat_labels(names, players)
    # All that is hidden comes through these views, so a View's picture holds no more than it does.
    if isinstance(position, View):
        views = {position.seat: position}
    else:
        views = {seat: position.view(seat) for seat in range(players)}
    near = min(views)
    shapes = [*_felt(position.rules), *_middle(views, labels, _MIDDLES[players])]
    for offset, (area, card_scale) in enumerate(_PLACES[players]):
        seat = (near + offset) % players
        shapes += panel(_seat(views, seat, labels[seat]), area, card_scale)
    return Scene(WIDTH, HEIGHT, tuple(shapes), str(position))


def last_turn(facts: PublicFacts, seat: int) -> list[Move]:
    """A seat's latest play, and the flip after it if that has come."""
    moves = [move for move in facts.history if move.seat == seat]
    return moves[-2:] if moves and moves[-1].flipped else moves[-1:]


def scoring_pile(view: View, seat: int) -> list[Card]:
    """The cards of a seat's pile that are worth points, the best first."""
    return sorted(filter(view.worth, view.piles[seat]), key=view.worth, reverse=True)


def seat_labels(names: Sequence[str] | None, players: int) -> list[str]:
    if names is None:
        return [seat_name(seat) for seat in range(players)]
    if isinstance(names, str) or not isinstance(names, Sequence):
        raise TypeError(f"names must be a list with a name for each seat, not {shown(names)}")
    if len(names) != players:
        raise ValueError(f"names must have {players} entries, one for each seat, not {len(names)}")
    return [printable(str(name)[:100]) for name in names]


def _seat(views: dict[int, View], seat: int, name: str) -> Seat:
    facts, own = views[min(views)], views.get(seat)
    is_to_move = seat == facts.player and not facts.is_over
    hand: list[tuple[Card, int] | None] = [None] * facts.hand_sizes[seat]
    barred = []
    if own is not None:
        hand = [(card, own.worth(card)) for card in own.hand]
        if is_to_move and own.pending is None:
            barred = [card for card in own.hand if card not in own.legal_actions]
    return Seat(
        name=name,
        points=facts.points[seat],
        hand=hand,
        barred=barred,
        scoring_pile=scoring_pile(facts, seat),
        last_turn=last_turn(facts, seat),
        settlement=facts.settlement[seat] if facts.is_over else None,
        is_leader=seat == facts.leader,
        is_to_move=is_to_move,
        has_double_red_five=seat == facts.double_red_five,
    )


def _felt(rules: Rules) -> Iterator[Shape]:
    whole = Area(0, 0, WIDTH, HEIGHT)
    yield whole.inset(1).box(120, Paint("#5b3a22", "#8a6240", 2))
    yield whole.inset(11).box(110, Paint("#15603f", "#35200f", 2))
    for inset in (22, 40, 64, 96, 136):  # Light pools toward the middle.
        yield whole.inset(inset).box(100, Paint("#3fb57c", opacity=0.035))
    changed = [
        rule for rule in str(rules).split(",") if not rule.startswith(("default", "players"))
    ]
    if changed:
        yield Text("  ·  ".join(changed), whole.x, HEIGHT - 14.5, 10, PALE, "middle")


def _middle(views: dict[int, View], labels: list[str], area: Area) -> Iterator[Shape]:
    facts = views[min(views)]
    if facts.is_over and not facts.table:
        yield Text(_caption(facts, labels), area.x, area.y + 8, 24, PALE, "middle", bold=True)
        return
    yield Text(_caption(facts, labels), area.x, area.top + 15, 14, WHITE, "middle", bold=True)
    area = Area(area.left, area.top + 26, area.width, area.height - 26)
    if not facts.is_over:
        yield from _stock(views, area._replace(width=_SIDE_WIDTH))
        area = area._replace(left=area.left + _SIDE_WIDTH, width=area.width - _SIDE_WIDTH)
    if facts.pending is not None:
        area = area._replace(width=area.width - _SIDE_WIDTH - 10)
        yield from _pending(facts, facts.pending, area.right + 10 + _SIDE_WIDTH / 2, area.y)
    targets = () if facts.pending is None else facts.matches(facts.pending)
    cards = facts.table
    columns, scale = best_grid(len(cards), area, _CELL, 0.72)
    rows = [cards[start : start + columns] for start in range(0, len(cards), columns)]
    for row, row_cards in enumerate(rows):
        y = area.y + (row - (len(rows) - 1) / 2) * _CELL[1] * scale
        for column, card in enumerate(row_cards):
            x = area.x + (column - (len(row_cards) - 1) / 2) * _CELL[0] * scale
            yield deck.face(card, facts.worth(card)).at(x, y, scale)
            if card in targets:
                yield deck.RING.at(x, y, scale)


def _caption(facts: View, labels: list[str]) -> str:
    if facts.is_over:
        return "The deal is over"
    task = "to play" if facts.pending is None else "to choose a target"
    return f"Turn {facts.turn + 1} of {TURNS}: {shortened(labels[facts.player], 10)} {task}"


def _stock(views: dict[int, View], area: Area) -> Iterator[Shape]:
    size = views[min(views)].stock_size
    peeks = [(view.peek, view.worth(view.peek)) for view in views.values() if view.peek is not None]
    reach = deck.CARD.height * _SIDE_SCALE / 2 + 15
    x, y = area.x - 4, area.y - 8 - 54 * len(peeks)
    if not size:
        yield deck.SLOT.at(x, y, _SIDE_SCALE)
    for layer in range(-(-size // 6)):
        yield deck.back().at(x - 1.5 * layer, y - 1.5 * layer, _SIDE_SCALE)
    yield Text(f"stock {size}", x, y + reach, 12, PALE, "middle")
    for peek in peeks:
        yield deck.face(*peek).at(x, y + 108, _SIDE_SCALE)
        yield Text("peek", x, y + 108 + reach, 12, PALE, "middle")


def _pending(facts: View, card: Card, x: float, y: float) -> Iterator[Shape]:
    yield deck.face(card, facts.worth(card)).at(x, y - 6, 0.68, 6)
    verb = "flipped" if facts.history[-1].flipped else "played"
    yield Text(verb, x - 4, y + 62, 13, GOLD, "middle", bold=True)
