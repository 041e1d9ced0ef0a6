"""Looking for moves that could have led to a table and some piles.

It is a depth-first search backward in time. The latest move either laid a card that is now on the
table, or took cards that are now in its mover's pile. The search undoes one such move, chosen at
random, and goes on until it has undone them all, which leaves an opening table. An attempt that
takes too many steps is dropped for a new one, which leaves a dead end sooner than going on.

It knows only which cards match, so the core must still play what it finds through the rules.
"""

import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redpoint_env.core.rules.cards import SUITS
from redpoint_env.core.rules.state import OPENING_TABLE
from redpoint_env.game.cards import MATCHING, Card, bits_of
from redpoint_env.position.notation import WrittenMove

_ATTEMPTS = 400
_STEPS_IN_AN_ATTEMPT = 150
_CARDS_IN_A_CAPTURE = 2
_EXTRA_CARDS_IN_A_SWEEP = 2  # A sweep takes all four cards of a rank, and a deal has at most one.

Cards = frozenset[Card]


class Past(NamedTuple):
    """An opening table, and the moves since."""

    start: tuple[Card, ...]
    moves: tuple[WrittenMove, ...]


class BackwardSearch:
    """The search for one position. It is seeded, so a position always gets the same pasts.

    Args:
        movers: The seat that made each move so far. Plays and flips alternate, from a play.
        may_decline: Whether a played card may be laid down though it matches.
    """

    def __init__(self, movers: list[int], may_decline: bool) -> None:
        self._movers = movers
        self._may_decline = may_decline
        self._random = random.Random(0)
        self._steps_left = 0

    def pasts(self, table: Iterable[Card], piles: Iterable[Iterable[Card]]) -> Iterator[Past]:
        """The past that each successful attempt finds for this table and these piles."""
        table_now = frozenset(table)
        piles_now = tuple(frozenset(pile) for pile in piles)
        for _ in range(_ATTEMPTS):
            self._steps_left = _STEPS_IN_AN_ATTEMPT
            past = self._undo(len(self._movers), table_now, piles_now)
            if past is not None:
                yield past
            elif self._steps_left >= 0:  # It tried every way, so there is none.
                return

    def _undo(self, moves_made: int, table: Cards, piles: tuple[Cards, ...]) -> Past | None:
        """A past of `moves_made` moves that ends in this table and these piles, if one is found."""
        self._steps_left -= 1
        if self._steps_left < 0 or not self._may_be_reached(moves_made, table, piles):
            return None
        if moves_made == 0:
            return Past(start=tuple(sorted(table)), moves=())
        seat = self._movers[moves_made - 1]
        is_play = moves_made % 2 == 1
        last_moves = list(self._possible_last_moves(table, piles[seat], is_play))
        self._random.shuffle(last_moves)
        for move in last_moves:
            cards = {move.card, *move.targets}
            table_before = (table | cards) - {move.card}
            piles_before = (*piles[:seat], piles[seat] - cards, *piles[seat + 1 :])
            past = self._undo(moves_made - 1, table_before, piles_before)
            if past is not None:
                return Past(past.start, (*past.moves, move))
        return None

    def _may_be_reached(self, moves_made: int, table: Cards, piles: tuple[Cards, ...]) -> bool:
        """A quick test that rules out positions which so few moves cannot lead to."""
        for seat, pile in enumerate(piles):
            own_moves = self._movers[:moves_made].count(seat)
            most_cards = _CARDS_IN_A_CAPTURE * own_moves
            if own_moves > 0:
                most_cards += _EXTRA_CARDS_IN_A_SWEEP
            if len(pile) > most_cards:
                return False
        if self._may_decline:
            return True
        # Cards that match each other can only have been dealt to the table.
        return len(table - _unmatched(table)) <= OPENING_TABLE

    def _possible_last_moves(
        self, table: Cards, pile: Cards, is_play: bool
    ) -> Iterator[WrittenMove]:
        """Each move that may just have been made by the seat with this pile."""
        may_be_laid = table if is_play and self._may_decline else _unmatched(table)
        for card in sorted(may_be_laid):
            yield WrittenMove.laid_down(card)
        for card in sorted(pile):
            matches = tuple(other for other in sorted(pile) if card.matches(other))
            for target in matches:
                yield WrittenMove(card, (target,))
            may_be_a_sweep = len(matches) == SUITS - 1 and matches[0].rank == card.rank
            if may_be_a_sweep:
                yield WrittenMove(card, matches)


def _unmatched(table: Cards) -> Cards:
    """The cards of a table that match no other card on it."""
    bits = bits_of(table)
    return frozenset(card for card in table if not MATCHING[card] & bits & ~(1 << card))
