"""Loops for a batch of deals: dealing and seating them, checking actions, and stepping.

The steps take whole arrays, and work on the rows from `start` to `stop`, so that threads can share
the work. `reward` is a kind of reward, and `ledgers` its ledgers, as in `encodings/rewards.py`.
`choices` and `shares` are a mix of opponents, as in `policies/lineups.py`.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import array_at, copy_record
from redpoint_env.compiler.records import Key, Records
from redpoint_env.core.encodings.rewards import FINAL, before_action, pay
from redpoint_env.core.loops.observing import show_row
from redpoint_env.core.policies.lineups import caller_seat, draw_from_mix, seat_opponents
from redpoint_env.core.policies.signature import CALLER, CALLER_UNLESS_FORCED
from redpoint_env.core.rules.cards import NO_CARD, contains
from redpoint_env.core.rules.dealing import start_deal
from redpoint_env.core.rules.generator import Keys, any_of, branch
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import NOBODY, OVER, Deal, Deals, seat_after
from redpoint_env.core.rules.turn import act

ALL_LEGAL = -1
_NEXT_DEAL_STREAM = -1  # The other streams under a row's key are numbered by decision, from 0.


@compiled
def start_rows(deals: Deals, rng_key: Key, first: int) -> None:
    """Start the deals that are numbered from `first` under a key."""
    for row in range(len(deals)):
        deals[row].rng = branch(rng_key, first + row)
        start_deal(deals[row], NOBODY)


@compiled
def redeal_rows(deals: Deals) -> None:
    """Start the next deal of each row's own generator."""
    for row in range(len(deals)):
        start_deal(deals[row], NOBODY)


@compiled
def branch_rows(rng_keys: Keys, rng_key: Key, first: int) -> None:
    """Write the keys of the streams that are numbered from `first` under a key."""
    for row in range(len(rng_keys)):
        rng_keys[row] = branch(rng_key, first + row)


