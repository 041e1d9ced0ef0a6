"""What the cards that opponents passed up say of their hands. It reads public facts only.

There are two readings of an opponent. SENSIBLE: they seldom hold a card that would have gained
more than the one they played. GREEDY: they hold no card at all that `greedy` would have preferred.
"""

from typing import Annotated

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, count, scratch, write_bits
from redpoint_env.compiler.records import Array, Key, Small, record_type
from redpoint_env.core.greed import CAPTURE_APPEAL, gain_of, play_appeal, preference
from redpoint_env.core.hidden.knowledge import unseen
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    CLUBS,
    DECK_SIZE,
    FIRST_MATCH,
    FIVES,
    HEARTS,
    MATCHES,
    MAX_PLAYERS,
    NO_CARD,
    NO_CARDS,
    POINTS,
    RED_CARDS,
    RED_FIVES,
    SPADES,
    Card,
    Cards,
    matching_any,
    only,
)
from redpoint_env.core.rules.state import (
    DEAL,
    IN_PILE,
    NOBODY,
    Deal,
    hand_size,
    plays_made,
    seat_after,
    swept,
)
from redpoint_env.core.rules.turn import haul

SENSIBLE, GREEDY = range(2)
READINGS = 2
OPPONENTS = MAX_PLAYERS - 1
STOCK = OPPONENTS  # Holders are the opponents, in playing order after the seat, then the stock.
HOLDERS = OPPONENTS + 1
_KINDS = 1 << OPPONENTS  # A card's kind has a bit for each opponent who passed it up.
# By reading, that an opponent holds a card which they passed up, against 1 for any other. Neither
# may change: the first defines the features, and `expert_v0` searches by the second.
PASSED_UP_ODDS = (0.2, 0.004)
SEARCH_ODDS = (0.2, 0.001)  # Any lower, and 12 such could underflow.
_FITTING_ROUNDS = 5
_CARD_ROOM = 64


class Beliefs:
    unseen: Cards
    passed_up: Annotated[Array, np.int64, (READINGS, OPPONENTS)]
    surprises: Annotated[Array, np.int64, (READINGS, OPPONENTS)]  # Passed up, yet played later.
    # The cards that are seen are of one more kind, whose chances are all zero.
    chances: Annotated[Array, np.float32, (_KINDS + 1, READINGS, HOLDERS)]
    kinds: Annotated[Array, np.uint8, (READINGS, _CARD_ROOM)]


class Notes:
    """What the plays read so far have shown, by seat. A batch keeps these as its deals go."""

    passed_up: Annotated[Array, np.int64, (READINGS, MAX_PLAYERS)]
    surprises: Annotated[Array, np.int64, (READINGS, MAX_PLAYERS)]
    deal: Key  # The state of its generator, which tells it from the next.
    plays: Small


BELIEFS, NOTES = record_type(Beliefs), record_type(Notes)

# By how many black aces score, and a card: the cards that `greedy` would lay down before it.
_LAYING_ORDER = POINTS * DECK_SIZE + np.arange(DECK_SIZE)
_LAID_BEFORE = (_LAYING_ORDER[:, None, :] < _LAYING_ORDER[:, :, None]) @ (1 << np.arange(DECK_SIZE))
# A target is of one of these classes, and a card that can take it gains at least so much: by the
# black aces, the class, and the card.
_TARGET_CLASSES = (ALL_CARDS, RED_CARDS, 1 << SPADES, 1 << CLUBS)
_BLACK_ACES = [POINTS[:, [ace]] for ace in (SPADES, CLUBS)]
_GAINS = np.stack([POINTS + more for more in (0, POINTS[:, FIRST_MATCH + HEARTS], *_BLACK_ACES)], 1)
# By the black aces, some points plus one, and the class: the cards that gain more.
_MOST = int(_GAINS.max())
_GAIN_MORE = (_GAINS[:, None] > np.arange(-1, _MOST + 1)[:, None, None]) @ (
    1 << np.arange(DECK_SIZE)
)


