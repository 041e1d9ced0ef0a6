"""The encodings: how a position becomes an observation, and how an action becomes a card.

In "cards", an observation is made of planes, which have a flag for each of the 52 cards, and an
action is a card. In "menu", the legal cards are listed in the order that `greedy` prefers them.
An observation has a row of numbers for each, and an action is a place in that list: a slot.
"""

from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import Shortcut
from redpoint_env.core.encodings import menu
from redpoint_env.core.encodings.columns import Column
from redpoint_env.core.loops import batch, observing, single
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, NO_CARD, RANKS
from redpoint_env.core.rules.state import MAX_LEGAL, OVER, TURNS
from redpoint_env.game.cards import DECK, USUAL_TYPES, Card, CardLike
from redpoint_env.game.facts import IllegalActionError, PublicFacts, card_refusal
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import is_whole, shown, unboxed

CARDS = "cards"
MENU = "menu"

_list_menu = Shortcut(single.list_menu)
_card_in_slot = Shortcut(single.card_in_slot)


class Deals(Protocol):
    """Whatever holds the core's records of some deals: a `Game`, a `View` or `Games`."""

    @property
    def rules(self) -> Rules: ...
    @property
    def raw(self) -> np.ndarray: ...


class Sliceable(Protocol):
    """Observations as a NumPy array or as a torch tensor."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __getitem__(self, index: Any, /) -> Any: ...


Observations = TypeVar("Observations", bound=Sliceable)


class PartFinder(Protocol):
    """A `Layout`, which this module cannot import because it imports this one."""

    def part(self, observation: Observations, name: str) -> Observations: ...


class Part(NamedTuple):
    """A part of an observation. `columns` describes its last axis; one alone stands for all."""

    shape: tuple[int, ...]
    columns: tuple[Column, ...]


class ObservationBuffers(NamedTuple):
    """The arrays that observing fills, with a row for each deal."""

    observations: np.ndarray
    masks: np.ndarray
    legal: np.ndarray  # The legal actions, as a bit set.
    menus: np.ndarray  # The card in each slot, where actions are slots.


def whole_numbers(shape: tuple[int, ...], high: int) -> Part:
    """A part whose values all run from 0 to `high`."""
    return Part(shape, (Column(name="", scale=high, meaning="", high=high),))


_PLANE = whole_numbers((DECK_SIZE,), high=1)
PLANE_FOR_EACH_SEAT = whole_numbers((MAX_PLAYERS, DECK_SIZE), high=1)

# The parts of "cards", in the order in which core/encodings/planes.py writes them.
PLANES = {
    "hand": _PLANE,
    "table": _PLANE,
    "legal": _PLANE,
    "pending": _PLANE,
    "peek": _PLANE,
    "flipped": _PLANE,
    "laid": PLANE_FOR_EACH_SEAT,
    "taken": PLANE_FOR_EACH_SEAT,
    "players": whole_numbers((), high=MAX_PLAYERS),
    "order": whole_numbers((), high=MAX_PLAYERS - 1),
    "turn": whole_numbers((), high=TURNS),
    "phase": whole_numbers((), high=OVER),
    "to_move": whole_numbers((), high=MAX_PLAYERS - 1),
    "stock_size": whole_numbers((), high=TURNS),
    "double_red_five": whole_numbers((), high=MAX_PLAYERS),
    "sweep": whole_numbers((), high=RANKS),
}


def menus_of(deals: Deals) -> NDArray[np.int8]:
    """The card in each slot of each mover's menu, and -1 in an empty one."""
    menus = np.empty((len(deals.raw), deals.rules.hand_size), np.int8)
    observing.list_menus(deals.raw, menus)
    return menus


def menu_of(position: Deals, seat: int) -> NDArray[np.int8]:
    """The card in each slot of one seat's menu in one deal, and -1 in an empty one."""
    cards = np.empty(position.rules.hand_size, np.int8)
    _list_menu.call(position.raw, seat, cards)
    return cards


