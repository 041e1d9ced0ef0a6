"""A history for a position that was typed without one.

Moves are undone from the snapshot back to an opening table. That only proposes a history: the
core then plays it forward, and it counts if it arrives at the snapshot.
"""

import dataclasses
import random
from collections.abc import Iterator
from itertools import combinations

from redpoint_env.core.rules.cards import FIVE, SUITS
from redpoint_env.core.rules.state import MOVES, OPENING_TABLE
from redpoint_env.game.cards import MATCHING, Card, symbols
from redpoint_env.game.deal import View
from redpoint_env.game.rules import Rules
from redpoint_env.position.history import SeatError, view_after
from redpoint_env.position.notation import Fields, WrittenMove

_ATTEMPTS = 400
_STEPS = 150  # In one attempt. Starting afresh gets out of a dead end sooner than going on.

Cards = frozenset[Card]
Past = tuple[tuple[Card, ...], tuple[WrittenMove, ...]]  # An opening table, and the moves since.


def snapshot_of(view: View) -> str:
    """The snapshot of a view whose seat is to move."""
    awaits = "flipped" if view.history and view.history[-1].flipped else "played"
    optional = {awaits: view.pending, "peek": view.peek, "fives": view.double_red_five}
    optional["seat"] = view.seat or None
    parts: list[tuple[object, ...]] = [("hand", *view.hand), ("table", *view.table)]
    parts += [(f"pile{seat}", *pile) for seat, pile in enumerate(view.piles) if pile]
    parts += [(label, value) for label, value in optional.items() if value is not None]
    parts += [("rules", view.rules)] * (view.rules != Rules())
    return " / ".join(" ".join(map(str, part)) for part in parts)


def view_like(fields: Fields) -> View:
    """A view with this hand, table and piles, which knows that its history is made up."""
    table, seat, players = fields.table or (), fields.seat or 0, fields.rules.players
    pending = [WrittenMove(card) for card in (fields.played, fields.flipped) if card is not None]
    done = _moves_done(fields)
    for move in pending:
        may_decline = fields.played is not None and fields.rules.capture == "optional"
        if sum(map(move.card.matches, table)) + may_decline < 2:
            raise _no_choice(move.card)
    leader = (seat - done // 2) % players
    if fields.leader not in (None, leader):
        raise ValueError(f"seat {seat} is to move after {done // 2} turns, so seat {leader} led")
    movers = [(leader + move // 2) % players for move in range(done)]
    search = _Search(movers, may_decline=fields.rules.capture == "optional")
    invented = (done + 1) // 2  # The plays that are complete.
    fields = dataclasses.replace(fields, leader=leader, seat=seat, invented=invented)
    fault = "no order of play was found that leads to this table and these piles"
    for _ in range(_ATTEMPTS):
        past = search.attempt(frozenset(table), tuple(map(frozenset, fields.piles)))
        if past is None:
            if search.is_complete:
                break
            continue
        start, moves = past[0], (*past[1], *pending)
        try:
            return _fitting(
                view_after(dataclasses.replace(fields, start=start, moves=moves)), fields
            )
        except SeatError:
            raise
        except ValueError as error:
            fault = str(error)
    raise ValueError(fault)


def _moves_done(fields: Fields) -> int:
    """How many plays and flips are complete, which the number of cards face up tells."""
    for seat, pile in enumerate(fields.piles):
        if odd := _unpaired(pile):
            raise ValueError(
                f"pile{seat} has no match for {symbols(odd)}; list its black cards too"
            )
    if fields.played is not None and fields.flipped is not None:
        raise ValueError("one card awaits its target: give played or flipped, not both")
    shown = len(fields.table or ()) + sum(map(len, fields.piles))
    done = shown - OPENING_TABLE
    if not 0 <= done < MOVES or done % 2 != (fields.flipped is not None):
        raise ValueError(
            f"the table and the piles hold {shown} cards; on a player's turn they hold "
            f"{OPENING_TABLE}, and 2 for each turn played; list every captured card, like "
            "pile0 5D 5S"
        )
    return done


def _unpaired(pile: tuple[Card, ...]) -> list[Card]:
    odd: list[Card] = []
    for card in pile:
        if matches := [other for other in odd if card.matches(other)]:
            odd.remove(matches[0])
        else:
            odd.append(card)
    return odd


def _no_choice(card: Card) -> ValueError:
    return ValueError(f"{card.symbol} has no choice of target on this table")


def _fitting(view: View, fields: Fields) -> View:
    pending = fields.flipped if fields.played is None else fields.played
    if pending is not None and view.pending != pending:
        raise _no_choice(pending)
    if [set(pile) for pile in view.piles] != [set(pile) for pile in fields.piles]:
        raise ValueError("no order of play was found that leads to these piles")
    # Only a pile of all four fives leaves open whether the red ones came together.
    is_open = any(sum(card.rank == FIVE for card in pile) == SUITS for pile in fields.piles)
    is_open &= fields.rules.double_red_five == "together"
    if (is_open or fields.fives is not None) and view.double_red_five != fields.fives:
        raise ValueError("fives must name the seat that took both red fives at once, if any did")
    return view


class _Search:
    """Undoes moves, depth first and in a random order."""

    def __init__(self, movers: list[int], may_decline: bool) -> None:
        self._movers, self._may_decline = movers, may_decline
        self._random = random.Random(0)
        self._steps = 0

    def attempt(self, table: Cards, piles: tuple[Cards, ...]) -> Past | None:
        self._steps = _STEPS
        return self._undo(len(self._movers), table, piles)

    @property
    def is_complete(self) -> bool:
        """Whether the last attempt ended before its steps ran out."""
        return self._steps >= 0

    def _undo(self, left: int, table: Cards, piles: tuple[Cards, ...]) -> Past | None:
        self._steps -= 1
        if self._steps < 0 or not self._is_hopeful(left, table, piles):
            return None
        if not left:
            return tuple(sorted(table)), ()
        seat = self._movers[left - 1]
        moves = list(self._last_moves(table, piles[seat], is_play=left % 2 == 1))
        self._random.shuffle(moves)
        for move in moves:
            cards = {move.card, *move.targets}
            earlier = (*piles[:seat], piles[seat] - cards, *piles[seat + 1 :])
            if past := self._undo(left - 1, (table | cards) - {move.card}, earlier):
                return past[0], (*past[1], move)
        return None

    def _is_hopeful(self, left: int, table: Cards, piles: tuple[Cards, ...]) -> bool:
        for seat, pile in enumerate(piles):
            most = 2 * self._movers[:left].count(seat)
            if len(pile) > most + 2 * (most > 0):  # A sweep takes two more.
                return False
        # Cards that match each other can only have been dealt there.
        return self._may_decline or len(table - _unmatched(table)) <= OPENING_TABLE

    def _last_moves(self, table: Cards, pile: Cards, is_play: bool) -> Iterator[WrittenMove]:
        for card in sorted(table if is_play and self._may_decline else _unmatched(table)):
            yield WrittenMove(card, (card,))
        for card in sorted(pile):
            matches = tuple(other for other in sorted(pile) if card.matches(other))
            yield from (WrittenMove(card, targets) for targets in combinations(matches, 1))
            if len(matches) == SUITS - 1 and matches[0].rank == card.rank:
                yield WrittenMove(card, matches)


def _unmatched(table: Cards) -> Cards:
    bits = sum(1 << card for card in table)
    return frozenset(card for card in table if not MATCHING[card] & bits & ~(1 << card))
