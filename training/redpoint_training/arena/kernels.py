"""The arena's loops: dealing for two sets of rules, and results net of luck."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.knowledge import recorded_action, rewind
from redpoint_env.core.policies.playout import greedy_value, play_out_by
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, NO_CARD, Card, only
from redpoint_env.core.rules.dealing import PLAYABLE, draw_for_lead, lay_out, redeal_reason
from redpoint_env.core.rules.generator import branch, shuffle
from redpoint_env.core.rules.settlement import has_no_points, score, win_share
from redpoint_env.core.rules.state import DEAL, LAST_TURN, OVER, Deal, flips_made, order_of
from redpoint_env.core.rules.turn import act, legal_cards

# The columns of a deal's outcome. The first five are means over its seatings; then come the
# agent's score in each order of play, and the leader, who turns an order into a seat.
ADJUSTED, RAW, WIN, DOUBLE_RED_FIVE, NO_POINTS, BY_ORDER = range(6)
LEADER = BY_ORDER + MAX_PLAYERS
COLUMNS = LEADER + 1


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
def luck_of(deal: Deal, seat: int, key: Any, reshuffles: int) -> float:
    """The part of a seat's score in a finished deal that came from the order of the stock.

    Wherever anyone departed from greedy's card, the departure changed the score that greedy play
    would end with. Its luck is that change under the true stock, less its mean over the true
    stock and some reshuffles. No player knew the stock, so the true order is one more reshuffle,
    and the luck has mean zero.
    """
    replay, world = scratch(1, DEAL)[0], scratch(1, DEAL)[0]
    rewind(deal, replay)
    luck, value, has_value = 0.0, 0.0, False
    while replay.phase != OVER:
        action, greedy = recorded_action(replay, deal), greediest(replay)
        if action != greedy:
            before = value if has_value else greedy_value(replay, greedy, seat)
            value, has_value = greedy_value(replay, action, seat), True
            copy_record(replay, world)
            world.rng = branch(key, replay.turn * OVER + replay.phase)
            total = value - before
            for _ in range(reshuffles):
                # The bottom card stays, since any earlier move may have depended on the peek. It
                # stays without a peek too, so that games under both rules share their reshuffles.
                shuffle(world, world.stock, flips_made(world), LAST_TURN)
                total += greedy_value(world, action, seat) - greedy_value(world, greedy, seat)
            luck += value - before - total / (reshuffles + 1)
        act(replay, action)
    return luck


@compiled
def judge_rows(
    games: np.ndarray,
    seats: np.ndarray,
    key: np.uint64,
    first: int,
    reshuffles: int,
    outcomes: np.ndarray,
) -> None:
    """Add up each deal's outcome from its finished games, one for each of its `seats`."""
    seatings = seats.shape[1]
    for index in range(len(outcomes)):
        outcome, luck = outcomes[index], 0.0
        for seating in range(seatings):
            game, seat = games[index * seatings + seating], seats[index, seating]
            if reshuffles:  # One key for all seatings, so that equal games cancel.
                luck += luck_of(game, seat, branch(key, first + index), reshuffles)
            outcome[BY_ORDER + order_of(game, seat)] = score(game, seat)
            outcome[RAW] += score(game, seat)
            outcome[WIN] += win_share(game, seat)
            outcome[DOUBLE_RED_FIVE] += game.five_owner == seat
            outcome[NO_POINTS] += game.no_points_bonus != 0 and has_no_points(game, seat)
            outcome[LEADER] = game.leader
        outcome[ADJUSTED] = outcome[RAW] - luck
        for column in range(BY_ORDER):
            # Thirds that cancel leave a rounding error, which must not pass for a result.
            outcome[column] = outcome[column] / seatings if abs(outcome[column]) > 1e-9 else 0.0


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
