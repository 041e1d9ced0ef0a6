"""The rewards. Each kind is the change in a potential, which is a number read off the deal.

In a finished deal, a seat's potential is its `payoff`. Before then it is:

- for DENSE, the seat's score so far;
- for LUCK_CANCELLED, the score with which it would end if everyone played greedily from here;
- for the others, zero, so that they pay once, at the end.

The first two keep a `Ledger` for each deal. For the others, the array `ledgers` is empty.
"""

from typing import Annotated

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.compiler.records import Array, Records, Small, record_type
from redpoint_env.core.policies.playout import finish_greedily
from redpoint_env.core.rules.cards import MAX_PLAYERS
from redpoint_env.core.rules.settlement import rank_share, score, score_so_far, win_share
from redpoint_env.core.rules.state import (
    DEAL,
    MOVES,
    OVER,
    TURNS,
    Deal,
    flips_made,
    has_moved,
    play_move,
    plays_made,
)

FINAL, DENSE, LUCK_CANCELLED, WIN, RANK = range(5)
KINDS_WITH_LEDGERS = (DENSE, LUCK_CANCELLED)


class Ledger:
    """What each seat has been paid in one deal."""

    paid: Annotated[Array, np.float64, MAX_PLAYERS]  # Each seat's potential at the last payment.
    # For LUCK_CANCELLED: the greedy ending that was paid for, as a deal's history has it, and the
    # turn up to which the deal is known to have followed it.
    plays: Annotated[Array, np.int8, TURNS]
    targets: Annotated[Array, np.int8, MOVES]
    turn: Small
    is_open: bool  # Whether it is of the deal that is now being played.


LEDGER = record_type(Ledger)


@compiled
def payoff(deal: Deal, kind: int, seat: int) -> float:
    """A seat's potential in a finished deal."""
    if kind == WIN:
        return win_share(deal, seat) - 1 / deal.players
    if kind == RANK:
        return rank_share(deal, seat)
    return score(deal, seat)


@compiled
def _record_greedy_ending(deal: Deal, ledger: Ledger) -> None:
    """Finish a copy of the deal greedily, and write its moves and scores into a ledger."""
    ending = scratch(1, DEAL)[0]
    copy_record(deal, ending)
    finish_greedily(ending)
    for turn in range(TURNS):
        ledger.plays[turn] = ending.plays[turn]
    for move in range(MOVES):
        ledger.targets[move] = ending.targets[move]
    for seat in range(deal.players):
        ledger.paid[seat] = score(ending, seat)


@compiled
def record_potentials(deal: Deal, kind: int, ledger: Ledger) -> None:
    """Open a ledger, and write each seat's present potential into it."""
    ledger.is_open = True
    ledger.turn = deal.turn
    if kind == LUCK_CANCELLED:
        _record_greedy_ending(deal, ledger)
        return
    for seat in range(deal.players):
        if deal.phase == OVER:
            ledger.paid[seat] = payoff(deal, kind, seat)
        elif kind == DENSE and has_moved(deal, seat):  # What came before is paid with that move.
            ledger.paid[seat] = score_so_far(deal, seat)
        else:
            ledger.paid[seat] = 0.0


@compiled(inline=True)
def _follows_ending(deal: Deal, ledger: Ledger) -> bool:
    """Whether every move since the last payment was that of the ledger's greedy ending."""
    for turn in range(ledger.turn, plays_made(deal)):
        if deal.plays[turn] != ledger.plays[turn]:
            return False
    resolved_moves = deal.turn + flips_made(
        deal
    )  # A flip is made once its turn's play is resolved.
    for move in range(play_move(ledger.turn), resolved_moves):
        if deal.targets[move] != ledger.targets[move]:
            return False
    return True


@compiled(inline=True)
def before_action(deal: Deal, kind: int, ledgers: Records, row: int) -> None:
    """Open a row's ledger, if this kind keeps them and this is the deal's first paid action."""
    if len(ledgers) > 0 and not ledgers[row].is_open:
        record_potentials(deal, kind, ledgers[row])


@compiled(inline=True)
def pay(deal: Deal, kind: int, ledgers: Records, row: int, rewards: np.ndarray) -> None:
    """Write each seat's reward for the play since the last payment."""
    if len(ledgers) == 0:
        for seat in range(deal.players):
            rewards[seat] = payoff(deal, kind, seat) if deal.phase == OVER else 0.0
        return
    ledger = ledgers[row]
    paid_before = scratch(MAX_PLAYERS, np.float64)
    for seat in range(MAX_PLAYERS):
        paid_before[seat] = ledger.paid[seat]
    if kind == LUCK_CANCELLED and _follows_ending(deal, ledger):
        ledger.turn = deal.turn  # The ending still stands, and need not be played out again.
    else:
        record_potentials(deal, kind, ledger)
    for seat in range(deal.players):
        rewards[seat] = ledger.paid[seat] - paid_before[seat] if has_moved(deal, seat) else 0.0
    ledger.is_open = deal.phase != OVER


@compiled(inline=True)
def carry_over(kind: int, ledgers: Records, row: int) -> None:
    """Set a row's ledger for a deal that starts in mid-play.

    A DENSE ledger opens at zero, so the first payment includes what the piles have already won.
    """
    if len(ledgers) > 0:
        ledgers[row].is_open = kind == DENSE
        for seat in range(MAX_PLAYERS):
            ledgers[row].paid[seat] = 0.0
