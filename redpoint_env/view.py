"""All that one seat may know, and nothing else."""

from typing import TYPE_CHECKING, Any

import numpy as np

from redpoint_env.cards import DECK, MATCHING, Card, CardLike, card_number, cards_in
from redpoint_env.core import single
from redpoint_env.core.cards import NO_CARD, POINTS
from redpoint_env.core.state import DEAL
from redpoint_env.observation import layout_for, observe
from redpoint_env.public import AT, PublicFacts
from redpoint_env.rules import Rules
from redpoint_env.seeding import Seed, draw_key
from redpoint_env.text import describe_view

if TYPE_CHECKING:
    from redpoint_env.game import Game

_WORTH: list[list[int]] = POINTS.tolist()
_BLANK = bytes(DEAL.itemsize)


class View(PublicFacts):
    """A position as one seat knows it, from `Game.view`. Equal views hold equal knowledge."""

    __slots__ = ()

    def __init__(self) -> None:
        raise TypeError("a View comes from Game.view(seat)")

    @property
    def seat(self) -> int:
        return self._bytes[AT["viewer"]]

    @property
    def order(self) -> int:
        """How many seats play before this one."""
        return self.order_of(self.seat)

    @property
    def hand(self) -> tuple[Card, ...]:
        return self._cards("hands", self.seat)

    @property
    def legal_actions(self) -> tuple[Card, ...]:
        """The cards that this seat may name now, lowest first; none off turn."""
        return cards_in(single.legal(self._deal, self.seat))

    @property
    def peek(self) -> Card | None:
        """The bottom card of the stock, for the last player, until it is flipped."""
        card = single.peek(self._deal, self.seat)
        return None if card == NO_CARD else DECK[card]

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards in the other hands and the stock, less the peek."""
        return cards_in(single.unseen(self._deal, self.seat))

    @property
    def action_mask(self) -> np.ndarray:
        return observe(layout_for(self._rules.players, False, False), self._deal, self.seat)[1]

    def observation(self, *, history: bool = False, features: bool = False) -> np.ndarray:
        """What the environments show this seat."""
        layout = layout_for(self._rules.players, history, features)
        return observe(layout, self._deal, self.seat)[0]

    def worth(self, card: CardLike) -> int:
        """A card's points under these rules."""
        return _WORTH[self._rules.players][card_number(card)]

    def matches(self, card: CardLike) -> tuple[Card, ...]:
        """The table cards that a card could take."""
        card = card_number(card)
        return tuple(other for other in self.table if MATCHING[card] >> other & 1 and other != card)

    def gain(self, card: CardLike) -> int:
        """The points that naming a card takes at once, with the double red five if it earns it.

        A card to play is counted with its best target.
        """
        return single.gain(self._deal, self.seat, card_number(card))

    def sample(self, rng: np.random.Generator | Seed = None) -> "Game":
        """A whole game, drawn evenly from all that would look like this to this seat."""
        from redpoint_env.game import game_of

        world = np.empty(1, DEAL)
        if not single.sample(self._deal, draw_key(rng, "worlds"), world):
            raise ValueError("no deal under these rules could have led to this position")
        return game_of(self._rules, world)

    def __eq__(self, other: object) -> bool:
        return self._bytes == other._bytes if isinstance(other, View) else NotImplemented

    def __hash__(self) -> int:
        return hash(int.from_bytes(self._bytes))  # Unlike that of bytes, the same in any process.

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._rules, self._deal.tobytes())

    def __str__(self) -> str:
        return describe_view(self)

    def __repr__(self) -> str:
        return (
            f"<View of seat {self.seat} at turn {self.turn}: hand {self.hand}, table {self.table}>"
        )


def _restore(rules: Rules, content: bytes) -> View:
    view = View.__new__(View)
    view._hold(rules, content)
    return view


def view_of(rules: Rules, deals: np.ndarray, row: int, seat: int) -> View:
    """One seat's view of one row of some deals."""
    view = _restore(rules, _BLANK)
    single.conceal(deals, row, seat, view._deal)
    return view
