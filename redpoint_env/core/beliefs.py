"""What the cards that opponents passed up say of their hands. It reads public facts only.

There are two readings of an opponent. SENSIBLE: they seldom hold a card that would have gained
more than the one they played. GREEDY: they hold no card at all that `greedy` would have preferred.
"""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import count, lowest, scratch
from redpoint_env.core.cards import (
    DECK_SIZE,
    MAX_PLAYERS,
    NO_CARDS,
    POINTS,
    Card,
    Cards,
    matching_any,
    only,
    without_lowest,
)
from redpoint_env.core.greed import CAPTURE_APPEAL, gain_of, play_appeal, preference
from redpoint_env.core.knowledge import is_behind, recorded_action, rewind, unseen
from redpoint_env.core.state import DEAL, PLAY, Deal, hand_size, seat_after, seats_after
from redpoint_env.core.turn import act

SENSIBLE, GREEDY = range(2)
READINGS = 2
OPPONENTS = MAX_PLAYERS - 1
STOCK = OPPONENTS  # Holders are the opponents, in playing order after the seat, then the stock.
HOLDERS = OPPONENTS + 1
_KINDS = 1 << OPPONENTS  # A card's kind has a bit for each opponent who passed it up.
PASSED_UP_ODDS = (0.2, 0.004)  # By reading, against 1 for any other card.
_FITTING_ROUNDS = 5

BELIEFS = np.dtype(
    [
        ("unseen", np.int64),
        ("passed_up", np.int64, (READINGS, OPPONENTS)),
        ("surprises", np.int64, (READINGS, OPPONENTS)),  # Passed up, and yet played later.
        ("chances", np.float32, (READINGS, _KINDS, HOLDERS)),
    ],
    align=True,
)
Beliefs = Any

# Indexed by the number of players and a card: the cards that `greedy` would lay down before it.
_LAYING_ORDER = POINTS * DECK_SIZE + np.arange(DECK_SIZE)
_LAID_BEFORE = (_LAYING_ORDER[:, None, :] < _LAYING_ORDER[:, :, None]) @ (1 << np.arange(DECK_SIZE))


@compiled
def _note_play(replay: Deal, card: Card, hidden: Cards, other: int, beliefs: Beliefs) -> None:
    """Note which of the hidden cards an opponent passes up by playing this one."""
    for reading in range(READINGS):
        beliefs.surprises[reading, other] += beliefs.passed_up[reading, other] >> card & 1
    chosen = play_appeal(replay, replay.player, card)
    richer = NO_CARDS
    preferred = _LAID_BEFORE[replay.players, card] if chosen < CAPTURE_APPEAL else NO_CARDS
    rivals = hidden & matching_any(replay.table)
    while rivals:
        rival = lowest(rivals)
        appealing = play_appeal(replay, replay.player, rival)
        richer |= (gain_of(appealing) > gain_of(chosen)) << rival
        preferred |= (preference(appealing, rival) > preference(chosen, card)) << rival
        rivals = without_lowest(rivals)
    beliefs.passed_up[SENSIBLE, other] |= richer
    beliefs.passed_up[GREEDY, other] |= preferred


@compiled
def _fit_chances(deal: Deal, seat: int, reading: int, beliefs: Beliefs) -> None:
    """Scale the odds until each card is somewhere and each holder has its number of cards."""
    chances = beliefs.chances[reading]
    sizes, cards = scratch(HOLDERS, np.float32), scratch(_KINDS, np.float32)
    held = scratch(HOLDERS, np.float32)
    sizes[STOCK] = count(beliefs.unseen)
    for other in range(OPPONENTS):
        seated = other + 1 < deal.players
        sizes[other] = hand_size(deal, seat_after(deal, seat, other + 1)) if seated else 0
        sizes[STOCK] -= sizes[other]
    kinds, used = scratch(_KINDS, np.uint64), 0  # Most kinds have no card, and are left out.
    for kind in range(_KINDS):
        members = beliefs.unseen
        chances[kind, STOCK] = sizes[STOCK]
        for other in range(OPPONENTS):
            passed_up, passed = beliefs.passed_up[reading, other], kind >> other & 1
            members &= passed_up if passed else ~passed_up
            chances[kind, other] = sizes[other] * (PASSED_UP_ODDS[reading] if passed else 1.0)
        cards[kind], kinds[used] = count(members), kind
        used += members != NO_CARDS
    tiny, scales = np.float32(1e-12), scratch(HOLDERS, np.float32)
    for holder in range(HOLDERS):
        scales[holder] = 1
    for _ in range(_FITTING_ROUNDS + 1):
        for holder in range(HOLDERS):
            held[holder] = tiny
        for index in range(used):
            row, total = chances[kinds[index]], tiny
            for holder in range(HOLDERS):
                row[holder] *= scales[holder]
                total += row[holder]
            for holder in range(HOLDERS):
                row[holder] /= total
                held[holder] += cards[kinds[index]] * row[holder]
        for holder in range(HOLDERS):
            scales[holder] = sizes[holder] / held[holder]


@compiled
def infer(deal: Deal, seat: int, beliefs: Beliefs) -> None:
    """Work out a seat's beliefs, from a deal or from that seat's view of it."""
    beliefs.unseen = unseen(deal, seat)
    for reading in range(READINGS):
        for other in range(OPPONENTS):
            beliefs.passed_up[reading, other] = NO_CARDS
            beliefs.surprises[reading, other] = 0
    replay = scratch(1, DEAL)[0]
    rewind(deal, replay)
    while is_behind(replay, deal):
        action = recorded_action(replay, deal)
        if replay.phase == PLAY and replay.player != seat:
            played_since = replay.hands[replay.player] ^ deal.hands[replay.player] ^ only(action)
            other = seats_after(deal, seat, replay.player) - 1
            _note_play(replay, action, beliefs.unseen | played_since, other, beliefs)
        act(replay, action)
    for reading in range(READINGS):
        _fit_chances(deal, seat, reading, beliefs)


@compiled(inline=True)
def kind_of(beliefs: Beliefs, reading: int, card: Card) -> int:
    """Where an unseen card's chances are, in `chances[reading]`."""
    kind = 0
    for other in range(OPPONENTS):
        kind |= (beliefs.passed_up[reading, other] >> card & 1) << other
    return kind
