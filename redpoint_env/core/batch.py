"""Loops over many deals. Each works on a range of rows, so that threads can share the work."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch, write_plane
from redpoint_env.core.cards import DECK_SIZE, MAX_PLAYERS, only, points_of
from redpoint_env.core.compiled_agents import CALLER, MIND
from redpoint_env.core.dealing import start_deal
from redpoint_env.core.encode import write_basic, write_feature_rows, write_history
from redpoint_env.core.generator import any_of, branch, fraction
from redpoint_env.core.rewards import FINAL, pay, potentials
from redpoint_env.core.settlement import score
from redpoint_env.core.state import NOBODY, OVER, Deal, seat_after
from redpoint_env.core.turn import act, legal_cards, legal_for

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
def list_legal(deals: np.ndarray, legal: np.ndarray) -> None:
    for row in range(len(deals)):
        legal[row] = legal_cards(deals[row])


@compiled
def first_illegal(legal: np.ndarray, actions: np.ndarray) -> int:
    """The first row whose action is not in its set of legal cards, or ALL_LEGAL."""
    for row in range(len(legal)):
        if actions[row] < 0 or actions[row] >= DECK_SIZE or not legal[row] & only(actions[row]):
            return row
    return ALL_LEGAL


@compiled
def draw_actions(legal: np.ndarray, minds: np.ndarray, actions: np.ndarray) -> None:
    for row in range(len(legal)):
        actions[row] = any_of(minds[0], legal[row])


@compiled
def step_every_seat(
    deals: np.ndarray,
    legal: np.ndarray,
    actions: np.ndarray,
    reward: int,
    observations: np.ndarray,
    masks: np.ndarray,
    players: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Act, pay, start the next deal where one ended, and show each deal to its mover."""
    before, paid = scratch(MAX_PLAYERS, np.float64), scratch(MAX_PLAYERS, np.float64)
    for row in range(start, stop):
        deal = deals[row]
        if reward == FINAL:
            for seat in range(MAX_PLAYERS):
                before[seat] = 0
        else:
            potentials(deal, reward, before)
        act(deal, actions[row])
        terminated[row] = deal.phase == OVER
        pays = reward != FINAL or deal.phase == OVER
        if pays:
            pay(deal, reward, before, paid)
        for seat in range(deal.players):
            rewards[row, seat] = paid[seat] if pays else 0
        if deal.phase == OVER:
            start_deal(deal, NOBODY)
        _show(deal, row, legal, observations, masks, players)


@compiled(inline=True)
def _show(
    deal: Deal,
    row: int,
    legal: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
    players: np.ndarray,
) -> None:
    legal[row] = legal_cards(deal)
    players[row] = deal.player
    write_plane(legal[row], masks, row * DECK_SIZE)
    write_basic(deal, deal.player, observations[row], 0)


@compiled
def show_movers(
    deals: np.ndarray,
    legal: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
    players: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        _show(deals[row], row, legal, observations, masks, players)


@compiled
def show_seats(
    deals: np.ndarray, seats: np.ndarray, observations: np.ndarray, masks: np.ndarray
) -> None:
    for row in range(len(deals)):
        write_plane(legal_for(deals[row], seats[row]), masks, row * DECK_SIZE)
        write_basic(deals[row], seats[row], observations[row], 0)


@compiled
def add_history(deals: np.ndarray, seats: np.ndarray, observations: np.ndarray, at: int) -> None:
    for row in range(len(deals)):
        write_history(deals[row], seats[row], observations[row][at:])


@compiled
def add_features(deals: np.ndarray, seats: np.ndarray, observations: np.ndarray, at: int) -> None:
    for row in range(len(deals)):
        write_feature_rows(deals[row], seats[row], observations[row][at:])


@compiled
def act_rows(deals: np.ndarray, actions: np.ndarray, reward: int, before: np.ndarray) -> None:
    """Note each seat's potential for `pay_rows`, where it is NaN, and take the actions."""
    for row in range(len(deals)):
        if np.isnan(before[row, 0]):
            potentials(deals[row], reward, before[row])
        act(deals[row], actions[row])


@compiled
def pay_rows(
    deals: np.ndarray, reward: int, before: np.ndarray, rewards: np.ndarray, terminated: np.ndarray
) -> None:
    paid = scratch(MAX_PLAYERS, np.float64)
    for row in range(len(deals)):
        pay(deals[row], reward, before[row], paid)
        for seat in range(deals[row].players):
            rewards[row, seat] = paid[seat]
        terminated[row] = deals[row].phase == OVER
        if terminated[row]:
            before[row, 0] = np.nan


@compiled
def caller_seat(lineup: np.ndarray) -> int:
    seat = 0
    while lineup[seat] != CALLER:
        seat += 1
    return seat


@compiled
def seat_opponents(
    deal: Deal, lineup: np.ndarray, dice: Any, seat: int, choices: np.ndarray, shares: np.ndarray
) -> None:
    """Put the caller in a seat, and after it one of the `choices`, drawn by cumulative share."""
    mind = scratch(1, MIND)[0]
    mind.rng = dice
    ticket, choice = fraction(mind), 0
    while choice < len(shares) - 1 and ticket >= shares[choice]:
        choice += 1
    lineup[seat] = CALLER
    for places in range(1, deal.players):
        lineup[seat_after(deal, seat, places)] = choices[choice, places - 1]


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
def restart_rows(
    deals: np.ndarray,
    lineups: np.ndarray,
    dice: np.ndarray,
    rotate: bool,
    choices: np.ndarray,
    shares: np.ndarray,
    ended: np.ndarray,
) -> None:
    """Start the next deal in each finished row, keeping the old one if `ended` has rows."""
    for row in range(len(deals)):
        deal = deals[row]
        if deal.phase == OVER:
            seat = caller_seat(lineups[row])
            if len(ended):
                copy_record(deal, ended[row])
            start_deal(deal, NOBODY)
            dice[row] = branch(dice[row], NOBODY)
            seat = seat_after(deal, seat, 1 if rotate else 0)
            seat_opponents(deal, lineups[row], dice[row], seat, choices, shares)


@compiled
def results(deals: np.ndarray, seats: np.ndarray, points: np.ndarray, scores: np.ndarray) -> None:
    """One seat's points and score in each finished deal."""
    for row in range(len(deals)):
        points[row] = points_of(deals[row].piles[seats[row]], deals[row].players)
        scores[row] = score(deals[row], seats[row])
