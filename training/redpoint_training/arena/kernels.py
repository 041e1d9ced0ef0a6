"""The arena's loops: dealing for two sets of rules, and results net of luck."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.knowledge import recorded_action, rewind
from redpoint_env.core.policies.playout import finish_greedily, play_out_by
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, NO_CARD, Card, only
from redpoint_env.core.rules.dealing import PLAYABLE, draw_for_lead, lay_out, redeal_reason
from redpoint_env.core.rules.generator import branch, shuffle
from redpoint_env.core.rules.settlement import has_no_points, score, win_share
from redpoint_env.core.rules.state import (
    DEAL,
    LAST_TURN,
    MOVES,
    OVER,
    TURNS,
    Deal,
    flips_made,
    order_of,
    seat_after,
)
from redpoint_env.core.rules.turn import act, legal_cards

# The columns of a deal's outcome for one place at the table. The first five are means over its
# seatings; then come its score in each order of play, and the leader, who makes an order a seat.
ADJUSTED, RAW, WIN, DOUBLE_RED_FIVE, NO_POINTS, BY_ORDER = range(6)
LEADER = BY_ORDER + MAX_PLAYERS
COLUMNS = LEADER + 1
# A game is stored as its moves alone, so that the core's record of a deal is free to change.
MOVES_OF_A_GAME = np.dtype([("plays", np.int8, TURNS), ("targets", np.int8, MOVES)])


@compiled
def start_shared_rows(deals: np.ndarray, twins: np.ndarray, key: np.uint64, first: int) -> None:
    """As `start_rows`, for two sets of rules at once: shuffle until neither would redeal."""
    deck = scratch(DECK_SIZE, np.int8)
    for row in range(len(deals)):
        deal, twin = deals[row], twins[row]
        deal.rng = branch(key, first + row)
        leader = draw_for_lead(deal)
        for card in range(DECK_SIZE):
            deck[card] = card
        while True:
            shuffle(deal, deck, 0, DECK_SIZE)
            lay_out(deal, deck, leader)
            lay_out(twin, deck, leader % twin.players)
            if redeal_reason(deal) == PLAYABLE and redeal_reason(twin) == PLAYABLE:
                break


@compiled
def _add_ending(deal: Deal, action: Card, seat: int, weight: float, sums: np.ndarray) -> None:
    """Add each place's score, from a seat on, if this action is taken and all are then greedy."""
    ending = scratch(1, DEAL)[0]
    copy_record(deal, ending)
    act(ending, action)
    finish_greedily(ending)
    for place in range(len(sums)):
        sums[place] += weight * score(ending, seat_after(ending, seat, place))


@compiled
def _subtract_luck(deal: Deal, seat: int, key: Any, reshuffles: int, sums: np.ndarray) -> None:
    """Take away the part of each place's score that came from the order of the stock.

    Wherever anyone departed from greedy's card, the departure changed the score that greedy play
    would end with. Its luck is that change under the true stock, less its mean over the true
    stock and some reshuffles. No player knew the stock, so the true order is one more reshuffle,
    and the luck has mean zero. The changes under the true stock add up to the score less greedy's.
    """
    replay, world = scratch(1, DEAL)[0], scratch(1, DEAL)[0]
    rewind(deal, replay)
    share, has_departed = 1 / (reshuffles + 1), False
    while replay.phase != OVER:
        action, greedy = recorded_action(replay, deal), greediest(replay)
        if action != greedy:
            if not has_departed:
                _add_ending(replay, greedy, seat, 1 - share, sums)
                has_departed = True
            copy_record(replay, world)
            world.rng = branch(key, replay.turn * OVER + replay.phase)
            for _ in range(reshuffles):
                # The bottom card stays, since any earlier move may have depended on the peek. It
                # stays without a peek too, so that games under both rules share their reshuffles.
                shuffle(world, world.stock, flips_made(world), LAST_TURN)
                _add_ending(world, action, seat, share, sums)
                _add_ending(world, greedy, seat, -share, sums)
        act(replay, action)
    for place in range(len(sums) if has_departed else 0):
        sums[place] -= (1 - share) * score(deal, seat_after(deal, seat, place))


@compiled
def judge_rows(
    games: np.ndarray,
    seats: np.ndarray,
    key: np.uint64,
    first: int,
    reshuffles: int,
    outcomes: np.ndarray,
) -> None:
    """Add up each deal's outcomes from its finished games, one for each of its `seats`."""
    seatings, places = seats.shape[1], outcomes.shape[1]
    for index in range(len(outcomes)):
        for seating in range(seatings):
            game, lead = games[index * seatings + seating], seats[index, seating]
            if reshuffles:  # One key for all seatings, so that equal games cancel.
                adjusted = outcomes[index, :, ADJUSTED]
                _subtract_luck(game, lead, branch(key, first + index), reshuffles, adjusted)
            for place in range(places):
                outcome, seat = outcomes[index, place], seat_after(game, lead, place)
                outcome[BY_ORDER + order_of(game, seat)] = score(game, seat)
                outcome[ADJUSTED] += score(game, seat)
                outcome[RAW] += score(game, seat)
                outcome[WIN] += win_share(game, seat)
                outcome[DOUBLE_RED_FIVE] += game.five_owner == seat
                outcome[NO_POINTS] += game.no_points_bonus != 0 and has_no_points(game, seat)
                outcome[LEADER] = game.leader
        for place in range(places):
            for column in range(BY_ORDER):
                # Fractions that cancel leave a rounding error, which must not pass for a result.
                total = outcomes[index, place, column]
                outcomes[index, place, column] = total / seatings if abs(total) > 1e-9 else 0.0


def moves_of(deals: np.ndarray) -> np.ndarray:
    return deals[["plays", "targets"]].astype(MOVES_OF_A_GAME)


@compiled(inline=True)
def _recorded_if_legal(replay: Deal, moves: Any) -> Card:
    card = recorded_action(replay, moves)
    return card if 0 <= card < DECK_SIZE and legal_cards(replay) & only(card) else NO_CARD


_replay = play_out_by(_recorded_if_legal)


@compiled
def replay_rows(deals: np.ndarray, moves: np.ndarray) -> bool:
    """Finish fresh deals by their `plays` and `targets`; say whether every move was legal."""
    for row in range(len(deals)):
        _replay(deals[row], moves[row])
        if deals[row].phase != OVER:
            return False
    return True