@compiled
def seat_rows(
    deals: Deals,
    lineups: np.ndarray,
    rng_keys: Keys,
    seats: np.ndarray,
    choices: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Draw each row's line-up, and seat it from that row's entry in `seats`."""
    for row in range(len(deals)):
        seat_opponents(deals[row], lineups[row], rng_keys[row], seats[row], choices, shares)


@compiled
def list_drawn(rng_keys: Keys, shares: np.ndarray, drawn: np.ndarray) -> None:
    """Write which of a mix's choices each key draws."""
    for row in range(len(rng_keys)):
        drawn[row] = draw_from_mix(rng_keys[row], shares) if len(shares) > 1 else 0


@compiled
def restart_rows(
    deals: Deals,
    lineups: np.ndarray,
    rng_keys: Keys,
    rotate: bool,
    choices: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Start the next deal in each finished row, with a new key and new opponents.

    With `rotate`, the caller moves on one seat.
    """
    for row in range(len(deals)):
        deal = deals[row]
        if deal.phase != OVER:
            continue
        start_deal(deal, NOBODY)
        rng_keys[row] = branch(rng_keys[row], _NEXT_DEAL_STREAM)
        seat = caller_seat(lineups[row])
        if rotate:
            seat = seat_after(deal, seat, 1)
        seat_opponents(deal, lineups[row], rng_keys[row], seat, choices, shares)


@compiled
def first_illegal(legal: np.ndarray, actions: np.ndarray) -> int:
    """The first row whose action is not in its set of legal ones, or ALL_LEGAL."""
    for row in range(len(legal)):
        if not contains(legal[row], actions[row]):
            return row
    return ALL_LEGAL


@compiled
def draw_actions(legal: np.ndarray, workspaces: Records, actions: np.ndarray) -> None:
    """Draw an action from each row's set of legal ones, by the generator `workspaces[0]`."""
    for row in range(len(legal)):
        actions[row] = any_of(workspaces[0], legal[row])


@compiled
def slots_to_cards(menus: np.ndarray, actions: np.ndarray) -> None:
    """Replace each action, a slot of its row's menu, by the card there, or else by NO_CARD."""
    for row in range(len(actions)):
        is_slot = 0 <= actions[row] < menus.shape[1]
        actions[row] = menus[row, actions[row]] if is_slot else NO_CARD


@compiled(inline=True)
def _clear_rows(by_seat: np.ndarray, start: int, stop: int) -> None:
    """Zero some rows of a contiguous float32 array.

    It does so in one flat loop. A short loop for each row would slow a step by about a twentieth.
    """
    flat = array_at(np.int64(by_seat.ctypes.data), by_seat.size, np.float32)
    seats = by_seat.shape[1]
    for index in range(start * seats, stop * seats):
        flat[index] = 0


@compiled(inline=True)
def _report_ending(
    deal: Deal, reward: int, row: int, rewards: np.ndarray, scores: np.ndarray, ended: Deals
) -> None:
    """Write the scores of a row that is over and paid, and copy its deal if `ended` has rows."""
    for seat in range(deal.players):
        # The final reward is the score, which then need not be worked out again.
        scores[row, seat] = rewards[row, seat] if reward == FINAL else score(deal, seat)
    if len(ended) > 0:
        copy_record(deal, ended[row])


@compiled
def step_every_seat(
    deals: Deals,
    cards: np.ndarray,
    reward: int,
    ledgers: Records,
    rewards: np.ndarray,
    terminated: np.ndarray,
    scores: np.ndarray,
    ended: Deals,
    shown: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    start: int,
    stop: int,
) -> None:
    """A step without opponents: take each row's card, pay, and deal again where a deal ended.

    If the arrays in `shown` have rows, they get each next mover and what `show_cards` writes. That
    saves a second pass over the deals.
    """
    movers, observations, masks, legal = shown
    _clear_rows(rewards, start, stop)
    _clear_rows(scores, start, stop)
    for row in range(start, stop):
        deal = deals[row]
        before_action(deal, reward, ledgers, row)
        act(deal, cards[row])
        if len(ledgers) > 0 or deal.phase == OVER:
            pay(deal, reward, ledgers, row, rewards[row])
        terminated[row] = deal.phase == OVER
        if deal.phase == OVER:
            _report_ending(deal, reward, row, rewards, scores, ended)
            start_deal(deal, NOBODY)
        if len(observations) > 0:
            movers[row] = deal.player
            show_row(deal, deal.player, row, observations, masks, legal)


@compiled
def act_for_caller(
    deals: Deals,
    cards: np.ndarray,
    reward: int,
    ledgers: Records,
    lineups: np.ndarray,
    skip_forced: bool,
    start: int,
    stop: int,
) -> None:
    """Begin a step against opponents: take the caller's cards. A row with NO_CARD sits it out."""
    for row in range(start, stop):
        if cards[row] != NO_CARD:
            deal = deals[row]
            before_action(deal, reward, ledgers, row)
            # A new deal seats CALLER, so that even a forced first decision is the caller's own.
            lineups[row, deal.player] = CALLER_UNLESS_FORCED if skip_forced else CALLER
            act(deal, cards[row])


@compiled
def pay_rows(
    deals: Deals,
    cards: np.ndarray,
    reward: int,
    ledgers: Records,
    rewards: np.ndarray,
    terminated: np.ndarray,
    scores: np.ndarray,
    ended: Deals,
    start: int,
    stop: int,
) -> None:
    """End a step against opponents, once they have moved: pay for all since `act_for_caller`."""
    _clear_rows(rewards, start, stop)
    _clear_rows(scores, start, stop)
    for row in range(start, stop):
        deal = deals[row]
        if cards[row] != NO_CARD:
            pay(deal, reward, ledgers, row, rewards[row])
        terminated[row] = deal.phase == OVER
        if deal.phase == OVER:
            _report_ending(deal, reward, row, rewards, scores, ended)