@compiled(inline=True)
def _gaining_more(aces: int, takers: tuple[Cards, ...], points: int) -> Cards:
    """Those of each class's takers whose capture is worth more than some points."""
    cards, row = NO_CARDS, min(max(points + 1, 0), _MOST + 1)
    for kind in range(len(_TARGET_CLASSES)):
        cards |= takers[kind] & _GAIN_MORE[aces, row, kind]
    return cards


@compiled(inline=True)
def _passed_up(past: Deal, mover: int, card: Card, irregular: Cards) -> tuple[Cards, Cards]:
    """The cards that would have gained more than this one, and those that `greedy` prefers.

    A capture is worth its two cards, unless both are `irregular`.
    """
    chosen = play_appeal(past, mover, card)
    takers = (
        matching_any(past.table),
        matching_any(past.table & _TARGET_CLASSES[1]),
        MATCHES[SPADES] if past.table & _TARGET_CLASSES[2] else NO_CARDS,
        MATCHES[CLUBS] if past.table & _TARGET_CLASSES[3] else NO_CARDS,
    )
    richer = _gaining_more(past.black_aces, takers, gain_of(chosen))
    preferred = _gaining_more(past.black_aces, takers, chosen - CAPTURE_APPEAL)
    preferred |= _gaining_more(past.black_aces, takers, chosen - CAPTURE_APPEAL - 1) & (
        only(card) - 1
    )
    preferred |= _LAID_BEFORE[past.black_aces, card] * (chosen < CAPTURE_APPEAL)
    rivals = irregular & takers[0] & ~past.table
    rivals *= past.table & irregular != NO_CARDS
    for rival in each(rivals):
        appealing = play_appeal(past, mover, rival)
        richer |= (gain_of(appealing) > gain_of(chosen)) << rival
        preferred |= (preference(appealing, rival) > preference(chosen, card)) << rival
    return richer, preferred


@compiled(inline=True)
def _take_back(past: Deal, mover: int, card: Card, target: Card) -> None:
    taken = haul(past, card, max(target, 0)) * (target != NO_CARD)  # A branch would mispredict.
    past.table = (past.table | taken) & ~only(card)
    past.piles[mover] &= ~taken


@compiled
def _read_plays(deal: Deal, skipped: int, notes: Notes) -> None:
    """Go back through the new plays, noting what each seat passed up and yet played later."""
    past, later = scratch(1, DEAL)[0], scratch(MAX_PLAYERS, np.int64)
    earlier = scratch(1, NOTES)[0]
    copy_record(deal, past)
    for seat in range(MAX_PLAYERS):
        later[seat] = NO_CARDS
        for reading in range(READINGS):
            notes.passed_up[reading, seat] = notes.passed_up[reading, seat] if notes.plays else 0
            notes.surprises[reading, seat] = notes.surprises[reading, seat] if notes.plays else 0
    copy_record(notes, earlier)
    irregular = (FIVES if deal.double_red_five == IN_PILE else RED_FIVES) | swept(deal)
    mover = deal.player if plays_made(deal) == deal.turn else seat_after(deal, deal.player, 1)
    for turn in range(plays_made(deal) - 1, max(notes.plays, deal.known_from) - 1, -1):
        mover, card = seat_after(deal, mover, deal.players - 1), deal.plays[turn]
        if turn < deal.turn:
            _take_back(past, mover, deal.stock[turn], deal.targets[2 * turn + 1])
        _take_back(past, mover, card, deal.targets[2 * turn])
        if mover != skipped:
            passed = _passed_up(past, mover, card, irregular)
            for reading in range(READINGS):
                notes.surprises[reading, mover] |= passed[reading] & later[mover]
                notes.surprises[reading, mover] |= earlier.passed_up[reading, mover] & only(card)
                notes.passed_up[reading, mover] |= passed[reading]
            later[mover] |= only(card)
    notes.plays = plays_made(deal)


