"""A deal as a tree in which every card is a chance event. The core is asked about every rule.

Chance picks the leader, the table, the hands a card at a time, the peek, and then each flip. The
core makes a play and its flip in one call, so a play waits, as `chosen`, until chance has spoken.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from redpoint_env.core.hidden.odds import next_card_weights
from redpoint_env.core.rules.state import OPENING_TABLE, TURNS
from redpoint_env.game.cards import DECK, DECK_SIZE
from redpoint_env.game.deal import Game
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.rules import Rules, blank_deals
from redpoint_env.position.history import laid_out

Outcomes = list[tuple[int, float]]
_DEALT = OPENING_TABLE + TURNS


class Node(NamedTuple):
    """Immutable. Until `game` is there, `dealt` holds the leader and then the cards so far.

    The stock of `game` holds the cards that are left, in an order that means nothing.
    """

    rules: Rules
    dealt: tuple[int, ...] = ()
    game: Game | None = None
    chosen: int | None = None
    known_from: int = 0  # For the game that is being dealt.

    @property
    def is_chance(self) -> bool:
        return self.game is None or self.chosen is not None

    def outcomes(self) -> Outcomes:
        if self.game is None:
            return list(_dealing_outcomes(self.rules, self.dealt))
        cards = self._flippable(self.game)
        return [(int(card), 1 / len(cards)) for card in sorted(cards)]

    def child(self, action: int) -> "Node":
        if self.game is None:
            return self._dealing(action)
        game = self.game.copy()
        if self.chosen is None:
            game.step(action)
            if game.stock_size == self.game.stock_size:
                return Node(self.rules, (), game)
            return Node(self.rules, (), self.game, action)
        if action not in (cards := self._flippable(game)):
            raise IllegalActionError(f"{action} is no card that can be flipped now")
        stock = game.raw["stock"][0, game.turn :]
        stock[cards.index(action)], stock[0] = stock[0], action
        game.step(self.chosen)
        return Node(self.rules, (), game)

    def dealt_to(self, seat: int) -> tuple[int, ...]:
        """A seat's hand so far, while the cards are being dealt."""
        order = (seat - self.dealt[0]) % self.rules.players if self.dealt else 0
        return self.dealt[1 + OPENING_TABLE + order : 1 + _DEALT : self.rules.players]

    def _flippable(self, game: Game) -> tuple[int, ...]:
        return game.stock[:-1] if self.rules.peek and game.stock_size > 1 else game.stock

    def _dealing(self, action: int) -> "Node":
        if not 0 <= action < (DECK_SIZE if self.dealt else self.rules.players):
            raise IllegalActionError(f"{action} is no outcome of this chance node")
        if action in self.dealt[1:]:
            raise IllegalActionError(f"{DECK[action].symbol} has been dealt already")
        leader, *cards = dealt = (*self.dealt, action)
        if len(cards) < _DEALT + self.rules.peek:
            return self._replace(dealt=dealt)
        table, hands, bottom = cards[:OPENING_TABLE], cards[OPENING_TABLE:_DEALT], cards[_DEALT:]
        deck = [*hands, *table, *sorted(set(range(DECK_SIZE)) - set(cards)), *bottom]
        return Node(self.rules, (), laid_out(self.rules, deck, leader, self.known_from))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Node":
        return self


@lru_cache(maxsize=1024)  # The first cards take longest, and come again and again.
def _dealing_outcomes(rules: Rules, dealt: tuple[int, ...]) -> Outcomes:
    if not dealt:
        return [(seat, 1 / rules.players) for seat in range(rules.players)]
    cards, weights = dealt[1:], np.zeros(DECK_SIZE)
    if len(cards) < _DEALT:
        deal, node = blank_deals(rules), Node(rules, dealt)
        deal["table"] = sum(1 << card for card in cards[:OPENING_TABLE])
        for seat in range(rules.players):
            deal["hands"][0, seat] = sum(1 << card for card in node.dealt_to(seat))
        next_card_weights(deal, (dealt[0] + len(cards) - OPENING_TABLE) % rules.players, weights)
    else:
        weights[list(set(range(DECK_SIZE)) - set(cards))] = 1
    chances = (weights / weights.sum()).tolist()
    return [(card, chance) for card, chance in enumerate(chances) if chance]


def path_to(game: Game) -> Iterator[int]:
    """The outcomes and actions that lead from the root to a game."""
    deck = game.deck
    yield game.leader
    yield from (*deck[TURNS:_DEALT], *deck[:TURNS], *deck[-1:] * game.rules.peek)
    replay = game.opening()
    for action in game.actions:
        stock = replay.stock_size
        replay.step(action)
        yield action
        if replay.stock_size < stock:
            yield deck[-stock]
