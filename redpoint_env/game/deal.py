"""One deal: whole as a `Game`, and as one seat knows it as a `View`.

They share a file because each makes the other: `Game.view` hides cards, and `View.sample` draws
the hidden ones again.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import replaying, single
from redpoint_env.core.rules import dealing
from redpoint_env.core.rules.cards import MAX_PLAYERS, NO_CARD, POINTS, SCORING_CARDS
from redpoint_env.core.rules.state import DEAL, NOBODY, OVER, PLAY, TURNS
from redpoint_env.game.cards import (
    DECK,
    MATCHING,
    Card,
    CardLike,
    card_number,
    cards_in,
    parse_deck,
    symbols,
)
from redpoint_env.game.chance import branch
from redpoint_env.game.descriptions import describe
from redpoint_env.game.encodings import CARDS, menu_of
from redpoint_env.game.facts import OFFSETS, PublicFacts, card_refusal, seat_name
from redpoint_env.game.layout import layout_for
from redpoint_env.game.rules import (
    Rules,
    RulesLike,
    as_rules,
    blank_deals,
    blank_record,
    scoring_aces,
)
from redpoint_env.util.checks import whole_number
from redpoint_env.util.seeding import Chance, Seed, draw_key, stream_key

_step = Shortcut(single.step)
_start = Shortcut(single.start)
_conceal = Shortcut(single.conceal)
_legal = Shortcut(single.legal)

_RNG_KEY = struct.Struct("=Q")  # The record's field `rng`, from which its stream's next deal comes.
_POINTS: list[list[int]] = POINTS.tolist()  # By how many black aces score, and then by card.
_BLANK_RECORD = bytes(DEAL.itemsize)


class Game(PublicFacts):
    """A whole deal, hidden cards included.

    Args:
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        seed: Which deal: it draws for the lead, shuffles and redeals as the rules say.
        deck: The 52 cards, in place of a seed: 24 dealt one at a time from the leader, 4 for the
            table, then the stock in the order it is flipped.
        leader: The seat that plays first, in place of the draw. With a deck it is 0 by default.

    >>> game = Game(seed=0)
    >>> while not game.is_over:
    ...     game.step(game.legal_actions()[0])
    >>> sum(game.points), sum(game.scores)
    (280, 0.0)
    """

    __slots__ = ("_draw_key",)
    # The RNG key that this deal started from, so that `lead_draw` can repeat the draw for the
    # lead. It is None if there was no draw.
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
        rules = as_rules(rules)
        rng_key = _first_deal_key(seed) if deck is None else None
        self._deal(rules, rng_key, deck, leader)

    @classmethod
    def of(cls, rules: Rules, content: bytes | np.ndarray, draw_key: int | None = None) -> Self:
        # A game with a copy of a deal's record.
        game: Self = super().of(rules, content)
        game._draw_key = draw_key
        return game

    @classmethod
    def following(
        cls,
        rules: Rules,
        previous: "Game | None",
        seed: Seed = None,
        deck: Iterable[CardLike] | None = None,
        leader: int | None = None,
    ) -> Self:
        # The first game of a seed's stream of deals; or without a seed, the one after `previous`.
        if seed is None and previous is not None:
            rng_key = int(previous.raw["rng"][0])
        else:
            rng_key = _first_deal_key(seed)
        game: Self = cls.__new__(cls)
        game._deal(rules, rng_key, deck, leader)
        return game

    def _deal(
        self,
        rules: Rules,
        rng_key: int | None,
        deck: Iterable[CardLike] | None,
        leader: int | None,
    ) -> None:
        """Deal the deck, or without one, shuffle by the RNG key."""
        self._set_record(rules, blank_record(rules))
        draws_for_lead = deck is None and leader is None
        self._draw_key = rng_key if draws_for_lead else None
        _RNG_KEY.pack_into(self._bytes, OFFSETS["rng"], rng_key or 0)
        if leader is not None:
            leader = whole_number("leader", leader, 0, rules.players - 1)
        if deck is None:
            _start.call(self.raw, NOBODY if leader is None else leader)
            return
        made_up_turns = 0
        reason = replaying.lay_out(self.raw, parse_deck(deck), leader or 0, made_up_turns)
        if reason:
            raise ValueError(f"the rules reshuffle this deck: {self._explain_redeal(reason)}")

    def deal_again(self) -> None:
        # Become the next deal of this game's stream.
        (self._draw_key,) = _RNG_KEY.unpack_from(self._bytes, OFFSETS["rng"])
        _start.call(self.raw, NOBODY)

    def _explain_redeal(self, reason: int) -> str:
        """In words, the core's reason for dealing these cards again."""
        if reason == dealing.WORTHLESS_HAND:
            scoring = set(cards_in(int(SCORING_CARDS[scoring_aces(self._rules)])))
            seat = next(seat for seat, hand in enumerate(self.hands) if scoring.isdisjoint(hand))
            hand = symbols(self.hands[seat])
            return f"{seat_name(seat)}'s hand has no card worth points ({hand})"
        if reason == dealing.FOUR_OF_A_RANK:
            fault = "all four of a self-matching rank"
        elif self._rules.redeal == "standard":
            fault = "three of a self-matching rank, two red and one black"
        else:
            fault = "three of a self-matching rank"
        return f"the table has {fault} ({symbols(self.table)})"

    def legal_actions(self) -> list[Card]:
        """The cards that the player to move may name, lowest first."""
        return list(cards_in(_legal.call(self.raw, self.player)))

    def step(self, card: CardLike) -> None:
        """Play a hand card, or choose the target of the pending card."""
        try:
            number = card_number(card)
        except (ValueError, TypeError):
            raise card_refusal(self, card) from None
        if not _step.call(self.raw, number):
            raise card_refusal(self, card)

    def view(self, seat: int | None = None) -> "View":
        """What a seat knows; by default, the seat to move."""
        seat = self.player if seat is None else self._checked_seat(seat)
        return view_of(self._rules, self.raw, 0, seat)

    def copy(self) -> "Game":
        """A game that goes on apart from this one."""
        return Game.of(self._rules, self.raw, self._draw_key)

    @property
    def hands(self) -> tuple[tuple[Card, ...], ...]:
        """The cards that each seat holds, lowest first."""
        return tuple(self._cards("hands", seat) for seat in range(self._rules.players))

    @property
    def stock(self) -> tuple[Card, ...]:
        """The cards still to be flipped, the next one first."""
        return self._dealt_stock()[TURNS - self.stock_size :]

    @property
    def deck(self) -> tuple[Card, ...]:
        """A deck that, with `leader`, deals this game again. Hands and table come sorted."""
        start = self.opening()
        hands_from_leader = start.hands[self.leader :] + start.hands[: self.leader]
        dealt: list[Card] = []
        for one_card_each in zip(*hands_from_leader, strict=True):
            dealt += one_card_each
        return (*dealt, *start.table, *self._dealt_stock())

    @property
    def lead_draw(self) -> tuple[dict[int, Card], ...]:
        """The card that each seat drew for the lead, and again after each tie; empty if no draw."""
        if self._draw_key is None:
            return ()
        deal = blank_deals(self._rules)
        deal["rng"] = self._draw_key
        drawn = np.empty(MAX_PLAYERS, np.int8)
        contenders = (1 << self._rules.players) - 1  # A bit for each seat that still draws.
        draws = []
        while contenders.bit_count() > 1:
            seats = [seat for seat in range(self._rules.players) if contenders >> seat & 1]
            contenders = single.draw_once(deal, contenders, drawn)
            draws.append({seat: DECK[drawn[seat]] for seat in seats})
        return tuple(draws)

    @property
    def given(self) -> int:
        """How many of the first `actions` came with a start, and were not its players' choices."""
        first_own_moment = self._bytes[OFFSETS["taken_up"]] or moment_of(self.known_from)
        if not first_own_moment:
            return 0
        moments = [moment_of(game.turn, game.raw["phase"][0]) for game, _ in self.positions()]
        return len([moment for moment in moments if moment < first_own_moment])

    def positions(self) -> Iterator[tuple["Game", Card]]:
        """The game before each action so far, as a copy of its own, and the action."""
        game = self.opening()
        for action in self.actions:
            yield game.copy(), action
            game.step(action)

    def _dealt_stock(self) -> tuple[Card, ...]:
        """The whole stock, with the cards that have been flipped since."""
        start = OFFSETS["stock"]
        return tuple(DECK[card] for card in self._bytes[start : start + TURNS])

    def __reduce__(self) -> tuple[object, ...]:
        return Game.of, (self._rules, self.raw.tobytes(), self._draw_key)

    def __str__(self) -> str:
        return describe(self, [symbols(hand) for hand in self.hands])

    def __repr__(self) -> str:
        return f"<Game at turn {self.turn}, {self._rules} rules>"


