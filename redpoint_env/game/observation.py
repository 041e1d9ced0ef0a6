"""The encodings: where everything is in an observation, and making observations."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy import empty

from redpoint_env.compiler import Shortcut
from redpoint_env.core.encodings import features as feature_rows
from redpoint_env.core.encodings import menu, planes
from redpoint_env.core.encodings.columns import Column
from redpoint_env.core.hidden.beliefs import NOTES
from redpoint_env.core.loops import observing, single
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, MIN_PLAYERS, RANKS
from redpoint_env.core.rules.state import MOVES, OVER, TURNS
from redpoint_env.util.checks import flag, one_of, unknown_name, whole_number

CARDS, MENU = "cards", "menu"
# The version of each encoding. A stored policy names the encoding and the version that it reads.
ENCODINGS = {CARDS: 0, MENU: 1}
FEATURE_NAMES = tuple(column.name for column in feature_rows.COLUMNS)
FEATURE_SCALES = tuple(column.scale for column in feature_rows.COLUMNS)
_INT8 = np.dtype(np.int8)  # Quicker to allocate with than the scalar type.
_NO_NOTES = empty(0, NOTES)
_observe_cards, _observe_menu = Shortcut(single.observe), Shortcut(single.observe_menu)


class _Part(NamedTuple):
    """`columns` describes its last axis; a single one stands for all of it."""

    shape: tuple[int, ...]
    columns: tuple[Column, ...]


def _counts(shape: tuple[int, ...], high: int) -> _Part:
    return _Part(shape, (Column("", high, "", high=high),))


_PLANE, _PLANES = _counts((DECK_SIZE,), 1), _counts((MAX_PLAYERS, DECK_SIZE), 1)
# In the order in which core/encodings/planes.py writes them.
_BASIC_PARTS = {
    **dict.fromkeys(("hand", "table", "legal", "pending", "peek", "flipped"), _PLANE),
    **dict.fromkeys(("laid", "taken"), _PLANES),
    "players": _counts((), MAX_PLAYERS),
    "order": _counts((), MAX_PLAYERS - 1),
    "turn": _counts((), TURNS),
    "phase": _counts((), OVER),
    "to_move": _counts((), MAX_PLAYERS - 1),
    "stock_size": _counts((), TURNS),
    "double_red_five": _counts((), MAX_PLAYERS),
    "sweep": _counts((), RANKS),
}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The named parts of a flat observation. Every environment has one, as `layout`.

    Args:
        players: How many play, which decides the size of a hand.
        encoding: "cards" is int8 planes, and an action is a card. "menu" is scaled float32, with
            a row for each legal card, and an action is a slot in that menu.
        history: Add every play and flip so far.
        features: Add a row of features for each legal card, with inference about hands.
        planes: Add the planes of "cards" to the menu.

    >>> layout = Layout(features=True)
    >>> layout.slices["table"], layout.part(np.zeros(layout.size), "taken").shape
    (slice(52, 104, None), (4, 52))
    >>> Layout(encoding="menu").columns("menu")[:3]
    ('legal', 'captures', 'gain')
    """

    players: int = MAX_PLAYERS
    history: bool = False
    features: bool = False
    encoding: str = CARDS
    planes: bool = False

    def __post_init__(self) -> None:
        whole_number("players", self.players, MIN_PLAYERS, MAX_PLAYERS)
        one_of("encoding", self.encoding, list(ENCODINGS))
        for name in ("history", "features", "planes"):
            flag(name, getattr(self, name))

    @cached_property
    def _parts(self) -> dict[str, _Part]:
        parts, slots = {}, TURNS // self.players
        if self.encoding == MENU:
            parts["menu"] = _Part((slots, menu.WIDTH), menu.ROW)
            parts["situation"] = _Part((menu.SITUATION_SIZE,), menu.SITUATION)
        if self.encoding == CARDS or self.planes:
            parts |= _BASIC_PARTS
        if self.history:
            parts["history"] = _counts((MOVES, planes.MOVE_WIDTH), DECK_SIZE)
        if self.features:
            parts["features"] = _Part((slots, feature_rows.WIDTH), tuple(feature_rows.COLUMNS))
        return parts

    @cached_property
    def _slices(self) -> dict[str, slice]:
        ends = np.cumsum([0, *(np.prod(part.shape, dtype=int) for part in self._parts.values())])
        return dict(zip(self._parts, map(slice, ends.tolist(), ends[1:].tolist()), strict=False))

    @cached_property
    def _limits(self) -> np.ndarray:
        """The low, the high and the scale of each value."""
        limits = (
            np.resize([(c.low, c.high, c.scale) for c in columns], (np.prod(shape, dtype=int), 3))
            for shape, columns in self._parts.values()
        )
        return np.concatenate(list(limits), dtype=np.float32).T

    @cached_property
    def _is_plain(self) -> bool:
        return not (self.history or self.features or (self.planes and self.encoding == MENU))

    @property
    def slices(self) -> dict[str, slice]:
        """Where each part lies."""
        return dict(self._slices)

    @cached_property
    def size(self) -> int:
        """The length of an observation."""
        return int(max(part.stop for part in self._slices.values()))

    @cached_property
    def dtype(self) -> np.dtype:
        """The type of an observation's values."""
        return np.dtype(np.float32) if self.encoding == MENU else _INT8

    @cached_property
    def actions(self) -> int:
        """How many actions there are, and so the length of a mask."""
        return TURNS // self.players if self.encoding == MENU else DECK_SIZE

    def part(self, observation: Any, name: str) -> Any:
        """One part of an observation, or of a batch of them, in its own shape."""
        shape = (*observation.shape[:-1], *self._named(name).shape)
        if observation.shape[-1:] != (self.size,):
            raise ValueError(f"{self} has {self.size} values, not shape {tuple(observation.shape)}")
        return observation[..., self._slices[name]].reshape(shape)

    def columns(self, name: str) -> tuple[str, ...]:
        """The names along the last axis of "menu", "situation" or "features"."""
        return tuple(column.name for column in self._named(name).columns if column.name)

    def space(self) -> spaces.Box:
        """The Gymnasium space of such observations."""
        low, high, scale = self._limits
        if self.encoding == MENU:
            return spaces.Box(low / scale, high / scale, dtype=np.float32)
        return spaces.Box(low.astype(np.int8), high.astype(np.int8), dtype=np.int8)

    @cached_property
    def _outputs(self) -> tuple[bool, bool, int, np.dtype, int]:
        """What `_observe` needs, in one lookup, which it would otherwise spend half its time on."""
        return self._is_plain, self.encoding == MENU, self.size, self.dtype, self.actions

    def _observe(self, deal: np.ndarray, seat: int) -> tuple[np.ndarray, np.ndarray]:
        """One seat's observation and mask, of an array of one deal."""
        is_plain, is_menu, size, dtype, actions = self._outputs
        if not is_plain:
            observations, masks = observe_many(self, deal, np.array([seat], np.int8))
            return observations[0], masks[0]
        observation, mask = empty(size, dtype), empty(actions, _INT8)
        (_observe_menu if is_menu else _observe_cards).call(deal, seat, observation, mask)
        return observation, mask

    def _named(self, name: str) -> _Part:
        if name not in self._parts:
            raise unknown_name("part of the observation", name, self._parts)
        return self._parts[name]


