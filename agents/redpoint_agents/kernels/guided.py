"""Search on top of a network: where its best cards are close, rollouts are asked for a second view.

Each rival is rolled out beside the network's favourite, in worlds that fit the play so far. The
two estimates of their difference are weighted by their precision, and a rival is dropped as soon
as its place is clear.
"""

from typing import Any

import numpy as np

from redpoint_agents.kernels.counter import USUAL_WEIGHTS, count_cards
from redpoint_agents.kernels.network import HEADER, WORLDS, advantage_over, score_cards
from redpoint_agents.kernels.pimc import draw_world
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import array_at, copy_record, lowest, scratch
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY, SENSIBLE, infer
from redpoint_env.core.hidden.worlds import SAMPLER, Sampler, discount_cards, prepare_sampler
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.policies.signature import MIND, Mind
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import (
    DECK_SIZE,
    NO_CARDS,
    POINTS,
    Card,
    Cards,
    only,
    same_rank,
    without_lowest,
)
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, Deal
from redpoint_env.core.rules.turn import act, legal_cards

FIRST_TURN = 8  # Before it, the network errs least and rollouts cost most.
ROUND_WORLDS = 16  # The first of each round also credits the network's own later play.
CLEAR = 2.6  # A place is clear at this many standard errors.
# Variances of the difference between two cards, in points squared.
NETWORK_ERROR = 1.6
ROUND_NOISE = 30.0  # A first guess, which the rounds then outweigh.
MODEL_ERROR = (4.0, 0.01)  # By reading: what no number of rollouts removes.
# By reading, for a card that an opponent passed up. Any lower, and 12 such could underflow.
PASSED_UP_ODDS = (0.2, 0.001)

RIVAL = np.dtype([(name, np.float64) for name in ("prior", "total", "squares", "error")])
Rival = Any


@compiled(pasted=True)
def _weigh_by_beliefs(view: Deal, sampler: Sampler) -> int:
    """Read the opponents as greedy until one of them has shown otherwise; return the reading."""
    beliefs, reading = scratch(1, BELIEFS)[0], GREEDY
    prepare_sampler(view, sampler)
    infer(view, view.viewer, beliefs)
    for other in range(view.players - 1):
        if beliefs.surprises[GREEDY, other]:
            reading = SENSIBLE
    discount_cards(view, sampler, beliefs.passed_up[reading], PASSED_UP_ODDS[reading])
    return reading


@compiled(inline=True)
def _rollout_choice(
    deal: Deal, seat: int, reading: int, network: int, mind: Mind, credit: np.ndarray
) -> Card:
    """`counter` plays for opponents who are not greedy. `credit` adds up the network's edge."""
    is_own = deal.player == seat
    card = (
        greediest(deal) if is_own or reading == GREEDY else count_cards(deal, mind, USUAL_WEIGHTS)
    )
    if network and is_own:
        credit[0] += advantage_over(deal, network, card)
    return card


_roll_out = play_out_by(_rollout_choice)


@compiled(pasted=True)
def _rollout(world: Deal, card: Card, reading: int, network: int) -> float:
    """The mover's score after a card."""
    deal, mind, credit = scratch(1, DEAL)[0], scratch(1, MIND)[0], scratch(1, np.float64)
    copy_record(world, deal)
    act(deal, card)
    credit[0] = 0
    _roll_out(deal, world.player, reading, network, mind, credit)
    return score(deal, world.player) + ROUND_WORLDS * credit[0]


@compiled(pasted=True)
def _play_round(
    view: Deal, sampler: Sampler, reading: int, cards: Cards, mind: Mind, means: np.ndarray
) -> None:
    world = scratch(1, DEAL)[0]
    for card in range(DECK_SIZE):
        means[card] = 0
    for index in range(ROUND_WORLDS):
        draw_world(view, sampler, mind, world)
        left, network = cards, 0 if index else mind.settings
        while left:
            means[lowest(left)] += _rollout(world, lowest(left), reading, network) / ROUND_WORLDS
            left = without_lowest(left)


@compiled
def _updated(rival: Rival, difference: float, rounds: int, reading: int) -> float:
    """Take in one more round, and return how far the rival now seems ahead of the favourite."""
    rival.total += difference
    rival.squares += difference * difference
    mean = rival.total / rounds
    noise = (ROUND_NOISE + rival.squares - mean * rival.total) / rounds**2 + MODEL_ERROR[reading]
    weight = NETWORK_ERROR / (NETWORK_ERROR + noise)
    rival.error = np.sqrt(weight * noise)
    return rival.prior + weight * (mean - rival.prior)


@compiled
def _still_close(cards: Cards, favourite: Card, rivals: np.ndarray, mind: Mind) -> Cards:
    """Those of the rivals that could yet take the lead, or lose it."""
    close, field = NO_CARDS, cards | only(favourite)
    while cards:
        card = lowest(cards)
        gap = mind.values[card] - mind.values[best_valued(field ^ only(card), mind)]
        if abs(gap) < CLEAR * rivals[card].error:
            close |= only(card)
        cards = without_lowest(cards)
    return close


@compiled
def _first_twin(view: Deal, cards: Cards, card: Card) -> Card:
    """The lowest of these cards that has this one's rank and points, and so is worth the same."""
    twins = cards & same_rank(card)
    while POINTS[view.black_aces, lowest(twins)] != POINTS[view.black_aces, card]:
        twins = without_lowest(twins)
    return lowest(twins) if card != view.pending and lowest(twins) != view.pending else card


@compiled
def search_guided(view: Deal, mind: Mind) -> Card:
    legal, worlds = legal_cards(view), array_at(mind.settings, HEADER, np.int32)[WORLDS]
    score_cards(view, mind.settings, mind)
    favourite = _first_twin(view, legal, best_valued(legal, mind))
    rivals, others, cards = scratch(DECK_SIZE, RIVAL), NO_CARDS, legal ^ only(favourite)
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        others |= (_first_twin(view, legal, card) == card) << card
        rivals[card].prior = mind.values[card] - mind.values[favourite]
        rivals[card].total = rivals[card].squares = 0.0
        rivals[card].error = np.sqrt(NETWORK_ERROR)
    live = _still_close(others, favourite, rivals, mind)
    if live and view.turn >= FIRST_TURN:
        sampler, means = scratch(1, SAMPLER)[0], scratch(DECK_SIZE, np.float64)
        reading, rounds = _weigh_by_beliefs(view, sampler), 0
        # Against opponents whom rollouts model less well, they are soon as good as they will get.
        most = min(worlds / ROUND_WORLDS, ROUND_NOISE / MODEL_ERROR[reading])
        while live and rounds < most:
            _play_round(view, sampler, reading, live | only(favourite), mind, means)
            rounds += 1
            cards = live
            while cards:
                card, cards = lowest(cards), without_lowest(cards)
                lead = _updated(rivals[card], means[card] - means[favourite], rounds, reading)
                mind.values[card] = mind.values[favourite] + lead
            live &= _still_close(others, favourite, rivals, mind)
    cards = legal
    while cards:
        mind.values[lowest(cards)] = mind.values[_first_twin(view, legal, lowest(cards))]
        cards = without_lowest(cards)
    return best_valued(legal, mind)
