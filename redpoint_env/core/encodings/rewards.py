"""Each kind of reward is the change in a potential, which can be read off the deal."""

from typing import Annotated

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.compiler.records import Array, Small, record_type
from redpoint_env.core.policies.playout import finish_greedily
from redpoint_env.core.rules.cards import MAX_PLAYERS
from redpoint_env.core.rules.settlement import rank_share, score, score_so_far, win_share
from redpoint_env.core.rules.state import (
    DEAL,
    FLIP_TARGET,
    MOVES,
    OVER,
    TURNS,
    Deal,
    has_moved,
    plays_made,
)

FINAL, DENSE, LUCK_CANCELLED, WIN, RANK = range(5)
IN_INSTALMENTS = (DENSE, LUCK_CANCELLED)  # The others pay once, at the end, and need no ledger.


class Ledger:
    """What each seat has been paid in a deal.

    For the luck-cancelled reward it also has the greedy ending that was paid for, and the turn up
    to which the deal is known to have followed it.
    """

    paid: Annotated[Array, np.float64, MAX_PLAYERS]
    plays: Annotated[Array, np.int8, TURNS]
    targets: Annotated[Array, np.int8, MOVES]
    turn: Small
    is_open: bool


LEDGER = record_type(Ledger)


@compiled
def payoff(deal: Deal, kind: int, seat: int) -> float:
    """A seat's potential in a finished deal."""
    if kind == WIN:
        return win_share(deal, seat) - 1 / deal.players
    return rank_share(deal, seat) if kind == RANK else score(deal, seat)


@compiled
def note_potentials(deal: Deal, kind: int, ledger: Ledger) -> None:
    """Open a ledger at what each seat has been paid so far, up to a constant of the deal."""
    ledger.is_open, ledger.turn = True, deal.turn
    if kind == LUCK_CANCELLED:
        ending = scratch(1, DEAL)[0]
        copy_record(deal, ending)
        finish_greedily(ending)
        for turn in range(TURNS):
            ledger.plays[turn] = ending.plays[turn]
        for move in range(MOVES):
            ledger.targets[move] = ending.targets[move]
        deal = ending
    for seat in range(deal.players):
        if deal.phase == OVER:
            ledger.paid[seat] = payoff(deal, kind, seat)
        elif kind == DENSE and has_moved(deal, seat):  # Until then it is carried.
            ledger.paid[seat] = score_so_far(deal, seat)
        else:
            ledger.paid[seat] = 0.0


@compiled(inline=True)
def _follows_ending(deal: Deal, ledger: Ledger) -> bool:
    """Whether all have played greedily since the ledger's ending, which then still stands."""
    follows = True
    for turn in range(ledger.turn, plays_made(deal)):
        follows &= deal.plays[turn] == ledger.plays[turn]
    for move in range(2 * ledger.turn, 2 * deal.turn + (deal.phase == FLIP_TARGET)):
        follows &= deal.targets[move] == ledger.targets[move]
    ledger.turn = deal.turn
    return follows


@compiled(inline=True)
def before_action(deal: Deal, kind: int, ledgers: np.ndarray, row: int) -> None:
    """Open a row's ledger, if this kind keeps them and this is the deal's first paid action."""
    if len(ledgers) and not ledgers[row].is_open:
        note_potentials(deal, kind, ledgers[row])


@compiled(inline=True)
def pay(deal: Deal, kind: int, ledgers: np.ndarray, row: int, rewards: np.ndarray) -> None:
    """Write each seat's reward for the play since the last payment."""
    if not len(ledgers):
        for seat in range(deal.players):
            rewards[seat] = payoff(deal, kind, seat) if deal.phase == OVER else 0.0
        return
    ledger, before = ledgers[row], scratch(MAX_PLAYERS, np.float64)
    for seat in range(MAX_PLAYERS):
        before[seat] = ledger.paid[seat]
    if kind != LUCK_CANCELLED or not _follows_ending(deal, ledger):
        note_potentials(deal, kind, ledger)
    for seat in range(deal.players):
        rewards[seat] = ledger.paid[seat] - before[seat] if has_moved(deal, seat) else 0.0
    ledger.is_open = deal.phase != OVER


@compiled(inline=True)
def carry_over(kind: int, ledgers: np.ndarray, row: int) -> None:
    """Start a row in mid-deal: what the cards already taken have won is still to be paid."""
    if len(ledgers):
        ledgers[row].is_open = kind == DENSE
        for seat in range(MAX_PLAYERS):
            ledgers[row].paid[seat] = 0.0
