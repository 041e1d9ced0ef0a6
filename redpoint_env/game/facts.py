"""What everyone at the table can see: the part that `Game` and `View` share."""

import struct
from typing import Any, NamedTuple, Self

import numpy as np

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import single
from redpoint_env.core.rules.cards import NO_CARD
from redpoint_env.core.rules.state import DEAL, FLIP_TARGET, MOVES, NOBODY, OVER, PLAY, TURNS
from redpoint_env.game.cards import DECK, Card, card_number, cards_in, symbols
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import int_if_whole, whole_number

# Reading the record's bytes directly is several times quicker than asking NumPy for a field.
AT = {name: field[1] for name, field in (DEAL.fields or {}).items()}
_read_word = struct.Struct("=q").unpack_from
_WORD_SIZE = 8
_PLAYER, _PHASE = AT["player"], AT["phase"]
_points, _settle = Shortcut(single.points), Shortcut(single.settle)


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
    """How the cards lie after a move."""

    table: tuple[Card, ...]
    piles: tuple[tuple[Card, ...], ...]
    points: list[int]
    double_red_five: int | None


def seat_name(seat: int) -> str:
    return f"player_{seat}"


class PublicFacts:
    """Read-only facts of a position. Whatever has an entry for each player is indexed by seat."""

    __slots__ = ("_bytes", "_rules", "raw")
    _bytes: memoryview
    _rules: Rules
    raw: np.ndarray  # The core's record, as an array of one, for compiled code.

    @classmethod
    def of(cls, rules: Rules, content: bytes | np.ndarray) -> Self:
        # A copy of a record, which is not checked.
        facts: Self = cls.__new__(cls)
        facts._hold(rules, content)
        return facts

    def _hold(self, rules: Rules, content: bytes | np.ndarray) -> None:
        """Take a private copy of a record, given as bytes or as an array of one."""
        buffer = bytearray(content if isinstance(content, bytes) else content.tobytes())
        self._rules = rules
        self.raw = np.frombuffer(buffer, DEAL)
        self._bytes = memoryview(buffer).cast("b")

    def _cards(self, field: str, seat: int = 0) -> tuple[Card, ...]:
        return cards_in(_read_word(self._bytes, AT[field] + _WORD_SIZE * seat)[0])

    def _checked_seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self._rules.players - 1)

    @property
    def rules(self) -> Rules:
        """The house rules in play."""
        return self._rules

    @property
    def player(self) -> int:
        """The seat to move; after the last turn, the leader."""
        return self._bytes[_PLAYER]

    @property
    def leader(self) -> int:
        """The seat that played first."""
        return self._bytes[AT["leader"]]

    @property
    def turn(self) -> int:
        """How many of the 24 turns are complete."""
        return self._bytes[AT["turn"]]

    @property
    def is_over(self) -> bool:
        """Whether the last turn is complete."""
        return self._bytes[_PHASE] == OVER

    @property
    def table(self) -> tuple[Card, ...]:
        """The cards that lie face up, lowest first."""
        return self._cards("table")

    @property
    def pending(self) -> Card | None:
        """The played or flipped card that awaits its target."""
        card = self._bytes[AT["pending"]]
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
        return TURNS - self.turn - (self._bytes[_PHASE] == FLIP_TARGET)

    @property
    def double_red_five(self) -> int | None:
        """The seat that has earned the double red five."""
        seat = self._bytes[AT["five_owner"]]
        return None if seat == NOBODY else seat

    @property
    def opening_table(self) -> tuple[Card, ...]:
        """The four cards that were dealt to the table."""
        return self.opening().table

    @property
    def known_from(self) -> int:
        """How many turns of `history` were made up to lead to a snapshot; otherwise 0."""
        return self._bytes[AT["known_from"]]

    @property
    def history(self) -> tuple[Move, ...]:
        """Every play and flip so far, in order."""
        phase, leader, moves = self._bytes[_PHASE], self.leader, []
        for move in range(2 * self.turn + (0 if phase in (PLAY, OVER) else phase)):
            turn, flipped = divmod(move, 2)
            card = self._bytes[AT["stock" if flipped else "plays"] + turn]
            target = self._bytes[AT["targets"] + move]
            taken = 0 if target == NO_CARD else single.haul(self.raw, card, target) ^ 1 << card
            seat = (leader + turn) % self._rules.players
            moves.append(Move(seat, DECK[card], bool(flipped), cards_in(taken)))
        return tuple(moves)

    @property
    def actions(self) -> tuple[Card, ...]:
        """What `step` was given so far. Where any card of a sweep would do, the lowest."""
        cards = np.empty(TURNS + MOVES, np.int8)
        return tuple(DECK[card] for card in cards[: single.list_actions(self.raw, cards)])

    @property
    def settlement(self) -> tuple[Settlement, ...]:
        """Each seat's score, itemised; an error before the end."""
        self._require_end()
        terms = (_settle.call(self.raw, seat) for seat in range(self._rules.players))
        return tuple(
            Settlement(points, over_base, five, int_if_whole(no_points), score)
            for points, (over_base, five, no_points, score) in zip(self.points, terms, strict=True)
        )

    @property
    def scores(self) -> list[float]:
        """Each seat's settlement; an error before the end."""
        self._require_end()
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
        # One for each move of `history` that is not waiting for its target.
        records = np.empty(2 * self.turn + (self._bytes[_PHASE] == FLIP_TARGET), DEAL)
        single.list_stages(self.raw, records)
        after = (PublicFacts.of(self._rules, record.tobytes()) for record in records)
        return [Stage(each.table, each.piles, each.points, each.double_red_five) for each in after]

    def _repr_svg_(self) -> str:
        from redpoint_env.pictures import to_svg  # They lie above the game.

        return to_svg(self)

    def _repr_png_(self) -> bytes:
        """A notebook that is not trusted shows no SVG."""
        from redpoint_env.pictures import to_png

        return to_png(self)


def card_refusal(position: PublicFacts, action: Any, where: str = "") -> ValueError | TypeError:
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
