"""Loops over many deals. Each works on a range of rows, so that threads can share the work."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import array_at, copy_record, scratch
from redpoint_env.core.encodings.rewards import FINAL, before_action, pay
from redpoint_env.core.loops.observing import show_row
from redpoint_env.core.policies.signature import CALLER, CALLER_UNLESS_FORCED, WORKSPACE
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARD, only
from redpoint_env.core.rules.dealing import start_deal
from redpoint_env.core.rules.generator import any_of, branch, fraction
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import NOBODY, OVER, Deal, seat_after
from redpoint_env.core.rules.turn import act

ALL_LEGAL = -1


@compiled
def start_rows(deals: np.ndarray, key: np.uint64, first: int) -> None:
    """Start the deals numbered from `first` in a key's stream."""
    for row in range(len(deals)):
        deals[row].rng = branch(key, first + row)
        start_deal(deals[row], NOBODY)


@compiled
def redeal_rows(deals: np.ndarray) -> None:
    for row in range(len(deals)):
        start_deal(deals[row], NOBODY)


@compiled
def branch_rows(keys: np.ndarray, key: np.uint64, first: int) -> None:
    for row in range(len(keys)):
        keys[row] = branch(key, first + row)


@compiled
def first_illegal(legal: np.ndarray, actions: np.ndarray) -> int:
    """The first row whose action is not in its set of legal ones, or ALL_LEGAL."""
    for row in range(len(legal)):
        if actions[row] < 0 or actions[row] >= DECK_SIZE or not legal[row] & only(actions[row]):
            return row
    return ALL_LEGAL


@compiled
def draw_actions(legal: np.ndarray, workspaces: np.ndarray, actions: np.ndarray) -> None:
    for row in range(len(legal)):
        actions[row] = any_of(workspaces[0], legal[row])


@compiled
def slots_to_cards(menus: np.ndarray, actions: np.ndarray) -> None:
    for row in range(len(actions)):
        is_slot = 0 <= actions[row] < menus.shape[1]
        actions[row] = menus[row, actions[row]] if is_slot else NO_CARD


@compiled(inline=True)
def _clear(by_seat: np.ndarray, start: int, stop: int) -> None:
    flat = array_at(np.int64(by_seat.ctypes.data), by_seat.size, np.float32)
    for index in range(start * by_seat.shape[1], stop * by_seat.shape[1]):
        flat[index] = 0


@compiled(inline=True)
def _settle(
    deal: Deal, reward: int, row: int, rewards: np.ndarray, scores: np.ndarray, ended: np.ndarray
) -> None:
    """Report the scores of a row that is over and paid; keep its deal if `ended` has rows."""
    for seat in range(deal.players):
        scores[row, seat] = rewards[row, seat] if reward == FINAL else score(deal, seat)
    if len(ended):
        copy_record(deal, ended[row])


@compiled
def step_every_seat(
    deals: np.ndarray,
    cards: np.ndarray,
    reward: int,
    ledgers: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
    scores: np.ndarray,
    ended: np.ndarray,
    shown: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    start: int,
    stop: int,
) -> None:
    """Act, pay, and start the next deal where one ended.

    If `shown` has rows, it gets each mover and what `show_cards` writes, while the deal is at hand.
    """
    movers, out, masks, legal = shown
    _clear(rewards, start, stop)
    _clear(scores, start, stop)
    for row in range(start, stop):
        deal = deals[row]
        before_action(deal, reward, ledgers, row)
        act(deal, cards[row])
        if len(ledgers) or deal.phase == OVER:
            pay(deal, reward, ledgers, row, rewards[row])
        terminated[row] = deal.phase == OVER
        if deal.phase == OVER:
            _settle(deal, reward, row, rewards, scores, ended)
            start_deal(deal, NOBODY)
        if len(out):
            movers[row] = deal.player
            show_row(deal, deal.player, row, out, masks, legal)


@compiled
def act_for_caller(
    deals: np.ndarray,
    cards: np.ndarray,
    reward: int,
    ledgers: np.ndarray,
    lineups: np.ndarray,
    skip_forced: bool,
    start: int,
    stop: int,
) -> None:
    """Take the caller's card in each row. A row with NO_CARD sits the step out."""
    for row in range(start, stop):
        if cards[row] != NO_CARD:
            before_action(deals[row], reward, ledgers, row)
            lineups[row, deals[row].player] = CALLER_UNLESS_FORCED if skip_forced else CALLER
            act(deals[row], cards[row])


@compiled
def pay_rows(
    deals: np.ndarray,
    cards: np.ndarray,
    reward: int,
    ledgers: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
    scores: np.ndarray,
    ended: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Pay for the play since `act_for_caller`."""
    _clear(rewards, start, stop)
    _clear(scores, start, stop)
    for row in range(start, stop):
        if cards[row] != NO_CARD:
            pay(deals[row], reward, ledgers, row, rewards[row])
        terminated[row] = deals[row].phase == OVER
        if terminated[row]:
            _settle(deals[row], reward, row, rewards, scores, ended)


@compiled
def caller_seat(lineup: np.ndarray) -> int:
    seat = 0
    while lineup[seat] > CALLER:
        seat += 1
    return seat


@compiled
def _drawn(dice: Any, shares: np.ndarray) -> int:
    """Which line-up some dice draw, by cumulative share."""
    workspace = scratch(1, WORKSPACE)[0]
    workspace.rng = dice
    ticket, choice = fraction(workspace), 0
    while choice < len(shares) - 1 and ticket >= shares[choice]:
        choice += 1
    return choice


@compiled
def seat_opponents(
    deal: Deal, lineup: np.ndarray, dice: Any, seat: int, choices: np.ndarray, shares: np.ndarray
) -> None:
    """Seat one of the `choices` from this seat on; or if they are one short, the caller first."""
    choice, callers = _drawn(dice, shares), deal.players - choices.shape[1]
    lineup[seat] = CALLER
    for places in range(callers, deal.players):
        lineup[seat_after(deal, seat, places)] = choices[choice, places - callers]


@compiled
def seat_rows(
    deals: np.ndarray,
    lineups: np.ndarray,
    dice: np.ndarray,
    seats: np.ndarray,
    choices: np.ndarray,
    shares: np.ndarray,
) -> None:
    for row in range(len(deals)):
        seat_opponents(deals[row], lineups[row], dice[row], seats[row], choices, shares)


@compiled
def list_drawn(dice: np.ndarray, shares: np.ndarray, drawn: np.ndarray) -> None:
    for row in range(len(dice)):
        drawn[row] = _drawn(dice[row], shares) if len(shares) > 1 else 0


@compiled
def restart_rows(
    deals: np.ndarray,
    lineups: np.ndarray,
    dice: np.ndarray,
    rotate: bool,
    choices: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Start the next deal in each finished row."""
    for row in range(len(deals)):
        deal = deals[row]
        if deal.phase == OVER:
            seat = caller_seat(lineups[row])
            start_deal(deal, NOBODY)
            dice[row] = branch(dice[row], NOBODY)
            seat = seat_after(deal, seat, 1 if rotate else 0)
            seat_opponents(deal, lineups[row], dice[row], seat, choices, shares)
