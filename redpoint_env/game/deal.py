"""One deal: whole as a `Game`, and as one seat knows it as a `View`. Each can make the other."""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import single
from redpoint_env.core.rules import dealing
from redpoint_env.core.rules.cards import MAX_PLAYERS, NO_CARD, POINTS, SCORING_CARDS
from redpoint_env.core.rules.generator import branch
from redpoint_env.core.rules.state import DEAL, MAX_LEGAL, NOBODY, TURNS
from redpoint_env.game.cards import (
    DECK,
    MATCHING,
    USUAL_TYPES,
    Card,
    CardLike,
    card_number,
    cards_in,
    parse_deck,
    symbols,
)
from redpoint_env.game.descriptions import describe
from redpoint_env.game.facts import AT, PublicFacts, seat_name
from redpoint_env.game.observation import CARDS, layout_for
from redpoint_env.game.rules import (
    Rules,
    RulesLike,
    as_rules,
    blank_deals,
    blank_record,
    scoring_aces,
)
from redpoint_env.util.checks import is_whole, unboxed, whole_number
from redpoint_env.util.seeding import Seed, draw_key, stream_key

_step, _step_slot = Shortcut(single.step), Shortcut(single.step_slot)
_start, _conceal = Shortcut(single.start), Shortcut(single.conceal)
_KEY = struct.Struct("=Q")
_WORTH: list[list[int]] = POINTS.tolist()
_BLANK = bytes(DEAL.itemsize)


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

    def _deal_again(self) -> None:
        """Become the next deal of this game's stream."""
        self._draw_key = _KEY.unpack_from(self._bytes, AT["rng"])[0]
        _start.call(self._deal, NOBODY)

    def _explain_redeal(self, reason: int) -> str:
        if reason == dealing.WORTHLESS_HAND:
            scoring = set(cards_in(int(SCORING_CARDS[scoring_aces(self._rules)])))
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

    def _step_slot(self, action: Any) -> None:
        """Take a slot of the menu. A `Card` or a name, as a bot returns, still means that card."""
        if isinstance(action, Card | str):
            return self.step(action)
        slot = action if type(action) in USUAL_TYPES else unboxed(action)
        is_slot = (type(slot) in USUAL_TYPES or is_whole(slot)) and 0 <= slot < MAX_LEGAL
        if not is_slot or not _step_slot.call(self._deal, 0, int(slot)):
            raise self._slot_refusal(action)

    def view(self, seat: int | None = None) -> "View":
        """What a seat knows; by default, the seat to move."""
        seat = self.player if seat is None else self._checked_seat(seat)
        return view_of(self._rules, self._deal, 0, seat)

    def copy(self) -> "Game":
        """A game that goes on apart from this one."""
        return game_of(self._rules, self._deal, self._draw_key)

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

    def _positions(self) -> Iterator[tuple["Game", Card]]:
        """The game before each action so far, as a copy of its own, and the action."""
        game = game_of(self._rules, self._start())
        for action in self.actions:
            yield game.copy(), action
            game.step(action)

    def _dealt_stock(self) -> tuple[Card, ...]:
        return tuple(DECK[card] for card in self._bytes[AT["stock"] : AT["stock"] + TURNS])

    def __reduce__(self) -> tuple[Any, ...]:
        return game_of, (self._rules, self._deal.tobytes(), self._draw_key)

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
        return self._bytes[AT["viewer"]]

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
        return cards_in(single.legal(self._deal, self.seat))

    @property
    def peek(self) -> Card | None:
        """The bottom card of the stock, for the last player, until it is flipped."""
        card = single.peek(self._deal, self.seat)
        return None if card == NO_CARD else DECK[card]

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards in the other hands and the stock, less the peek."""
        return cards_in(single.unseen(self._deal, self.seat))

    @property
    def action_mask(self) -> np.ndarray:
        """52 flags, 1 for each legal card."""
        return layout_for(self._rules.players)._observe(self._deal, self.seat)[1]

    @property
    def menu(self) -> tuple[Card, ...]:
        """The legal cards in the order that `greedy` prefers them: the slots of "menu"."""
        return tuple(DECK[card] for card in self._menu(self.seat).tolist() if card != NO_CARD)

    def observation(
        self,
        *,
        encoding: str = CARDS,
        history: bool = False,
        features: bool = False,
        planes: bool = False,
    ) -> np.ndarray:
        """What the environments show this seat. The arguments are those of `Layout`."""
        options = {"encoding": encoding, "history": history, "features": features, "planes": planes}
        return layout_for(self._rules.players, **options)._observe(self._deal, self.seat)[0]

    def worth(self, card: CardLike) -> int:
        """A card's points under these rules."""
        return _WORTH[self._bytes[AT["black_aces"]]][card_number(card)]

    def matches(self, card: CardLike) -> tuple[Card, ...]:
        """The table cards that a card could take."""
        card = card_number(card)
        return tuple(other for other in self.table if MATCHING[card] >> other & 1 and other != card)

    def gain(self, card: CardLike) -> int:
        """The points that naming a card takes at once, with the double red five if it earns it.

        A card to play is counted with its best target.
        """
        return single.gain(self._deal, self.seat, card_number(card))

    def sample(self, rng: np.random.Generator | Seed = None) -> Game:
        """A whole game, drawn evenly from all that would look like this to this seat."""
        world = np.empty(1, DEAL)
        if not single.sample(self._deal, draw_key(rng, "worlds"), world):
            raise ValueError("no deal under these rules could have led to this position")
        return game_of(self._rules, world)

    def __eq__(self, other: object) -> bool:
        return self._bytes == other._bytes if isinstance(other, View) else NotImplemented

    def __hash__(self) -> int:
        """Unlike that of bytes, it is the same in any process."""
        return hash(int.from_bytes(self._bytes))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._rules, self._deal.tobytes())

    def __str__(self) -> str:
        hands = [" ".join(["??"] * size) for size in self.hand_sizes]
        hands[self.seat] = symbols(self.hand)
        peek = "" if self.peek is None else f", {self.peek.symbol} at the bottom"
        return describe(self, hands) + peek

    def __repr__(self) -> str:
        return (
            f"<View of seat {self.seat} at turn {self.turn}: hand {self.hand}, table {self.table}>"
        )


def _restore(rules: Rules, content: bytes) -> View:
    view = View.__new__(View)
    view._hold(rules, content)
    return view


def view_of(rules: Rules, deals: np.ndarray, row: int, seat: int) -> View:
    """One seat's view of one row of some deals."""
    view = _restore(rules, _BLANK)
    _conceal.call(deals, row, seat, view._deal)
    return view


def first_deal_key(seed: Seed) -> int:
    """The generator of row 0 in a batch with this seed."""
    return int(branch(stream_key(seed, "deals"), 0))


def game_of(rules: Rules, deal: bytes | np.ndarray, draw_key: int | None = None) -> Game:
    """A game that starts as a copy of one record."""
    game = Game.__new__(Game)
    game._hold(rules, deal)
    game._draw_key = draw_key
    return game


def next_game(
    rules: Rules,
    previous: Game | None,
    seed: Seed,
    deck: Iterable[CardLike] | None = None,
    leader: int | None = None,
) -> Game:
    """The first game of a seed's stream; or without a seed, the one after `previous`."""
    if seed is not None or previous is None:
        key = first_deal_key(seed)
    else:
        key = _KEY.unpack_from(previous._bytes, AT["rng"])[0]
    game = Game.__new__(Game)
    game._open(rules, key, deck, leader)
    return game
