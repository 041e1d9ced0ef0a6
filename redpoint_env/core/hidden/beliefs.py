"""A quick guess at who holds each unseen card, from the cards that opponents passed up.

It uses public facts only, and is made under each of two assumptions about how opponents play:

- SENSIBLE: they seldom hold a card that would have gained more than the one they played.
- GREEDY: they hardly ever hold a card that `greedy` would have preferred.

The guess has two steps. The first goes back through the plays, and collects the cards that each
seat passed up. The second gives those cards low odds of being in that seat's hand, and turns the
odds into chances by iterative proportional fitting: it scales them in turn so that each card is
somewhere, and so that each holder has its number of cards.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, count, scratch, write_bits
from redpoint_env.compiler.records import Array, Key, Small, record_type
from redpoint_env.core.hidden.knowledge import OPPONENTS, opponent_seat, unseen
from redpoint_env.core.hidden.passed_up import cards_passed_up, irregular_cards
from redpoint_env.core.rules.cards import MAX_PLAYERS, NO_CARD, NO_CARDS, Card, Cards, only
from redpoint_env.core.rules.state import (
    DEAL,
    NOBODY,
    Deal,
    flip_move,
    hand_size,
    play_move,
    plays_made,
    seat_after,
    seat_or_empty_after,
)
from redpoint_env.core.rules.turn import haul

ASSUMPTIONS = 2
SENSIBLE, GREEDY = range(ASSUMPTIONS)  # In the order of the sets that `cards_passed_up` returns.

# The holders of unseen cards are the opponents, and then the stock.
STOCK = OPPONENTS
HOLDERS = OPPONENTS + 1

# By assumption: the odds that an opponent holds a card which they passed up, against 1 for any
# other. Neither may change: the first defines the features, and `expert_v0` searches by the second.
PASSED_UP_ODDS = (0.2, 0.004)
SEARCH_ODDS = (0.2, 0.001)  # Any lower, and the product of 12 could underflow.

# Unseen cards that the same opponents passed up have the same chances, so they are fitted as one
# group. A group's number has a bit for each of those opponents.
_GROUPS = 1 << OPPONENTS
_SEEN_GROUP = _GROUPS  # The seen cards make one more group, whose chances are all zero.
_WORD_BITS = 64  # `write_bits` writes a byte for each bit of a set, even beyond the last card.

_FITTING_PASSES = 6
_TINY = np.float32(1e-12)  # It keeps a sum that is divided by above zero.


class Beliefs:
    """One seat's guess at the hidden cards. `chance_of` reads it."""

    unseen: Cards
    # These two hold sets of cards. A surprise was passed up, and yet played later.
    passed_up: Annotated[Array, np.int64, (ASSUMPTIONS, OPPONENTS)]
    surprises: Annotated[Array, np.int64, (ASSUMPTIONS, OPPONENTS)]
    chances: Annotated[Array, np.float32, (_GROUPS + 1, ASSUMPTIONS, HOLDERS)]
    groups: Annotated[Array, np.uint8, (ASSUMPTIONS, _WORD_BITS)]  # The group of each card.


class PlaySummary:
    """What a deal's first plays have shown, by seat. A batch keeps it, to go through each once."""

    passed_up: Annotated[Array, np.int64, (ASSUMPTIONS, MAX_PLAYERS)]
    surprises: Annotated[Array, np.int64, (ASSUMPTIONS, MAX_PLAYERS)]
    deal_rng: Key  # The state of the deal's generator, which tells it from the next deal.
    plays: Small  # How many plays it covers. If that is 0, its sets are yet to be cleared.


BELIEFS = record_type(Beliefs)
PLAY_SUMMARY = record_type(PlaySummary)


@compiled(inline=True)
def _take_back(past: Deal, mover: int, card: Card, target: Card) -> None:
    """Undo a move on the table and in the mover's pile."""
    taken = NO_CARDS if target == NO_CARD else haul(past, card, target)
    past.table = (past.table | taken) & ~only(card)
    past.piles[mover] &= ~taken


@compiled
def _summarise_plays(deal: Deal, skipped_seat: int, summary: PlaySummary) -> None:
    """Bring a summary up to date, by going back from the latest play to those that it covers."""
    if summary.plays == 0:
        for assumption in range(ASSUMPTIONS):
            for seat in range(MAX_PLAYERS):
                summary.passed_up[assumption, seat] = NO_CARDS
                summary.surprises[assumption, seat] = NO_CARDS
    old_summary = scratch(1, PLAY_SUMMARY)[0]
    copy_record(summary, old_summary)
    past = scratch(1, DEAL)[0]
    copy_record(deal, past)
    played_later = scratch(MAX_PLAYERS, np.int64)
    for seat in range(MAX_PLAYERS):
        played_later[seat] = NO_CARDS

    irregular = irregular_cards(deal)
    first_turn = max(summary.plays, deal.known_from)
    plays = plays_made(deal)
    mover = seat_after(deal, deal.player, plays - deal.turn)  # Who makes the next play.
    for turn in range(plays - 1, first_turn - 1, -1):
        mover = seat_after(deal, mover, deal.players - 1)  # The seat before.
        card = deal.plays[turn]
        if turn < deal.turn:
            _take_back(past, mover, deal.stock[turn], deal.targets[flip_move(turn)])
        _take_back(past, mover, card, deal.targets[play_move(turn)])
        if mover == skipped_seat:
            continue
        passed_up = cards_passed_up(past, mover, card, irregular)
        for assumption in range(ASSUMPTIONS):
            surprises = passed_up[assumption] & played_later[mover]
            surprises |= old_summary.passed_up[assumption, mover] & only(card)
            summary.surprises[assumption, mover] |= surprises
            summary.passed_up[assumption, mover] |= passed_up[assumption]
        played_later[mover] |= only(card)
    summary.plays = plays