class _StateLayout(Layout):
    @cached_property
    def _parts(self) -> dict[str, _Part]:
        return _BASIC_PARTS | {"hands": _PLANES, "stock": _counts((DECK_SIZE,), TURNS)}


STATE_LAYOUT: Layout = _StateLayout()


@cache
def layout_for(players: int, **options: Any) -> Layout:
    return Layout(players=players, **options)


def observe_many(
    layout: Layout, deals: np.ndarray, seats: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The observations and masks of one seat in each deal."""
    out = empty((len(deals), layout.size), layout.dtype)
    masks, menus = (empty((len(deals), layout.actions), _INT8) for _ in range(2))
    legal = empty(len(deals), np.int64)
    show(layout, deals, np.ascontiguousarray(seats, np.int8), out, masks, legal, menus)
    return out, masks


def show(
    layout: Layout,
    deals: np.ndarray,
    seats: np.ndarray,
    out: np.ndarray,
    masks: np.ndarray,
    legal: np.ndarray,
    menus: np.ndarray,
    notes: np.ndarray = _NO_NOTES,
) -> None:
    """Fill observations, masks, each row's set of legal actions and, with a menu, its cards.

    `notes` that are kept from step to step make the features quicker.
    """
    if layout.encoding == MENU:
        observing.show_menus(deals, seats, out, masks, legal, menus)
        if not layout._is_plain:
            _add_to_menu(layout, deals, seats, out, menus)
        return
    observing.show_cards(deals, seats, out, masks, legal)
    if layout.history:
        observing.add_history(deals, seats, out, layout._slices["history"].start)
    if layout.features:
        observing.add_features(deals, seats, out, layout._slices["features"].start, notes)


def _add_to_menu(
    layout: Layout, deals: np.ndarray, seats: np.ndarray, out: np.ndarray, menus: np.ndarray
) -> None:
    """The other parts are those of "cards", scaled, with the features in the menu's order."""
    plain = layout_for(layout.players, history=layout.history, features=layout.features)
    raw, start = observe_many(plain, deals, seats)[0], layout._slices["situation"].stop
    if layout.features:
        places = menus.view(np.uint8).argsort(kind="stable").argsort()  # Empty slots come last.
        rows = plain.part(raw, "features")
        rows[:] = rows[np.arange(len(rows))[:, None], places]
    np.divide(raw[:, start - layout.size :], layout._limits[2, start:], out=out[:, start:])


def menus_of(deals: np.ndarray, slots: int) -> np.ndarray:
    """The card in each slot of each mover's menu, and -1 in an empty one."""
    menus = empty((len(deals), slots), _INT8)
    observing.list_menus(deals, menus)
    return menus


def as_actions(layout: Layout, deals: np.ndarray, cards: np.ndarray) -> np.ndarray:
    """The action that names each mover's legal card."""
    if layout.encoding == MENU:
        return (menus_of(deals, layout.actions) == cards[:, None]).argmax(axis=1)
    return cards.copy()