class View(PublicFacts):
    """A position as one seat knows it, from `Game.view`. Equal views hold equal knowledge.

    >>> view = Game(seed=0).view()
    >>> len(view.hand), len(view.table), len(view.unseen)
    (6, 4, 42)
    """

    __slots__ = ()

    def __init__(self) -> None:
        raise TypeError("a View comes from Game.view(seat)")

    @property
    def seat(self) -> int:
        """Whose view this is."""
        return self._bytes[OFFSETS["viewer"]]

    @property
    def order(self) -> int:
        """How many seats play before this one."""
        return self.order_of(self.seat)

    @property
    def hand(self) -> tuple[Card, ...]:
        """This seat's cards, lowest first."""
        return self._cards("hands", self.seat)

    @property
    def legal_actions(self) -> tuple[Card, ...]:
        """The cards that this seat may name now, lowest first; none off turn."""
        return cards_in(_legal.call(self.raw, self.seat))

    @property
    def peek(self) -> Card | None:
        """The bottom card of the stock, for the last player, until it is flipped."""
        card = single.peek(self.raw, self.seat)
        return None if card == NO_CARD else DECK[card]

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards in the other hands and the stock, less the peek."""
        return cards_in(single.unseen(self.raw, self.seat))

    @property
    def action_mask(self) -> np.ndarray:
        """52 flags, 1 for each legal card."""
        _, mask = layout_for(self._rules.players).observe_one(self.raw, self.seat)
        return mask

    @property
    def menu(self) -> tuple[Card, ...]:
        """The legal cards in the order that `greedy` prefers them: the slots of "menu"."""
        return tuple(DECK[card] for card in menu_of(self, self.seat).tolist() if card != NO_CARD)

    def observation(
        self,
        *,
        encoding: str = CARDS,
        history: bool = False,
        features: bool = False,
        planes: bool = False,
    ) -> np.ndarray:
        """What the environments show this seat. The arguments are those of `Layout`."""
        layout = layout_for(
            self._rules.players,
            encoding=encoding,
            history=history,
            features=features,
            planes=planes,
        )
        observation, _ = layout.observe_one(self.raw, self.seat)
        return observation

    def worth(self, card: CardLike) -> int:
        """A card's points under these rules."""
        return _POINTS[self._bytes[OFFSETS["black_aces"]]][card_number(card)]

    def matches(self, card: CardLike) -> tuple[Card, ...]:
        """The table cards that a card could take."""
        card = card_number(card)
        matching = MATCHING[card] & ~(1 << card)  # A card cannot take itself.
        return tuple(other for other in self.table if matching >> other & 1)

    def gain(self, card: CardLike) -> int:
        """The points that naming a card takes at once, with the double red five if it earns it.

        A card to play is counted with its best target.
        """
        return single.gain(self.raw, self.seat, card_number(card))

    def sample(self, rng: Chance = None) -> Game:
        """A whole game, drawn evenly from all that would look like this to this seat."""
        world = np.empty(1, DEAL)
        if not single.sample(self.raw, draw_key(rng, "worlds"), world):
            raise ValueError("no deal under these rules could have led to this position")
        return Game.of(self._rules, world)

    def __eq__(self, other: object) -> bool:
        return self._bytes == other._bytes if isinstance(other, View) else NotImplemented

    def __hash__(self) -> int:
        """A hash of what the seat knows. Unlike that of bytes, it is the same in any process."""
        return hash(int.from_bytes(self._bytes))

    def __reduce__(self) -> tuple[object, ...]:
        return View.of, (self._rules, self.raw.tobytes())

    def __str__(self) -> str:
        hands = [" ".join(["??"] * size) for size in self.hand_sizes]
        hands[self.seat] = symbols(self.hand)
        peek = "" if self.peek is None else f", {self.peek.symbol} at the bottom"
        return describe(self, hands) + peek

    def __repr__(self) -> str:
        return (
            f"<View of seat {self.seat} at turn {self.turn}: hand {self.hand}, table {self.table}>"
        )


def view_of(rules: Rules, deals: np.ndarray, row: int, seat: int = NOBODY) -> View:
    """One seat's view of one row of some deals; by default, the mover's."""
    view = View.of(rules, _BLANK_RECORD)
    _conceal.call(deals, row, seat, view.raw)
    return view


def moment_of(turn: int, phase: int = PLAY) -> int:
    """A number for a decision that grows as a deal goes on, as the core's `moment` gives it."""
    return turn * OVER + phase


def _first_deal_key(seed: Seed) -> int:
    """The RNG key of a seed's first deal, which is that of row 0 in a batch with this seed."""
    return int(branch(stream_key(seed, "deals"), 0))
