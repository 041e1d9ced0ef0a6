"""The arena's compiled loops: dealing for two sets of rules, scoring, and replaying stored games.

A deal is played once for each *seating*, with the agents moved round the table. A *place* follows
an agent through those: it counts seats from the one that the first scored agent has in a game.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.compiler.records import Key, Records
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.knowledge import Moves, recorded_action, rewind
from redpoint_env.core.policies.playout import finish_greedily, play_out_by
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, NO_CARD, Card, contains
from redpoint_env.core.rules.dealing import PLAYABLE, draw_for_lead, lay_out, redeal_reason
from redpoint_env.core.rules.generator import branch, shuffle
from redpoint_env.core.rules.settlement import ROUNDING, has_no_points, score, win_share
from redpoint_env.core.rules.state import (
    DEAL,
    LAST_TURN,
    MOVES,
    OVER,
    TURNS,
    Deal,
    Deals,
    flips_made,
    moment,
    order_of,
    seat_after,
)
from redpoint_env.core.rules.turn import act, legal_cards

# The columns of a deal's outcome for one place. The first five are means over its seatings.
ADJUSTED = 0  # The score, less the luck of the stock.
RAW = 1  # The score.
WIN = 2  # The share of first place.
DOUBLE_RED_FIVE = 3  # Whether it earned that bonus.
NO_POINTS = 4  # Whether it earned that bonus.
BY_ORDER = 5  # From here, the score that it made in each order of play.
LEADER = BY_ORDER + MAX_PLAYERS  # The deal's leader, by which an order can be turned into a seat.
COLUMNS = LEADER + 1

# A game is stored as its moves alone, so that the core's record of a deal is free to change.
MOVES_OF_A_GAME = np.dtype([("plays", np.int8, TURNS), ("targets", np.int8, MOVES)])


@compiled
def start_shared_rows(deals: Deals, twins: Deals, rng_key: Key, first: int) -> None:
    """Start the deals that are numbered from `first` under a key, for two sets of rules at once.

    Each deal and its twin get one deck, which is shuffled until neither's rules would redeal it.
    """
    deck = scratch(DECK_SIZE, np.int8)
    for row in range(len(deals)):
        deal = deals[row]
        twin = twins[row]
        deal.rng = branch(rng_key, first + row)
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
def _add_ending(deal: Deal, action: Card, first_seat: int, weight: float, sums: np.ndarray) -> None:
    """Add up each place's weighted score, if this action is taken and all are then greedy."""
    ending = scratch(1, DEAL)[0]
    copy_record(deal, ending)
    act(ending, action)
    finish_greedily(ending)
    for place in range(len(sums)):
        sums[place] += weight * score(ending, seat_after(ending, first_seat, place))


@compiled
def _subtract_luck(
    game: Deal, first_seat: int, rng_key: Key, reshuffles: int, sums: np.ndarray
) -> None:
    """Subtract from each place's sum the part of its score that came from the order of the stock.

    This is a control variate. A *departure* is an action other than `greedy`'s, and its *effect* is
    how it changes the score with which greedy play would end. Its luck is its effect under the true
    stock, less its mean effect over the true stock and some reshuffles. No player knew the stock,
    so the true order is just one more reshuffle, and the luck has mean zero.

    The effects under the true stock need not be played out one by one. They add up to the game's
    score, less the score of greedy play from the first departure.
    """
    reshuffle_weight = 1 / (reshuffles + 1)
    true_weight = 1 - reshuffle_weight  # The true stock's effect, less its own share of the mean.
    replay = scratch(1, DEAL)[0]
    world = scratch(1, DEAL)[0]
    rewind(game, replay)
    has_departed = False
    while replay.phase != OVER:
        action = recorded_action(replay, game)
        greedy_action = greediest(replay)
        if action != greedy_action:
            if not has_departed:
                _add_ending(replay, greedy_action, first_seat, true_weight, sums)
                has_departed = True
            copy_record(replay, world)
            world.rng = branch(rng_key, moment(replay))
            for _ in range(reshuffles):
                # The bottom card stays, since any earlier move may have depended on the peek. It
                # stays without a peek too, so that games under both rules share their reshuffles.
                shuffle(world, world.stock, flips_made(world), LAST_TURN)
                _add_ending(world, action, first_seat, reshuffle_weight, sums)
                _add_ending(world, greedy_action, first_seat, -reshuffle_weight, sums)
        act(replay, action)
    if has_departed:
        for place in range(len(sums)):
            sums[place] -= true_weight * score(game, seat_after(game, first_seat, place))


@compiled
def _add_result(game: Deal, seat: int, outcome: np.ndarray) -> None:
    """Add a seat's result in one finished game to the outcome of its place."""
    seat_score = score(game, seat)
    outcome[ADJUSTED] += seat_score
    outcome[RAW] += seat_score
    outcome[WIN] += win_share(game, seat)
    if game.five_owner == seat:
        outcome[DOUBLE_RED_FIVE] += 1
    if game.no_points_bonus and has_no_points(game, seat):
        outcome[NO_POINTS] += 1
    outcome[BY_ORDER + order_of(game, seat)] = seat_score
    outcome[LEADER] = game.leader


@compiled
def write_outcomes(
    games: Deals, seats: np.ndarray, rng_key: Key, first: int, reshuffles: int, outcomes: np.ndarray
) -> None:
    """Work out each deal's outcomes from its finished games, which lie together in `games`.

    The deals are numbered from `first`. `seats` has the seat of place 0, by deal and seating.
    `outcomes` is by deal, place and column, and comes as zeros.
    """
    seatings = seats.shape[1]
    places = outcomes.shape[1]
    for row in range(len(outcomes)):
        deal_key = branch(rng_key, first + row)  # One for all seatings, so that equal games cancel.
        for seating in range(seatings):
            game = games[row * seatings + seating]
            first_seat = seats[row, seating]
            if reshuffles > 0:
                _subtract_luck(game, first_seat, deal_key, reshuffles, outcomes[row, :, ADJUSTED])
            for place in range(places):
                _add_result(game, seat_after(game, first_seat, place), outcomes[row, place])
        for place in range(places):
            for column in range(BY_ORDER):
                # Fractions that cancel leave a rounding error, which must not pass for a result.
                total = outcomes[row, place, column]
                outcomes[row, place, column] = total / seatings if abs(total) > ROUNDING else 0.0


def moves_of(deals: Deals) -> Records:
    """The moves of some games, as they are stored: an array of MOVES_OF_A_GAME."""
    return deals[["plays", "targets"]].astype(MOVES_OF_A_GAME)


@compiled(inline=True)
def _recorded_if_legal(replay: Deal, moves: Moves) -> Card:
    """The next of a stored game's actions, or NO_CARD if a damaged file has an illegal one."""
    card = recorded_action(replay, moves)
    return card if contains(legal_cards(replay), card) else NO_CARD


_replay = play_out_by(_recorded_if_legal)


@compiled
def replay_rows(deals: Deals, moves: Records) -> bool:
    """Finish fresh deals by their stored moves, and say whether every move was legal."""
    for row in range(len(deals)):
        _replay(deals[row], moves[row])
        if deals[row].phase != OVER:
            return False
    return True
