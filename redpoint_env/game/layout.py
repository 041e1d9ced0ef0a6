"""Where everything is in an observation: an encoding's own parts, and those added to it.

An observation is one flat array. It begins with the parts of its encoding, which `encodings.py`
defines. The planes, the history and the features follow in that order, if they are asked for.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy import empty  # By its own name, which saves a lookup at every step.
from numpy.typing import NDArray

from redpoint_env.core.encodings import features as feature_rows
from redpoint_env.core.encodings.planes import MOVE_WIDTH
from redpoint_env.core.hidden.beliefs import PLAY_SUMMARY
from redpoint_env.core.loops import observing
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.core.rules.state import MOVES, TURNS
from redpoint_env.game.encodings import (
    CARDS,
    ENCODERS,
    PLANE_FOR_EACH_SEAT,
    PLANES,
    Encoding,
    ObservationBuffers,
    Observations,
    Part,
    whole_numbers,
)
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import flag, one_of, unknown_name, whole_number

FEATURE_NAMES = tuple(column.name for column in feature_rows.COLUMNS)
FEATURE_SCALES = tuple(column.scale for column in feature_rows.COLUMNS)
OPTIONS = ("encoding", "history", "features", "planes")  # All of a layout but its `players`.
_INT8 = np.dtype(np.int8)  # Quicker to allocate with than the scalar type.
_NO_SUMMARIES = empty(0, PLAY_SUMMARY)


class ValueRanges(NamedTuple):
    """For each value of an observation: its bounds before any scaling, and its scale."""

    low: NDArray[np.float32]
    high: NDArray[np.float32]
    scale: NDArray[np.float32]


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
        # The class is frozen, so the checked values cannot simply be assigned.
        object.__setattr__(self, "encoding", one_of("encoding", self.encoding, list(ENCODERS)))
        for name in ("history", "features", "planes"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))

    @cached_property
    def encoder(self) -> Encoding:
        # The object that implements `encoding`.
        return ENCODERS[self.encoding]

    @property
    def options(self) -> dict[str, Any]:
        # The arguments with which an environment or a `BatchAgent` observes like this.
        return {name: getattr(self, name) for name in OPTIONS}

    @property
    def _hand_size(self) -> int:
        return TURNS // self.players

    @cached_property
    def _parts(self) -> dict[str, Part]:
        """Every part by name, in the order in which they lie."""
        parts = dict(self.encoder.parts(self._hand_size))
        if self.planes:
            parts |= PLANES
        if self.history:
            parts["history"] = whole_numbers((MOVES, MOVE_WIDTH), high=DECK_SIZE)
        if self.features:
            shape = (self._hand_size, feature_rows.WIDTH)
            parts["features"] = Part(shape, tuple(feature_rows.COLUMNS))
        return parts

    @cached_property
    def _slices(self) -> dict[str, slice]:
        slices = {}
        start = 0
        for name, part in self._parts.items():
            stop = start + int(math.prod(part.shape))
            slices[name] = slice(start, stop)
            start = stop
        return slices

    @cached_property
    def ranges(self) -> ValueRanges:
        columns = []  # The one that describes each value.
        for part in self._parts.values():
            repeats = math.prod(part.shape) // len(part.columns)
            columns += list(part.columns) * repeats
        return ValueRanges(
            low=np.array([column.low for column in columns], np.float32),
            high=np.array([column.high for column in columns], np.float32),
            scale=np.array([column.scale for column in columns], np.float32),
        )

    @cached_property
    def is_plain(self) -> bool:
        # Whether it has its encoding's own parts alone.
        return len(self._parts) == len(self.encoder.parts(self._hand_size))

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
        # How many slots the menu has; 0 if actions are cards.
        return self.encoder.slots(self._hand_size)

    @cached_property
    def actions(self) -> int:
        """How many actions there are, and so the length of a mask."""
        return self.slots or DECK_SIZE

    def part(self, observation: Observations, name: str) -> Observations:
        """One part of an observation, or of a batch of them, in its own shape."""
        shape = (*observation.shape[:-1], *self._part_named(name).shape)
        if observation.shape[-1:] != (self.size,):
            raise ValueError(f"{self} has {self.size} values, not shape {tuple(observation.shape)}")
        return observation[..., self._slices[name]].reshape(shape)

    def columns(self, name: str) -> tuple[str, ...]:
        """The names along the last axis of "menu", "situation" or "features"."""
        return tuple(column.name for column in self._part_named(name).columns if column.name)

    def space(self, rules: Rules | None = None) -> spaces.Box:
        """The Gymnasium space of such observations. Given `rules`, `of_space` can read it back."""
        low, high, scale = self.ranges
        if self.encoder.is_scaled:
            low = low / scale
            high = high / scale
        space = spaces.Box(low.astype(self.dtype), high.astype(self.dtype), dtype=self.dtype.type)
        if rules is not None:  # Plain values, so that a saved model needs nothing of ours to open.
            vars(space)["redpoint"] = {"layout": asdict(self), "rules": asdict(rules)}
        return space

    @staticmethod
    def of_space(space: spaces.Space[Any]) -> "tuple[Layout, Rules] | None":
        """The layout and the rules of the environment that made a space, if one of ours did."""
        settings = getattr(space, "redpoint", None)
        if settings is None:
            return None
        return Layout(**settings["layout"]), Rules(**settings["rules"])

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
        observation = empty(size, dtype)
        mask = empty(actions, _INT8)
        encoder.observe_one.call(deal, seat, observation, mask)
        return observation, mask

    def observe(
        self, deals: np.ndarray, seats: Sequence[int] | np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        # The observations and masks of one seat in each deal; by default, the mover.
        if seats is None:
            seats = deals["player"]
        rows = len(deals)
        observations = empty((rows, self.size), self.dtype)
        masks = empty((rows, self.actions), _INT8)
        legal = empty(rows, np.int64)
        menus = empty((rows, self.slots), _INT8)
        self.write(
            deals, np.array(seats, np.int8), ObservationBuffers(observations, masks, legal, menus)
        )
        return observations, masks

    def write(
        self,
        deals: np.ndarray,
        seats: np.ndarray,
        into: ObservationBuffers,
        summaries: np.ndarray = _NO_SUMMARIES,
    ) -> None:
        # As `observe`, into the caller's arrays. `summaries` holds what each row's features
        # inferred from earlier plays; a caller that keeps them between steps saves that work.
        self.encoder.write(deals, seats, into)
        if self.is_plain:
            return
        if self.encoder.is_scaled:
            self._write_scaled_additions(deals, seats, into)
            return
        observations = into.observations
        if self.history:
            observing.add_history(deals, seats, observations, self._slices["history"].start)
        if self.features:
            start = self._slices["features"].start
            observing.add_features(deals, seats, observations, start, summaries)

    def _write_scaled_additions(
        self, deals: np.ndarray, seats: np.ndarray, into: ObservationBuffers
    ) -> None:
        """Write the parts that are added to a menu.

        They are the end of a "cards" observation, scaled, with the features in the menu's order.
        """
        cards_layout = layout_for(self.players, history=self.history, features=self.features)
        unscaled, _ = cards_layout.observe(deals, seats)
        if self.features:
            # There the rows are in the order of the cards' numbers, so a slot's row is its card's
            # place among the menu's cards. As unsigned, the -1 of an empty slot comes last.
            slots_by_card = into.menus.view(np.uint8).argsort(kind="stable")
            row_of_slot = slots_by_card.argsort()
            features = cards_layout.part(unscaled, "features")
            each_deal = np.arange(len(deals))[:, None]
            features[:] = features[each_deal, row_of_slot]
        start = self._slices["situation"].stop  # The end of the menu's own parts.
        added = self.size - start
        np.divide(unscaled[:, -added:], self.ranges.scale[start:], out=into.observations[:, start:])

    def _part_named(self, name: str) -> Part:
        if name not in self._parts:
            raise unknown_name("part of the observation", name, self._parts)
        return self._parts[name]


class _StateLayout(Layout):
    """The layout of a whole deal, for a critic: the planes, and then the hidden cards."""

    @cached_property
    def _parts(self) -> dict[str, Part]:
        stock = whole_numbers((DECK_SIZE,), high=TURNS)
        return PLANES | {"hands": PLANE_FOR_EACH_SEAT, "stock": stock}


STATE_LAYOUT: Layout = _StateLayout()


@cache
def layout_for(
    players: int,
    *,
    encoding: str = CARDS,
    history: bool = False,
    features: bool = False,
    planes: bool = False,
) -> Layout:
    """A shared `Layout`, whose tables are worked out only once."""
    return Layout(
        players=players, encoding=encoding, history=history, features=features, planes=planes
    )
