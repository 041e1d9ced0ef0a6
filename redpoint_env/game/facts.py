"""What everyone at the table can see: the part that `Game` and `View` share.

Each of those wraps one record of the core's type `DEAL`, and reads its facts from there.
"""

import struct
from typing import NamedTuple, Self

import numpy as np

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import single
from redpoint_env.core.rules.cards import NO_CARD
from redpoint_env.core.rules.state import DEAL, FLIP_TARGET, MOVES, NOBODY, OVER, TURNS
from redpoint_env.game.cards import DECK, Card, card_number, cards_in, symbols
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import int_if_whole, whole_number

# Where each field starts in the record's bytes. Reading those directly is several times quicker
# than asking NumPy for a field.
OFFSETS = {name: field[1] for name, field in (DEAL.fields or {}).items()}
_PLAYER_OFFSET = OFFSETS["player"]  # These two are read at every step.
_PHASE_OFFSET = OFFSETS["phase"]
_BIT_SET = struct.Struct("=q")

_points = Shortcut(single.points)
_settle = Shortcut(single.settle)


class IllegalActionError(ValueError):
    """A card that the rules do not allow now. The message lists the legal ones.

    >>> from redpoint_env import Game
    >>> game = Game(seed=0)
    >>> try:
    ...     game.step(game.table[0])
    ... except IllegalActionError:
    ...     print("refused")
    refused
    """


class Move(NamedTuple):
    """A card played or flipped, from `history`.

    Attributes:
        seat: Whose turn it was.
        card: The card.
        flipped: Whether it came from the stock.
        captured: The table cards that it took. A pending card has taken none yet.

    >>> from redpoint_env import Game
    >>> game = Game(seed=0)
    >>> game.step(game.legal_actions()[0])
    >>> game.history[0].flipped
    False
    """

    seat: int
    card: Card
    flipped: bool
    captured: tuple[Card, ...]


class Settlement(NamedTuple):
    """One seat's score, itemised, from `settlement`.

    Attributes:
        points: The worth of its pile.
        over_base: Those points, less an even share.
        double_red_five: What it is paid, or pays, for that bonus.
        no_points: What it is paid, or pays, for a pile without points.
        score: The sum of the last three.

    >>> from redpoint_env import Game
    >>> game = Game(seed=0)
    >>> while not game.is_over:
    ...     game.step(game.legal_actions()[0])
    >>> game.settlement[0].score == game.scores[0]
    True
    """

    points: int
    over_base: float
    double_red_five: int
    no_points: float
    score: float


class Stage(NamedTuple):
    """How the cards lie after a move, from `stages`. A replay shows these one after another."""

    table: tuple[Card, ...]
    piles: tuple[tuple[Card, ...], ...]
    points: list[int]
    double_red_five: int | None


def seat_name(seat: int) -> str:
    """What messages and PettingZoo call a seat."""
    return f"player_{seat}"


