"""Search on top of a network: rollouts of its favourite cards, in worlds that fit the play."""

import numpy as np

from redpoint_agents.kernels.network import HEADER, WORLDS, score_cards
from redpoint_agents.kernels.pimc import average_rollouts
from redpoint_agents.kernels.solver import solve_ending
from redpoint_agents.kernels.values import best_valued
from redpoint_env.core.beliefs import BELIEFS, GREEDY, PASSED_UP_ODDS, SENSIBLE, infer
from redpoint_env.core.cards import DECK_SIZE, NO_CARDS, Card, is_single, only, without_lowest
from redpoint_env.core.jit import compiled
from redpoint_env.core.machine import array_at, count, lowest, scratch
from redpoint_env.core.policy import Mind
from redpoint_env.core.state import Deal
from redpoint_env.core.turn import legal_cards
from redpoint_env.core.worlds import SAMPLER, Sampler, count_ways, prepare_sampler

CONTENDING_GAP = 3.0  # Cards that the network puts further behind, in points, are not searched.
# Rollouts are noisy and play greedily, so their weight grows to a limit, half of it at this many.
ROLLOUT_WEIGHT, HALF_WEIGHT_WORLDS = 0.6, 256
_UNLIKELY = 0.05  # No reading makes a card less likely than this to be in a hand.


@compiled
def _weigh_by_beliefs(view: Deal, sampler: Sampler) -> None:
    """Read the opponents as greedy until one of them has shown otherwise."""
    beliefs, reading = scratch(1, BELIEFS)[0], GREEDY
    infer(view, view.viewer, beliefs)
    for other in range(view.players - 1):
        if beliefs.surprises[GREEDY, other]:
            reading = SENSIBLE
    for other in range(view.players - 1):
        cards = beliefs.passed_up[reading, other]
        while cards:
            sampler.odds[other, lowest(cards)] *= max(PASSED_UP_ODDS[reading], _UNLIKELY)
            cards = without_lowest(cards)
    count_ways(view, sampler)


@compiled
def search_guided(view: Deal, mind: Mind) -> Card:
    legal, worlds = legal_cards(view), array_at(mind.settings, HEADER, np.int32)[WORLDS]
    sampler, prior = scratch(1, SAMPLER)[0], scratch(DECK_SIZE, np.float64)
    prepare_sampler(view, sampler)
    if solve_ending(view, sampler, worlds, mind):
        return best_valued(legal, mind)
    score_cards(view, mind.settings, mind.values)
    best, cards, contenders = mind.values[best_valued(legal, mind)], legal, NO_CARDS
    while cards:
        card = lowest(cards)
        prior[card] = mind.values[card]
        if prior[card] > best - CONTENDING_GAP:
            contenders |= only(card)
        cards = without_lowest(cards)
    if is_single(contenders):
        return lowest(contenders)
    _weigh_by_beliefs(view, sampler)
    average_rollouts(view, sampler, contenders, worlds, mind)
    offset, cards = 0.0, contenders
    while cards:
        offset += (mind.values[lowest(cards)] - prior[lowest(cards)]) / count(contenders)
        cards = without_lowest(cards)
    weight = ROLLOUT_WEIGHT * worlds / (worlds + HALF_WEIGHT_WORLDS)
    while contenders:
        card = lowest(contenders)
        mind.values[card] = prior[card] + weight * (mind.values[card] - offset - prior[card])
        contenders = without_lowest(contenders)
    return best_valued(legal, mind)