_TINY = np.float32(1e-12)


@compiled(inline=True)
def _members(beliefs: Beliefs, reading: int, kind: int) -> int:
    """How many unseen cards are of a kind."""
    members = beliefs.unseen
    for other in range(OPPONENTS):
        passed_up = beliefs.passed_up[reading, other]
        members &= passed_up if kind >> other & 1 else ~passed_up
    return count(members)


@compiled(inline=True)
def _fit_chances(deal: Deal, seat: int, beliefs: Beliefs) -> None:
    """Scale the odds until each card is somewhere and each holder has its number of cards."""
    chances = beliefs.chances
    sizes = scratch(HOLDERS, np.float32)
    scales = scratch(HOLDERS, np.float32)
    held = scratch(HOLDERS, np.float32)
    counts = scratch(_KINDS, np.float32)
    stock = count(beliefs.unseen)
    for other in range(OPPONENTS):
        size = hand_size(deal, seat_after(deal, seat, other + 1)) if other + 1 < deal.players else 0
        sizes[other] = size
        stock -= size
    sizes[STOCK] = stock
    for reading in range(READINGS):
        for kind in range(_KINDS):
            counts[kind] = _members(beliefs, reading, kind)
            for holder in range(HOLDERS):
                odds = PASSED_UP_ODDS[reading] if kind >> holder & 1 else 1.0
                chances[kind, reading, holder] = sizes[holder] * odds
        for holder in range(HOLDERS):
            scales[holder] = 1
            chances[_KINDS, reading, holder] = 0
        for _ in range(_FITTING_ROUNDS + 1):
            for holder in range(HOLDERS):
                held[holder] = _TINY
            for kind in range(_KINDS):
                total = _TINY
                for holder in range(HOLDERS):
                    chances[kind, reading, holder] *= scales[holder]
                    total += chances[kind, reading, holder]
                for holder in range(HOLDERS):
                    chances[kind, reading, holder] /= total
                    held[holder] += counts[kind] * chances[kind, reading, holder]
            for holder in range(HOLDERS):
                scales[holder] = sizes[holder] / held[holder]


@compiled
def _conclude(deal: Deal, seat: int, notes: Notes, beliefs: Beliefs) -> None:
    beliefs.unseen = unseen(deal, seat)
    for other in range(OPPONENTS):
        # The notes on an empty seat are empty.
        mover = seat_after(deal, seat, other + 1) if other + 1 < deal.players else other + 1
        for reading in range(READINGS):
            beliefs.passed_up[reading, other] = notes.passed_up[reading, mover]
            beliefs.surprises[reading, other] = notes.surprises[reading, mover]
    _fit_chances(deal, seat, beliefs)
    for reading in range(READINGS):
        first, second, third = beliefs.passed_up[reading]
        unknown = beliefs.unseen
        bits = first & unknown, second & unknown, third & unknown, ~unknown
        write_bits(bits, beliefs.kinds[reading])


@compiled
def infer(deal: Deal, seat: int, beliefs: Beliefs) -> None:
    """Work out a seat's beliefs, from a deal or from that seat's view of it."""
    notes = scratch(1, NOTES)[0]
    notes.plays = 0
    _read_plays(deal, seat, notes)
    _conclude(deal, seat, notes, beliefs)


@compiled
def infer_on(deal: Deal, seat: int, notes: Notes, beliefs: Beliefs) -> None:
    """As `infer`, reading only the plays that are new since these notes were last used."""
    if notes.deal != deal.rng:
        notes.deal, notes.plays = deal.rng, 0
    _read_plays(deal, NOBODY, notes)
    _conclude(deal, seat, notes, beliefs)


@compiled(inline=True)
def chance_of(beliefs: Beliefs, card: Card, reading: int, holder: int) -> np.float32:
    """The chance that a holder has a card. It is zero for a card that is seen."""
    return beliefs.chances[beliefs.kinds[reading, card], reading, holder]