class PublicFacts:
    """Read-only facts of a position. Whatever has an entry for each player is indexed by seat."""

    __slots__ = ("_bytes", "_rules", "raw")
    _bytes: memoryview  # The same storage as `raw`, as signed bytes.
    _rules: Rules
    raw: np.ndarray  # The core's record, as an array of one, for compiled code.

    @classmethod
    def of(cls, rules: Rules, content: bytes | np.ndarray) -> Self:
        # An instance with a copy of a record, which is not checked.
        facts: Self = cls.__new__(cls)
        facts._set_record(rules, content)
        return facts

    def _set_record(self, rules: Rules, content: bytes | np.ndarray) -> None:
        """Take a private copy of a record, given as bytes or as an array of one."""
        buffer = bytearray(content if isinstance(content, bytes) else content.tobytes())
        self._rules = rules
        self.raw = np.frombuffer(buffer, DEAL)
        self._bytes = memoryview(buffer).cast("b")

    def _cards(self, field: str, seat: int = 0) -> tuple[Card, ...]:
        """The cards in a field that holds a bit set, or a bit set for each seat."""
        (bits,) = _BIT_SET.unpack_from(self._bytes, OFFSETS[field] + _BIT_SET.size * seat)
        return cards_in(bits)

    def _checked_seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self._rules.players - 1)

    @property
    def rules(self) -> Rules:
        """The house rules in play."""
        return self._rules

    @property
    def player(self) -> int:
        """The seat to move; after the last turn, the leader."""
        return self._bytes[_PLAYER_OFFSET]

    @property
    def leader(self) -> int:
        """The seat that played first."""
        return self._bytes[OFFSETS["leader"]]

    @property
    def turn(self) -> int:
        """How many of the 24 turns are complete."""
        return self._bytes[OFFSETS["turn"]]

    @property
    def is_over(self) -> bool:
        """Whether the last turn is complete."""
        return self._bytes[_PHASE_OFFSET] == OVER

    @property
    def table(self) -> tuple[Card, ...]:
        """The cards that lie face up, lowest first."""
        return self._cards("table")

    @property
    def pending(self) -> Card | None:
        """The played or flipped card that awaits its target."""
        card = self._bytes[OFFSETS["pending"]]
        return None if card == NO_CARD else DECK[card]

    @property
    def piles(self) -> tuple[tuple[Card, ...], ...]:
        """The cards that each seat has captured."""
        return tuple(self._cards("piles", seat) for seat in range(self._rules.players))

    @property
    def points(self) -> list[int]:
        """The worth of each pile."""
        return [_points.call(self.raw, seat) for seat in range(self._rules.players)]

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many cards each seat holds."""
        return tuple(single.cards_held(self.raw, seat) for seat in range(self._rules.players))

    @property
    def stock_size(self) -> int:
        """How many cards are left to flip."""
        if self._bytes[_PHASE_OFFSET] == FLIP_TARGET:  # This turn's card has left the stock.
            return TURNS - self.turn - 1
        return TURNS - self.turn

    @property
    def double_red_five(self) -> int | None:
        """The seat that has earned the double red five."""
        seat = self._bytes[OFFSETS["five_owner"]]
        return None if seat == NOBODY else seat

    @property
    def opening_table(self) -> tuple[Card, ...]:
        """The four cards that were dealt to the table."""
        return self.opening().table

    @property
    def known_from(self) -> int:
        """How many turns of `history` were made up to lead to a snapshot; otherwise 0."""
        return self._bytes[OFFSETS["known_from"]]

    @property
    def history(self) -> tuple[Move, ...]:
        """Every play and flip so far, in order."""
        count = self._moves_complete()
        if self.pending is not None:
            count += 1
        leader = self.leader
        moves = []
        for index in range(count):
            turn = index // 2
            is_flip = index % 2 == 1
            card = self._bytes[OFFSETS["stock" if is_flip else "plays"] + turn]
            target = self._bytes[OFFSETS["targets"] + index]
            captured: tuple[Card, ...] = ()
            if target != NO_CARD:
                to_pile = single.haul(self.raw, card, target)  # It includes the card itself.
                captured = cards_in(to_pile & ~(1 << card))
            seat = (leader + turn) % self._rules.players
            moves.append(Move(seat, DECK[card], is_flip, captured))
        return tuple(moves)

    def _moves_complete(self) -> int:
        """How many plays and flips have been made, less any that awaits its target."""
        if self._bytes[_PHASE_OFFSET] == FLIP_TARGET:
            return 2 * self.turn + 1
        return 2 * self.turn

    @property
    def actions(self) -> tuple[Card, ...]:
        """What `step` was given so far. Where any card of a sweep would do, the lowest."""
        cards = np.empty(TURNS + MOVES, np.int8)  # Each turn's play, and each move's target.
        count = single.list_actions(self.raw, cards)
        return tuple(DECK[card] for card in cards[:count])

    @property
    def settlement(self) -> tuple[Settlement, ...]:
        """Each seat's score, itemised; an error before the end."""
        self._require_end()
        settlements = []
        for seat, points in enumerate(self.points):
            over_base, double_red_five, no_points, score = _settle.call(self.raw, seat)
            no_points = int_if_whole(no_points)
            settlements.append(Settlement(points, over_base, double_red_five, no_points, score))
        return tuple(settlements)

    @property
    def scores(self) -> list[float]:
        """Each seat's settlement; an error before the end."""
        self._require_end()
        # The score is the last of a settlement's terms.
        return [_settle.call(self.raw, seat)[-1] for seat in range(self._rules.players)]

    def order_of(self, seat: int) -> int:
        """How many seats play before this one."""
        return (self._checked_seat(seat) - self.leader) % self._rules.players

    def _require_end(self) -> None:
        if not self.is_over:
            raise ValueError(f"there are no scores before the deal ends; it is at turn {self.turn}")

    def opening(self) -> Self:
        # The position before the first play. Of a view, what is known of it.
        start = np.empty(1, DEAL)
        single.rewind(self.raw, start)
        return self.of(self._rules, start)

    def stages(self) -> list[Stage]:
        # How the cards lay after each move of `history` that is not waiting for its target.
        records = np.empty(self._moves_complete(), DEAL)
        single.list_stages(self.raw, records)
        stages = []
        for record in records:
            after = PublicFacts.of(self._rules, record.tobytes())
            stages.append(Stage(after.table, after.piles, after.points, after.double_red_five))
        return stages

    def _repr_svg_(self) -> str:
        """The picture that a notebook shows."""
        from redpoint_env.pictures import to_svg  # Not at the top, since it imports this module.

        return to_svg(self)

    def _repr_png_(self) -> bytes:
        """The picture for a notebook that is not trusted, and so shows no SVG."""
        from redpoint_env.pictures import to_png

        return to_png(self)


def card_refusal(position: PublicFacts, action: object, where: str = "") -> ValueError | TypeError:
    """The error for an action that is no legal card of the mover's. `where` starts its message."""
    legal = cards_in(single.legal(position.raw, position.player))
    choices = f"legal cards: {symbols(legal) or 'none'}"
    try:
        card = DECK[card_number(action)]
    except (ValueError, TypeError) as error:
        kind = TypeError if isinstance(error, TypeError) else IllegalActionError
        return kind(f"{where}{error}; {choices}")
    if position.is_over:
        fault = "cannot be played: the deal is over"
    elif position.pending is not None:
        fault = f"is not a target for {position.pending.symbol}"
    elif card in cards_in(int(position.raw["hands"][0, position.player])):
        fault = "matches nothing, and capture is compulsory"
    else:
        fault = f"is not in {seat_name(position.player)}'s hand"
    return IllegalActionError(f"{where}{card.symbol} {fault}; {choices}")
