"""Where everything is in an observation: an encoding's own parts, and those added to it."""

from dataclasses import asdict, dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy import empty

from redpoint_env.core.encodings import features as feature_rows
from redpoint_env.core.encodings.planes import MOVE_WIDTH
from redpoint_env.core.hidden.beliefs import NOTES
from redpoint_env.core.loops import observing
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.core.rules.state import MOVES, TURNS
from redpoint_env.game.encodings import CARDS, ENCODERS, PLANES, Encoding, Part, Shown, counts
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import flag, one_of, unknown_name, whole_number

FEATURE_NAMES = tuple(column.name for column in feature_rows.COLUMNS)
FEATURE_SCALES = tuple(column.scale for column in feature_rows.COLUMNS)
OPTIONS = ("encoding", "history", "features", "planes")
_INT8 = np.dtype(np.int8)  # Quicker to allocate with than the scalar type.
_NO_NOTES = empty(0, NOTES)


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
        object.__setattr__(self, "encoding", one_of("encoding", self.encoding, list(ENCODERS)))
        for name in ("history", "features", "planes"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))

    @cached_property
    def encoder(self) -> Encoding:
        return ENCODERS[self.encoding]

    @property
    def options(self) -> dict[str, Any]:
        # The arguments with which an environment or a `BatchAgent` observes like this.
        return {name: getattr(self, name) for name in OPTIONS}

    @cached_property
    def _parts(self) -> dict[str, Part]:
        hand_size = TURNS // self.players
        parts = self.encoder.parts(hand_size) | (PLANES if self.planes else {})
        if self.history:
            parts["history"] = counts((MOVES, MOVE_WIDTH), DECK_SIZE)
        if self.features:
            parts["features"] = Part((hand_size, feature_rows.WIDTH), tuple(feature_rows.COLUMNS))
        return parts

    @cached_property
    def _slices(self) -> dict[str, slice]:
        ends = np.cumsum([0, *(np.prod(part.shape, dtype=int) for part in self._parts.values())])
        return dict(zip(self._parts, map(slice, ends.tolist(), ends[1:].tolist()), strict=False))

    @cached_property
    def limits(self) -> np.ndarray:
        # The low, the high and the scale of each value.
        limits = (
            np.resize([(c.low, c.high, c.scale) for c in columns], (np.prod(shape, dtype=int), 3))
            for shape, columns in self._parts.values()
        )
        return np.concatenate(list(limits), dtype=np.float32).T

    @cached_property
    def is_plain(self) -> bool:
        # Whether it has its encoding's own parts alone.
        return len(self._parts) == len(self.encoder.parts(TURNS // self.players))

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
        return self.encoder.dtype

    @cached_property
    def slots(self) -> int:
        return self.encoder.slots(TURNS // self.players)

    @cached_property
    def actions(self) -> int:
        """How many actions there are, and so the length of a mask."""
        return self.slots or DECK_SIZE

    def part(self, observation: Any, name: str) -> Any:
        """One part of an observation, or of a batch of them, in its own shape."""
        shape = (*observation.shape[:-1], *self._named(name).shape)
        if observation.shape[-1:] != (self.size,):
            raise ValueError(f"{self} has {self.size} values, not shape {tuple(observation.shape)}")
        return observation[..., self._slices[name]].reshape(shape)

    def columns(self, name: str) -> tuple[str, ...]:
        """The names along the last axis of "menu", "situation" or "features"."""
        return tuple(column.name for column in self._named(name).columns if column.name)

    def space(self, rules: Rules | None = None) -> spaces.Box:
        """The Gymnasium space of such observations. Given `rules`, it can tell `of_space` both."""
        low, high, scale = self.limits
        bounds = (low / scale, high / scale) if self.encoder.is_scaled else (low, high)
        space = spaces.Box(*(each.astype(self.dtype) for each in bounds), dtype=self.dtype.type)
        if rules is not None:  # Plain values, so that a saved model needs nothing of ours to open.
            vars(space)["redpoint"] = {"layout": asdict(self), "rules": asdict(rules)}
        return space

    @staticmethod
    def of_space(space: spaces.Space[Any]) -> "tuple[Layout, Rules] | None":
        """The layout and the rules of the environment that made a space, if one of ours did."""
        mark = getattr(space, "redpoint", None)
        return None if mark is None else (Layout(**mark["layout"]), Rules(**mark["rules"]))

    @cached_property
    def _outputs(self) -> tuple[bool, Encoding, int, np.dtype, int]:
        """What `observe_one` needs, in one lookup, or it would spend half its time on them."""
        return self.is_plain, self.encoder, self.size, self.dtype, self.actions

    def observe_one(self, deal: np.ndarray, seat: int) -> tuple[np.ndarray, np.ndarray]:
        # One seat's observation and mask, of an array of one deal.
        is_plain, encoder, size, dtype, actions = self._outputs
        if not is_plain:
            observations, masks = self.observe(deal, [seat])
            return observations[0], masks[0]
        observation, mask = empty(size, dtype), empty(actions, _INT8)
        encoder.observe_one.call(deal, seat, observation, mask)
        return observation, mask

    def observe(self, deals: np.ndarray, seats: Any = None) -> tuple[np.ndarray, np.ndarray]:
        # The observations and masks of one seat in each deal; by default, the mover.
        rows, seats = len(deals), deals["player"] if seats is None else seats
        masks, menus = empty((rows, self.actions), _INT8), empty((rows, self.slots), _INT8)
        shown = Shown(empty((rows, self.size), self.dtype), masks, empty(rows, np.int64), menus)
        self.write(deals, np.array(seats, np.int8), shown)
        return shown.observations, masks

    def write(
        self, deals: np.ndarray, seats: np.ndarray, into: Shown, notes: np.ndarray = _NO_NOTES
    ) -> None:
        # `notes` that are kept from step to step make the features quicker.
        self.encoder.write(deals, seats, into)
        if self.is_plain:
            return
        if self.encoder.is_scaled:
            return self._add_scaled(deals, seats, into)
        out = into.observations
        if self.history:
            observing.add_history(deals, seats, out, self._slices["history"].start)
        if self.features:
            observing.add_features(deals, seats, out, self._slices["features"].start, notes)

    def _add_scaled(self, deals: np.ndarray, seats: np.ndarray, into: Shown) -> None:
        """The added parts are those of "cards", scaled, with the features in the menu's order."""
        plain = layout_for(self.players, history=self.history, features=self.features)
        raw, start = plain.observe(deals, seats)[0], self._slices["situation"].stop
        if self.features:
            places = into.menus.view(np.uint8).argsort(kind="stable").argsort()  # Empty ones last.
            rows = plain.part(raw, "features")
            rows[:] = rows[np.arange(len(rows))[:, None], places]
        added = into.observations[:, start:]
        np.divide(raw[:, start - self.size :], self.limits[2, start:], out=added)

    def _named(self, name: str) -> Part:
        if name not in self._parts:
            raise unknown_name("part of the observation", name, self._parts)
        return self._parts[name]


class _StateLayout(Layout):
    @cached_property
    def _parts(self) -> dict[str, Part]:
        return PLANES | {"hands": PLANES["laid"], "stock": counts((DECK_SIZE,), TURNS)}


STATE_LAYOUT: Layout = _StateLayout()


@cache
def layout_for(players: int, **options: Any) -> Layout:
    return Layout(players=players, **options)
