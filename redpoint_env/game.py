"""One deal, played a card at a time."""

import struct
from collections.abc import Iterable
from typing import Any

import numpy as np

from redpoint_env.cards import DECK, Card, CardLike, card_number, cards_in, parse_deck, symbols
from redpoint_env.checks import whole_number
from redpoint_env.core import dealing, single
from redpoint_env.core.cards import MAX_PLAYERS, SCORING_CARDS
from redpoint_env.core.chance import branch
from redpoint_env.core.state import NOBODY, TURNS
from redpoint_env.public import AT, PublicFacts, seat_name
from redpoint_env.rules import Rules, RulesLike, as_rules, blank_deals, blank_record
from redpoint_env.seeding import Seed, stream_key
from redpoint_env.shortcut import Shortcut
from redpoint_env.text import describe_game
from redpoint_env.view import View, view_of

_step, _start = Shortcut(single.step), Shortcut(single.start)
_KEY = struct.Struct("=Q")


class Game(PublicFacts):
    """A whole deal, hidden cards included.

    Give a `seed` (or nothing) to draw for the lead, shuffle and redeal as the rules say. Or give
    a `deck`: 24 cards dealt one at a time from the leader, 4 for the table, then the stock in the
    order it is flipped. `leader` overrides the draw, and is 0 for a deck.

    >>> game = Game(seed=0)
    >>> while not game.is_over:
    ...     game.step(game.legal_actions()[0])
    >>> sum(game.points), sum(game.scores)
    (280, 0.0)
    """

    __slots__ = ("_draw_key",)
    _draw_key: int | None

    def __init__(
        self,
        rules: RulesLike = None,
        seed: Seed = None,
        *,
        deck: Iterable[CardLike] | None = None,
        leader: int | None = None,
    ) -> None:
        if deck is not None and seed is not None:
            raise ValueError("give a Game a seed or a deck, not both")
        self._open(as_rules(rules), first_deal_key(seed) if deck is None else None, deck, leader)

    def _open(
        self,
        rules: Rules,
        key: int | None,
        deck: Iterable[CardLike] | None,
        leader: int | None,
    ) -> None:
        self._hold(rules, blank_record(rules))
        self._draw_key = key if deck is None and leader is None else None
        _KEY.pack_into(self._bytes, AT["rng"], key or 0)
        if leader is not None:
            leader = whole_number("leader", leader, 0, rules.players - 1)
        if deck is None:
            _start.call(self._deal, NOBODY if leader is None else leader)
        elif reason := single.lay_out(self._deal, parse_deck(deck), leader or 0):
            raise ValueError(f"the rules reshuffle this deck: {self._explain_redeal(reason)}")

    def _explain_redeal(self, reason: int) -> str:
        if reason == dealing.WORTHLESS_HAND:
            scoring = set(cards_in(int(SCORING_CARDS[self._rules.players])))
            seat = next(s for s, hand in enumerate(self.hands) if scoring.isdisjoint(hand))
            hand = symbols(self.hands[seat])
            return f"{seat_name(seat)}'s hand has no card worth points ({hand})"
        crowd = "three of a self-matching rank"
        if reason == dealing.FOUR_OF_A_RANK:
            crowd = "all four of a self-matching rank"
        elif self._rules.redeal == "standard":
            crowd += ", two red and one black"
        return f"the table has {crowd} ({symbols(self.table)})"

    def legal_actions(self) -> list[Card]:
        """The cards that the player to move may name, lowest first."""
        return list(cards_in(single.legal(self._deal, self.player)))

    def step(self, card: CardLike) -> None:
        """Play a hand card, or choose the target of the pending card."""
        try:
            number = card_number(card)
        except (ValueError, TypeError):
            raise self._refusal(card) from None
        if not _step.call(self._deal, 0, number):
            raise self._refusal(card)

    def view(self, seat: int | None = None) -> View:
        """What a seat knows; by default, the seat to move."""
        seat = self.player if seat is None else self._checked_seat(seat)
        return view_of(self._rules, self._deal, 0, seat)

    def copy(self) -> "Game":
        return game_of(self._rules, self._deal, self._draw_key)

    @property
    def hands(self) -> tuple[tuple[Card, ...], ...]:
        return tuple(self._cards("hands", seat) for seat in range(self._rules.players))

    @property
    def stock(self) -> tuple[Card, ...]:
        """The cards still to be flipped, the next one first."""
        return self._dealt_stock()[TURNS - self.stock_size :]

    @property
    def deck(self) -> tuple[Card, ...]:
        """A deck that, with `leader`, deals this game again. Hands and table come sorted."""
        start = game_of(self._rules, self._start())
        hands = start.hands[self.leader :] + start.hands[: self.leader]
        dealt = (card for round_ in zip(*hands, strict=True) for card in round_)
        return (*dealt, *start.table, *self._dealt_stock())

    @property
    def lead_draw(self) -> tuple[dict[int, Card], ...]:
        """The card each seat drew in each round of the draw for the lead, if there was one."""
        if self._draw_key is None:
            return ()
        deal, drawn = blank_deals(self._rules), np.empty(MAX_PLAYERS, np.int8)
        deal["rng"] = self._draw_key
        rounds, contenders = [], (1 << self._rules.players) - 1
        while contenders.bit_count() > 1:
            seats = [seat for seat in range(self._rules.players) if contenders >> seat & 1]
            contenders = single.draw_round(deal, contenders, drawn)
            rounds.append({seat: DECK[drawn[seat]] for seat in seats})
        return tuple(rounds)

    def _dealt_stock(self) -> tuple[Card, ...]:
        return tuple(DECK[card] for card in self._bytes[AT["stock"] : AT["stock"] + TURNS])

    def __reduce__(self) -> tuple[Any, ...]:
        return game_of, (self._rules, self._deal.tobytes(), self._draw_key)

    def __str__(self) -> str:
        return describe_game(self)

    def __repr__(self) -> str:
        return f"<Game at turn {self.turn}, {self._rules} rules>"


def first_deal_key(seed: Seed) -> int:
    """The generator of row 0 in a batch with this seed."""
    return int(branch(stream_key(seed, "deals"), 0))


def game_of(rules: Rules, deal: bytes | np.ndarray, draw_key: int | None = None) -> Game:
    """A game that starts as a copy of one record."""
    game = Game.__new__(Game)
    game._hold(rules, deal)
    game._draw_key = draw_key
    return game


def next_game(rules: Rules, previous: Game | None, seed: Seed, options: Any) -> Game:
    """The game for an environment's `reset`. Without a seed, the stream of deals goes on."""
    if options is not None and not hasattr(options, "get"):
        raise TypeError(f"options must be a dict, not {type(options).__name__}")
    options = options or {}
    if seed is not None or previous is None:
        key = first_deal_key(seed)
    else:
        key = _KEY.unpack_from(previous._bytes, AT["rng"])[0]
    game = Game.__new__(Game)
    game._open(rules, key, options.get("deck"), options.get("leader"))
    return game