class Encoding:
    """The "cards" encoding, and the base of any other, which overrides what it does otherwise.

    Here an action is the card itself, so most conversions return what they are given.
    """

    version = 0  # A stored policy names the encoding and the version that it reads.
    dtype: np.dtype = np.dtype(np.int8)
    is_scaled = False  # Whether each value is divided by its column's scale.
    observe_one = Shortcut(single.observe)  # The compiled form of `write`, for a single deal.

    def parts(self, hand_size: int) -> dict[str, Part]:
        """The parts that an observation begins with, by name."""
        return PLANES

    def slots(self, hand_size: int) -> int:
        """How many slots its menu has; 0 if actions are cards."""
        return 0

    def write(self, deals: np.ndarray, seats: np.ndarray, into: ObservationBuffers) -> None:
        """For one seat of each deal, fill in this encoding's parts and the legal actions."""
        observing.show_cards(deals, seats, into.observations, into.masks, into.legal)

    def masks_in(self, layout: PartFinder, observations: Observations) -> Observations:
        """The action masks that some observations hold within them."""
        return layout.part(observations, "legal")

    def cards(self, deals: Deals, actions: np.ndarray) -> np.ndarray:
        """The card that each mover's action names. An action that names none gives no card."""
        return actions

    def actions(self, deals: Deals, cards: np.ndarray) -> np.ndarray:
        """The action that names each mover's legal card."""
        return cards

    def by_action(self, deals: Deals, values: np.ndarray) -> np.ndarray:
        """From values of the 52 cards to values of the actions. -inf stands for no value."""
        return values

    def by_card(self, deals: Deals, values: np.ndarray) -> np.ndarray:
        """From values of the actions to values of the 52 cards. -inf stands for no value."""
        return values

    def card(self, position: PublicFacts, action: Any) -> CardLike:
        """What to give `Game.step` for one action. A `Card` or a name always means that card."""
        return action

    def refusal(self, position: PublicFacts, action: object, where: str = "") -> Exception:
        """The error for an action that is not legal. `where` starts its message."""
        return card_refusal(position, action, where)

    def legend(self, deals: Deals, seat: int | None = None) -> dict[str, np.ndarray]:
        """What `info` says of the actions' meaning: for one seat, or else for each row's mover."""
        return {}

    def with_an_action_left(self, masks: np.ndarray) -> np.ndarray:
        """Adjust masks, in place, for a one-seat environment, which shows finished deals too."""
        return masks


class _Menu(Encoding):
    """The "menu" encoding: a row of floats for each legal card, and a slot as the action."""

    version = 1
    dtype = np.dtype(np.float32)
    is_scaled = True
    observe_one = Shortcut(single.observe_menu)

    def parts(self, hand_size: int) -> dict[str, Part]:
        return {
            "menu": Part((hand_size, menu.WIDTH), menu.ROW),
            "situation": Part((menu.SITUATION_SIZE,), menu.SITUATION),
        }

    def slots(self, hand_size: int) -> int:
        return hand_size

    def write(self, deals: np.ndarray, seats: np.ndarray, into: ObservationBuffers) -> None:
        observing.show_menus(deals, seats, into.observations, into.masks, into.legal, into.menus)

    def masks_in(self, layout: PartFinder, observations: Observations) -> Observations:
        return layout.part(observations, "menu")[..., 0]  # A row's first column is "legal".

    def cards(self, deals: Deals, actions: np.ndarray) -> np.ndarray:
        cards = actions.astype(np.int64)
        batch.slots_to_cards(menus_of(deals), cards)
        return cards

    def actions(self, deals: Deals, cards: np.ndarray) -> np.ndarray:
        holds_card = menus_of(deals) == cards[:, None]
        return holds_card.argmax(axis=1)

    def by_action(self, deals: Deals, values: np.ndarray) -> np.ndarray:
        menus = menus_of(deals)
        return np.where(menus == NO_CARD, -np.inf, np.take_along_axis(values, menus, axis=1))

    def by_card(self, deals: Deals, values: np.ndarray) -> np.ndarray:
        # An empty slot holds -1, so its value lands in one more column, which is then dropped.
        by_card = np.full((len(values), DECK_SIZE + 1), -np.inf)
        np.put_along_axis(by_card, menus_of(deals), values, axis=1)
        return by_card[:, :DECK_SIZE]

    def card(self, position: PublicFacts, action: Any) -> CardLike:
        if isinstance(action, (Card, str)):
            return action
        slot = action
        if type(slot) not in USUAL_TYPES:
            slot = unboxed(action)
            if not is_whole(slot):
                raise self.refusal(position, action)
        if 0 <= slot < MAX_LEGAL:
            card = _card_in_slot.call(position.raw, int(slot))
            if card != NO_CARD:
                return card
        raise self.refusal(position, action)

    def refusal(self, position: PublicFacts, action: object, where: str = "") -> Exception:
        cards = (card for card in menu_of(position, position.player) if card != NO_CARD)
        choices = ", ".join(f"{slot} ({DECK[card].symbol})" for slot, card in enumerate(cards))
        kind = IllegalActionError if is_whole(unboxed(action)) else TypeError
        return kind(f"{where}{shown(action)} is no slot in use; legal slots: {choices or 'none'}")

    def legend(self, deals: Deals, seat: int | None = None) -> dict[str, np.ndarray]:
        return {"menu": menus_of(deals) if seat is None else menu_of(deals, seat)}

    def with_an_action_left(self, masks: np.ndarray) -> np.ndarray:
        masks[..., 0] = 1  # A policy that is asked about a finished deal needs some action left.
        return masks


ENCODERS = {CARDS: Encoding(), MENU: _Menu()}
