"""Where everything is in an observation."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from gymnasium import spaces

from redpoint_env.compiler import Shortcut
from redpoint_env.core import batch, encode, single
from redpoint_env.core import features as feature_rows
from redpoint_env.core.cards import DECK_SIZE, MAX_PLAYERS, MIN_PLAYERS, RANKS
from redpoint_env.core.state import MOVES, OVER, TURNS
from redpoint_env.util.checks import flag, unknown_name, whole_number

CARDS = "cards"
# The version of each encoding. A stored policy names the encoding and the version that it reads.
ENCODINGS = {CARDS: 0}
FEATURE_NAMES = tuple(feature_rows.NAMES)
FEATURE_SCALES = tuple(feature_rows.SCALES)
_INT8 = np.dtype(np.int8)  # Quicker to allocate with than the scalar type.
_observe = Shortcut(single.observe)

# For each part: where it starts, its shape, and its largest value.
_Part = tuple[int, tuple[int, ...], int]
_BASIC_PARTS: dict[str, _Part] = {
    "hand": (encode.HAND, (DECK_SIZE,), 1),
    "table": (encode.TABLE, (DECK_SIZE,), 1),
    "legal": (encode.LEGAL, (DECK_SIZE,), 1),
    "pending": (encode.PENDING, (DECK_SIZE,), 1),
    "peek": (encode.PEEK, (DECK_SIZE,), 1),
    "flipped": (encode.FLIPPED, (DECK_SIZE,), 1),
    "laid": (encode.LAID, (MAX_PLAYERS, DECK_SIZE), 1),
    "taken": (encode.TAKEN, (MAX_PLAYERS, DECK_SIZE), 1),
    "players": (encode.PLAYERS, (), MAX_PLAYERS),
    "order": (encode.ORDER, (), MAX_PLAYERS - 1),
    "turn": (encode.TURN, (), TURNS),
    "phase": (encode.PHASE, (), OVER),
    "to_move": (encode.TO_MOVE, (), MAX_PLAYERS - 1),
    "stock_size": (encode.STOCK_SIZE, (), TURNS),
    "double_red_five": (encode.FIVE_OWNER, (), MAX_PLAYERS),
    "sweep": (encode.SWEEP, (), RANKS),
}
_STATE_PARTS: dict[str, _Part] = {
    **_BASIC_PARTS,
    "hands": (encode.STATE_HANDS, (MAX_PLAYERS, DECK_SIZE), 1),
    "stock": (encode.STATE_STOCK, (DECK_SIZE,), TURNS),
}


def _slice(part: _Part) -> slice:
    return slice(part[0], part[0] + int(np.prod(part[1])))


def _box(parts: dict[str, _Part]) -> spaces.Box:
    high = np.concatenate([np.full(shape, top).ravel() for _, shape, top in parts.values()])
    return spaces.Box(np.zeros(len(high), np.int8), high.astype(np.int8), dtype=np.int8)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The named parts of a flat observation. Every environment has one, as `layout`.

    Args:
        players: How many play, which decides the size of a hand.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.

    >>> layout = Layout(features=True)
    >>> layout.slices["table"], layout.part(np.zeros(layout.size), "taken").shape
    (slice(52, 104, None), (4, 52))
    """

    players: int = MAX_PLAYERS
    history: bool = False
    features: bool = False

    def __post_init__(self) -> None:
        whole_number("players", self.players, MIN_PLAYERS, MAX_PLAYERS)
        flag("history", self.history)
        flag("features", self.features)

    @cached_property
    def _parts(self) -> dict[str, _Part]:
        parts, end = dict(_BASIC_PARTS), encode.BASIC_SIZE
        if self.history:
            parts["history"] = (end, (MOVES, encode.MOVE_WIDTH), DECK_SIZE)
            end += encode.HISTORY_SIZE
        if self.features:
            shape = (TURNS // self.players, feature_rows.WIDTH)
            parts["features"] = (end, shape, feature_rows.LARGEST)
        return parts

    @cached_property
    def slices(self) -> dict[str, slice]:
        """Where each part lies."""
        return {name: _slice(part) for name, part in self._parts.items()}

    @cached_property
    def size(self) -> int:
        """The length of an observation."""
        return int(max(part.stop for part in self.slices.values()))

    def part(self, observation: np.ndarray, name: str) -> np.ndarray:
        """One part of an observation, or of a batch of them, in its own shape."""
        if name not in self._parts:
            raise unknown_name("part of the observation", name, self._parts)
        if observation.shape[-1:] != (self.size,):
            raise ValueError(f"{self} has {self.size} values, not shape {tuple(observation.shape)}")
        shape = (*observation.shape[:-1], *self._parts[name][1])
        return observation[..., self.slices[name]].reshape(shape)

    def space(self) -> spaces.Box:
        """The Gymnasium space of such observations."""
        return _box(self._parts)


@cache
def layout_for(players: int, history: bool, features: bool) -> Layout:
    return Layout(players=players, history=history, features=features)


def state_space() -> spaces.Box:
    return _box(_STATE_PARTS)


def add_extras(layout: Layout, deals: np.ndarray, seats: np.ndarray, out: np.ndarray) -> None:
    """Write the history and the features of a batch, if the layout has them."""
    if layout.history:
        batch.add_history(deals, seats, out, layout.slices["history"].start)
    if layout.features:
        batch.add_features(deals, seats, out, layout.slices["features"].start)


def observe(layout: Layout, deal: np.ndarray, seat: int) -> tuple[np.ndarray, np.ndarray]:
    """One seat's observation and mask, of an array of one deal."""
    observation, mask = np.empty(layout.size, _INT8), np.empty(DECK_SIZE, _INT8)
    _observe.call(deal, seat, observation, mask)
    if layout.history or layout.features:
        add_extras(layout, deal, np.array([seat], np.int8), observation[None])
    return observation, mask


def observe_many(
    layout: Layout, deals: np.ndarray, seats: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The observations and masks of one seat in each deal."""
    seats = np.ascontiguousarray(seats, np.int8)
    observations = np.empty((len(deals), layout.size), np.int8)
    masks = np.empty((len(deals), DECK_SIZE), np.int8)
    batch.show_seats(deals, seats, observations, masks)
    add_extras(layout, deals, seats, observations)
    return observations, masks