@compiled(inline=True)
def _group_size(beliefs: Beliefs, assumption: int, group: int) -> int:
    """How many unseen cards are in a group."""
    members = beliefs.unseen
    for opponent in range(OPPONENTS):
        passed_up = beliefs.passed_up[assumption, opponent]
        members &= passed_up if group & (1 << opponent) else ~passed_up
    return count(members)


@compiled(inline=True)
def _count_held(deal: Deal, seat: int, hidden: Cards, sizes: NDArray[np.float32]) -> None:
    """Write how many of a seat's unseen cards each holder has."""
    in_stock = count(hidden)
    for opponent in range(OPPONENTS):
        size = 0
        if opponent < deal.players - 1:
            size = hand_size(deal, opponent_seat(deal, seat, opponent))
        sizes[opponent] = size
        in_stock -= size
    sizes[STOCK] = in_stock


@compiled(inline=True)
def _fit_chances(beliefs: Beliefs, assumption: int, holder_sizes: NDArray[np.float32]) -> None:
    """Scale the odds until each card is somewhere and each holder has its number of cards."""
    chances = beliefs.chances
    group_sizes = scratch(_GROUPS, np.float32)
    for group in range(_GROUPS):
        group_sizes[group] = _group_size(beliefs, assumption, group)
        for holder in range(HOLDERS):
            odds = PASSED_UP_ODDS[assumption] if group & (1 << holder) else 1.0
            chances[group, assumption, holder] = holder_sizes[holder] * odds

    scales = scratch(HOLDERS, np.float32)
    expected_sizes = scratch(HOLDERS, np.float32)
    for holder in range(HOLDERS):
        scales[holder] = 1
        chances[_SEEN_GROUP, assumption, holder] = 0
    for _ in range(_FITTING_PASSES):
        for holder in range(HOLDERS):
            expected_sizes[holder] = _TINY
        for group in range(_GROUPS):
            total = _TINY
            for holder in range(HOLDERS):
                chances[group, assumption, holder] *= scales[holder]
                total += chances[group, assumption, holder]
            for holder in range(HOLDERS):
                chances[group, assumption, holder] /= total
                expected_sizes[holder] += group_sizes[group] * chances[group, assumption, holder]
        for holder in range(HOLDERS):
            scales[holder] = holder_sizes[holder] / expected_sizes[holder]


@compiled(inline=True)
def _group_cards(beliefs: Beliefs, assumption: int) -> None:
    """Write the group of each card."""
    hidden = beliefs.unseen
    first, second, third = beliefs.passed_up[assumption]
    group_bits = (first & hidden, second & hidden, third & hidden, ~hidden)
    write_bits(group_bits, beliefs.groups[assumption])


@compiled
def _form_beliefs(deal: Deal, seat: int, summary: PlaySummary, beliefs: Beliefs) -> None:
    """Work out a seat's beliefs from a summary of all the plays so far."""
    beliefs.unseen = unseen(deal, seat)
    for opponent in range(OPPONENTS):
        other = seat_or_empty_after(deal, seat, opponent + 1)
        for assumption in range(ASSUMPTIONS):
            beliefs.passed_up[assumption, opponent] = summary.passed_up[assumption, other]
            beliefs.surprises[assumption, opponent] = summary.surprises[assumption, other]
    holder_sizes = scratch(HOLDERS, np.float32)
    _count_held(deal, seat, beliefs.unseen, holder_sizes)
    for assumption in range(ASSUMPTIONS):
        _fit_chances(beliefs, assumption, holder_sizes)
        _group_cards(beliefs, assumption)


@compiled
def infer(deal: Deal, seat: int, beliefs: Beliefs) -> None:
    """Work out a seat's beliefs, from a deal or from that seat's view of it."""
    summary = scratch(1, PLAY_SUMMARY)[0]
    summary.plays = 0
    _summarise_plays(deal, seat, summary)
    _form_beliefs(deal, seat, summary, beliefs)


@compiled
def infer_incrementally(deal: Deal, seat: int, summary: PlaySummary, beliefs: Beliefs) -> None:
    """As `infer`, going through only the plays that are new since this summary was last used."""
    if summary.deal_rng != deal.rng:
        summary.deal_rng = deal.rng
        summary.plays = 0
    _summarise_plays(deal, NOBODY, summary)  # Any seat may be the next to use it.
    _form_beliefs(deal, seat, summary, beliefs)


@compiled(inline=True)
def chance_of(beliefs: Beliefs, card: Card, assumption: int, holder: int) -> np.float32:
    """The chance that a holder has a card. It is zero for a card that is seen."""
    group = beliefs.groups[assumption, card]
    return beliefs.chances[group, assumption, holder]
