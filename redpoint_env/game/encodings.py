"""The encodings. Each owns the parts of its observations, and the way between actions and cards."""

from typing import Any, NamedTuple, Protocol

import numpy as np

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

CARDS, MENU = "cards", "menu"
_list_menu, _card_in_slot = Shortcut(single.list_menu), Shortcut(single.card_in_slot)


class Deals(Protocol):
    """A `Game`, a `View` or `Games`."""

    @property
    def rules(self) -> Rules: ...
    @property
    def raw(self) -> np.ndarray: ...


class Part(NamedTuple):
    """A part of an observation. `columns` describes its last axis; one alone stands for all."""

    shape: tuple[int, ...]
    columns: tuple[Column, ...]


class Shown(NamedTuple):
    """The arrays that observing fills, with a row for each deal."""

    observations: np.ndarray
    masks: np.ndarray
    legal: np.ndarray  # The legal actions, as a set.
    menus: np.ndarray  # The card in each slot, where actions are slots.


def counts(shape: tuple[int, ...], high: int) -> Part:
    return Part(shape, (Column("", high, "", high=high),))


# In the order in which core/encodings/planes.py writes them.
PLANES = {
    **dict.fromkeys(
        ("hand", "table", "legal", "pending", "peek", "flipped"), counts((DECK_SIZE,), 1)
    ),
    **dict.fromkeys(("laid", "taken"), counts((MAX_PLAYERS, DECK_SIZE), 1)),
    "players": counts((), MAX_PLAYERS),
    "order": counts((), MAX_PLAYERS - 1),
    "turn": counts((), TURNS),
    "phase": counts((), OVER),
    "to_move": counts((), MAX_PLAYERS - 1),
    "stock_size": counts((), TURNS),
    "double_red_five": counts((), MAX_PLAYERS),
    "sweep": counts((), RANKS),
}


def menus_of(deals: Deals) -> np.ndarray:
    """The card in each slot of each mover's menu, and -1 in an empty one."""
    menus = np.empty((len(deals.raw), deals.rules.hand_size), np.int8)
    observing.list_menus(deals.raw, menus)
    return menus


def menu_of(position: PublicFacts, seat: int) -> np.ndarray:
    """The same for one seat of one deal."""
    cards = np.empty(position.rules.hand_size, np.int8)
    _list_menu.call(position.raw, seat, cards)
    return cards


class Encoding:
    """How a position becomes numbers, and a number a card. This one is "cards": planes of 52 flags.

    An action here is the card itself. Another encoding overrides whatever it does otherwise.
    """

    version = 0  # A stored policy names the encoding and the version that it reads.
    dtype: np.dtype = np.dtype(np.int8)
    is_scaled = False  # Whether each value is divided by its column's scale.
    observe_one = Shortcut(single.observe)

    def parts(self, hand_size: int) -> dict[str, Part]:
        """What an observation begins with."""
        return PLANES

    def slots(self, hand_size: int) -> int:
        """How many slots its menu has; 0 if actions are cards."""
        return 0

    def write(self, deals: np.ndarray, seats: np.ndarray, into: Shown) -> None:
        """Fill in its own parts, and all that is not the observation."""
        observing.show_cards(deals, seats, into.observations, into.masks, into.legal)

    def masks_in(self, layout: Any, observations: Any) -> Any:
        """The masks that some observations hold, as an array or a tensor."""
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
        """The other way round."""
        return values

    def card(self, position: PublicFacts, action: Any) -> CardLike:
        """What to give `Game.step` for one action. A `Card` or a name always means that card."""
        return action

    def refusal(self, position: PublicFacts, action: Any, where: str = "") -> Exception:
        """The error for an action that is not legal. `where` starts its message."""
        return card_refusal(position, action, where)

    def legend(self, deals: Any, seat: int | None = None) -> dict[str, np.ndarray]:
        """What `info` says of the actions' meaning: for one seat, or else for each row's mover."""
        return {}

    def at_rest(self, masks: np.ndarray) -> np.ndarray:
        """Masks as a one-seat environment shows them, even where a deal is over."""
        return masks


class _Menu(Encoding):
    """A row of floats for each legal card. An action is a slot in that menu."""

    version, dtype, is_scaled = 1, np.dtype(np.float32), True
    observe_one = Shortcut(single.observe_menu)

    def parts(self, hand_size: int) -> dict[str, Part]:
        return {
            "menu": Part((hand_size, menu.WIDTH), menu.ROW),
            "situation": Part((menu.SITUATION_SIZE,), menu.SITUATION),
        }

    def slots(self, hand_size: int) -> int:
        return hand_size

    def write(self, deals: np.ndarray, seats: np.ndarray, into: Shown) -> None:
        observing.show_menus(deals, seats, *into)

    def masks_in(self, layout: Any, observations: Any) -> Any:
        return layout.part(observations, "menu")[..., 0]

    def cards(self, deals: Deals, actions: np.ndarray) -> np.ndarray:
        cards = actions.astype(np.int64)
        batch.slots_to_cards(menus_of(deals), cards)
        return cards

    def actions(self, deals: Deals, cards: np.ndarray) -> np.ndarray:
        return (menus_of(deals) == cards[:, None]).argmax(axis=1)

    def by_action(self, deals: Deals, values: np.ndarray) -> np.ndarray:
        menus = menus_of(deals)
        return np.where(menus == NO_CARD, -np.inf, np.take_along_axis(values, menus, axis=1))

    def by_card(self, deals: Deals, values: np.ndarray) -> np.ndarray:
        spread = np.full((len(values), DECK_SIZE + 1), -np.inf)  # The last is for empty slots.
        np.put_along_axis(spread, menus_of(deals), values, axis=1)
        return spread[:, :DECK_SIZE]

    def card(self, position: PublicFacts, action: Any) -> CardLike:
        if isinstance(action, (Card, str)):
            return action
        slot = action if type(action) in USUAL_TYPES else unboxed(action)
        is_slot = (type(slot) in USUAL_TYPES or is_whole(slot)) and 0 <= slot < MAX_LEGAL
        if not is_slot or (card := _card_in_slot.call(position.raw, int(slot))) == NO_CARD:
            raise self.refusal(position, action)
        return card

    def refusal(self, position: PublicFacts, action: Any, where: str = "") -> Exception:
        cards = (card for card in menu_of(position, position.player) if card != NO_CARD)
        choices = ", ".join(f"{slot} ({DECK[card].symbol})" for slot, card in enumerate(cards))
        kind = IllegalActionError if is_whole(unboxed(action)) else TypeError
        return kind(f"{where}{shown(action)} is no slot in use; legal slots: {choices or 'none'}")

    def legend(self, deals: Any, seat: int | None = None) -> dict[str, np.ndarray]:
        return {"menu": menus_of(deals) if seat is None else menu_of(deals, seat)}

    def at_rest(self, masks: np.ndarray) -> np.ndarray:
        masks[..., 0] = 1  # A policy that is asked about a finished deal needs some action left.
        return masks


ENCODERS = {CARDS: Encoding(), MENU: _Menu()}
