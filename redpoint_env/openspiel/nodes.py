"""A deal as a tree in which every card is a chance event. The core is asked about every rule.

Chance picks the leader, the table, the hands a card at a time, the peek, and then each flip. The
core makes a play and its flip in one call, so a play waits, as `chosen`, until chance has picked
the card to flip.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from redpoint_env.core.hidden.odds import next_card_weights
from redpoint_env.core.rules.state import OPENING_TABLE, TURNS
from redpoint_env.game.cards import DECK, DECK_SIZE, bits_of
from redpoint_env.game.deal import Game
from redpoint_env.game.decks import laid_out
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.rules import Rules, blank_deals

Outcomes = list[tuple[int, float]]  # Each outcome of a chance node, with its probability.
_TABLE_AND_HANDS = OPENING_TABLE + TURNS  # The hands hold a card for each turn.


class Node(NamedTuple):
    """A node of the tree, which never changes.

    Attributes:
        rules: The house rules.
        leader: While the cards are being dealt, the seat that will play first, once it is picked.
        dealt: While the cards are being dealt, those so far: the table, the hands, the peek.
        game: The deal, once its cards are dealt. Its stock holds the cards that are left, in an
            order that means nothing, except that the peek is last.
        chosen: An action that `game` has yet to take, because a flip follows it.
        known_from: While the cards are being dealt, the `known_from` that `game` will have.
    """

    rules: Rules
    leader: int | None = None
    dealt: tuple[int, ...] = ()
    game: Game | None = None
    chosen: int | None = None
    known_from: int = 0

    @property
    def is_chance(self) -> bool:
        return self.game is None or self.chosen is not None

    @property
    def table_so_far(self) -> tuple[int, ...]:
        """The table, while the cards are being dealt."""
        return self.dealt[:OPENING_TABLE]

    def hand_so_far(self, seat: int) -> tuple[int, ...]:
        """A seat's hand, while the cards are being dealt."""
        if self.leader is None:
            return ()
        players = self.rules.players
        order = (seat - self.leader) % players
        to_hands = self.dealt[OPENING_TABLE:_TABLE_AND_HANDS]
        return to_hands[order::players]

    def outcomes(self) -> Outcomes:
        """What chance may pick at this chance node."""
        if self.game is not None:
            cards = _flippable(self.game)
            return [(int(card), 1 / len(cards)) for card in sorted(cards)]
        if self.leader is None:
            return [(seat, 1 / self.rules.players) for seat in range(self.rules.players)]
        return list(_next_card_outcomes(self.rules, self.leader, self.dealt))

    def child(self, action: int) -> "Node":
        """The node after a player's action, or after an outcome of chance."""
        if self.game is None:
            return self._after_dealing(action)
        if self.chosen is not None:
            return Node(self.rules, game=_after_flip(self.game, self.chosen, action))
        after = self.game.copy()
        after.step(action)
        has_flipped = after.stock_size < self.game.stock_size
        if has_flipped:  # That card is for chance to pick, so the action must wait.
            return Node(self.rules, game=self.game, chosen=action)
        return Node(self.rules, game=after)

    def _after_dealing(self, outcome: int) -> "Node":
        choices = self.rules.players if self.leader is None else DECK_SIZE
        if not 0 <= outcome < choices:
            raise IllegalActionError(f"{outcome} is no outcome of this chance node")
        if self.leader is None:
            return self._replace(leader=outcome)
        if outcome in self.dealt:
            raise IllegalActionError(f"{DECK[outcome].symbol} has been dealt already")
        dealt = (*self.dealt, outcome)
        to_deal = _TABLE_AND_HANDS + 1 if self.rules.peek else _TABLE_AND_HANDS
        if len(dealt) < to_deal:
            return self._replace(dealt=dealt)
        table = dealt[:OPENING_TABLE]
        hands = dealt[OPENING_TABLE:_TABLE_AND_HANDS]
        peek = dealt[_TABLE_AND_HANDS:]
        deck = [*hands, *table, *_cards_left(dealt), *peek]
        return Node(self.rules, game=laid_out(self.rules, deck, self.leader, self.known_from))

    def __deepcopy__(self, memo: dict[int, object]) -> "Node":
        return self  # OpenSpiel clones a state by a deep copy, and clones may share a node.


def _cards_left(dealt: tuple[int, ...]) -> list[int]:
    return sorted(set(range(DECK_SIZE)) - set(dealt))


def _flippable(game: Game) -> tuple[int, ...]:
    """The cards that the next flip may show. The peek stays at the bottom until the last."""
    if game.rules.peek and game.stock_size > 1:
        return game.stock[:-1]
    return game.stock


def _after_flip(game: Game, action: int, flip: int) -> Game:
    """A copy of a game after an action, with its stock arranged so that this card is flipped."""
    flippable = _flippable(game)
    if flip not in flippable:
        raise IllegalActionError(f"{flip} is no card that can be flipped now")
    game = game.copy()
    stock = game.raw["stock"][0, game.turn :]
    place = flippable.index(flip)
    stock[0], stock[place] = stock[place], stock[0]
    game.step(action)
    return game


@lru_cache(maxsize=1024)  # The first cards take longest, and come again and again.
def _next_card_outcomes(rules: Rules, leader: int, dealt: tuple[int, ...]) -> Outcomes:
    """The chance of each card to be dealt next, given that the deal will need no redeal."""
    weights = np.zeros(DECK_SIZE)
    if len(dealt) < _TABLE_AND_HANDS:
        node = Node(rules, leader, dealt)
        deal = blank_deals(rules)
        deal["table"] = bits_of(node.table_so_far)
        for seat in range(rules.players):
            deal["hands"][0, seat] = bits_of(node.hand_so_far(seat))
        next_seat = (leader + len(dealt) - OPENING_TABLE) % rules.players
        next_card_weights(deal, next_seat, weights)
    else:  # The peek, which no redeal depends on.
        weights[_cards_left(dealt)] = 1
    chances = (weights / weights.sum()).tolist()
    return [(card, chance) for card, chance in enumerate(chances) if chance]


def path_to(game: Game) -> Iterator[int]:
    """The outcomes and actions that lead from the root to a game."""
    deck = game.deck
    yield game.leader
    yield from deck[TURNS:_TABLE_AND_HANDS]  # The table.
    yield from deck[:TURNS]  # The hands.
    if game.rules.peek:
        yield deck[-1]
    replay = game.opening()
    for action in game.actions:
        stock_before = replay.stock
        replay.step(action)
        yield action
        if replay.stock_size < len(stock_before):
            yield stock_before[0]
