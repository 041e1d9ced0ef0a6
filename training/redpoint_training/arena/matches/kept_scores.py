"""The score of every game of a match, for a user who asks to `keep_scores`.

A *place* counts round the table from the scored agent. Each deal is played once for each *seating*,
which is a choice of the seat that place 0 takes.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from redpoint_training.arena.kernels import ADJUSTED, BY_ORDER, LEADER
from redpoint_training.arena.matches.match import Block, Match

_Number = TypeVar("_Number", bound=np.number)


class KeptArrays(NamedTuple):
    """The kept arrays of one place at the table, as an `Evaluation` has them; or all None."""

    scores: NDArray[np.float64] | None = None  # By deal and seating.
    orders: NDArray[np.int8] | None = None  # By deal and seating.
    seats: NDArray[np.int8] | None = None  # By deal and seating.
    adjusted: NDArray[np.float64] | None = None  # By deal: the mean, net of the control variate.


class KeptScores:
    """Collects `KeptArrays` for every scored place, from the blocks of a match in order."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._scores = _GrowingArray(np.float64)
        self._orders = _GrowingArray(np.int8)
        self._seats = _GrowingArray(np.int8)
        self._adjusted = _GrowingArray(np.float64)

    def add(self, block: Block) -> None:
        rules = self._match.rules
        outcomes = block.outcomes
        deals, places, _ = outcomes.shape
        seats_of_place_0 = self._match.deals.seats(rules, block.first, deals)
        # These arrays go by deal, place and seating.
        seats = (seats_of_place_0[:, None, :] + np.arange(places)[:, None]) % rules.players
        leaders = outcomes[..., [LEADER]].astype(int)
        orders = (seats - leaders) % rules.players
        # A place's outcomes have a column for its score in each order of play.
        scores = np.take_along_axis(outcomes, BY_ORDER + orders, axis=-1)
        self._scores.append(scores)
        self._orders.append(orders)
        self._seats.append(seats)
        self._adjusted.append(outcomes[..., ADJUSTED])

    def of_place(self, place: int) -> KeptArrays:
        """One place's arrays. No block may be added after this."""
        return KeptArrays(
            scores=self._scores.as_array()[:, place],
            orders=self._orders.as_array()[:, place],
            seats=self._seats.as_array()[:, place],
            adjusted=self._adjusted.as_array()[:, place],
        )


class _GrowingArray(Generic[_Number]):
    """An array that rows are appended to.

    Joining a list of parts would hold every row twice. A `bytearray` grows in place.
    """

    def __init__(self, dtype: type[_Number]) -> None:
        self._dtype = dtype
        self._bytes = bytearray()
        self._row_shape: tuple[int, ...] = ()

    def append(self, rows: NDArray[np.number]) -> None:
        self._row_shape = rows.shape[1:]
        self._bytes += rows.astype(self._dtype).tobytes()

    def as_array(self) -> NDArray[_Number]:
        """All the rows, without a copy."""
        return np.frombuffer(self._bytes, self._dtype).reshape(-1, *self._row_shape)
