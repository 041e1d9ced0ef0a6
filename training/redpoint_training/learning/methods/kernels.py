"""Expert iteration's teacher: what each legal card is worth, by paired rollouts.

Rollouts keep the opponents' true hands and reshuffle the stock. Over many positions the true hands
are draws from the right beliefs, so the network learns to infer hands without a model of them.
"""

from typing import Any

import numpy as np

from redpoint_agents.kernels.network import advantage_over, score_rows
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, count, lowest, scratch
from redpoint_env.core.encodings.features import WIDTH as FEATURES
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY, infer
from redpoint_env.core.hidden.knowledge import conceal
from redpoint_env.core.hidden.worlds import (
    SAMPLER,
    Sampler,
    discount_cards,
    prepare_sampler,
    reshuffle_stock,
    sample_world,
)
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.policies.signature import CALLER, MIND, POLICY, Mind, decide
from redpoint_env.core.rules.cards import MAX_PLAYERS, Card, nth, without_lowest
from redpoint_env.core.rules.generator import any_of, fraction
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, MAX_LEGAL, Deal
from redpoint_env.core.rules.turn import act, legal_cards

LESSON = np.dtype(
    [
        ("network", np.int64),  # The address of the learner's weights; 0 before it has any.
        ("rollouts", np.int64),
        ("learned_rollouts", np.int64),
        ("exploration", np.float64),
    ],
    align=True,
)
Lesson = Any

# Where the hands are not redrawn, their luck remains however many rollouts there are.
_FEWER_IN_FIXED_HANDS = 3


@compiled(inline=True)
def _rollout_choice(
    deal: Deal, seat: int, rollers: np.ndarray, network: int, mind: Mind, credit: np.ndarray
) -> Card:
    """The mover's card, by its roller.

    With a network, `credit` adds up how much more `seat` should expect from following it instead.
    """
    roller = rollers[deal.player]
    card = greediest(deal) if roller.is_greedy else decide(roller, deal, mind.rng)
    if network and deal.player == seat:
        credit[0] += advantage_over(deal, network, card)
    return card


_roll_out = play_out_by(_rollout_choice)


@compiled
def _prepare_redraws(deal: Deal, view: Deal, sampler: Sampler) -> None:
    """Against `greedy` the beliefs are exact, so the hands can be redrawn too, for less noise."""
    beliefs = scratch(1, BELIEFS)[0]
    conceal(deal, deal.player, view)
    prepare_sampler(view, sampler)
    infer(view, deal.player, beliefs)
    discount_cards(view, sampler, beliefs.passed_up[GREEDY], 0.0)


@compiled
def _label(
    deal: Deal, rollers: np.ndarray, redraw: bool, lesson: Lesson, mind: Mind, labels: np.ndarray
) -> None:
    deals, sampler = scratch(3, DEAL), scratch(1, SAMPLER)[0]
    view, world, ending = deals[0], deals[1], deals[2]
    seat, legal, credit = deal.player, legal_cards(deal), scratch(1, np.float64)
    if redraw:
        _prepare_redraws(deal, view, sampler)
    for place in range(count(legal)):
        labels[place] = 0
    rollouts = lesson.rollouts if redraw else -(-lesson.rollouts // _FEWER_IN_FIXED_HANDS)
    for rollout in range(rollouts):
        if not (redraw and sample_world(view, sampler, mind, world)):
            copy_record(deal, world)
            reshuffle_stock(world, seat, mind)
        network = lesson.network if rollout < lesson.learned_rollouts else 0
        cards = legal
        for place in range(count(legal)):
            copy_record(world, ending)
            act(ending, lowest(cards))
            credit[0] = 0
            _roll_out(ending, seat, rollers, network, mind, credit)
            labels[place] += score(ending, seat) / rollouts
            if network:
                labels[place] += credit[0] / min(lesson.learned_rollouts, rollouts)
            cards = without_lowest(cards)


@compiled
def label_rows(
    deals: np.ndarray,
    lineups: np.ndarray,
    rollers: np.ndarray,
    observed: np.ndarray,
    at: int,
    lessons: np.ndarray,
    key: np.uint64,
    features: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    actions: np.ndarray,
) -> int:
    """Label each deal's position and choose the learner's move; return the rows written.

    `rollers` has an entry for each agent of the line-ups. A position's features
    are in `observed`, from column `at`.
    """
    lesson, mind = lessons[0], scratch(1, MIND)[0]
    seated, scores = scratch(MAX_PLAYERS, POLICY), scratch(MAX_LEGAL, np.float32)
    mind.rng, written = key, 0
    for row in range(len(deals)):
        deal, redraw = deals[row], True
        for seat in range(deal.players):
            agent = lineups[row, seat]
            if agent <= CALLER:
                seated[seat].is_greedy = True
            else:
                copy_record(rollers[agent], seated[seat])
                redraw &= rollers[agent].is_greedy
        legal = legal_cards(deal)
        counts[row] = size = count(legal)
        source, destination = observed[row][at:], features[written * FEATURES :]
        for index in range(size * FEATURES):
            destination[index] = source[index]
        _label(deal, seated, redraw, lesson, mind, labels[written:])
        written += size
        if fraction(mind) < lesson.exploration:
            actions[row] = any_of(mind, legal)
        elif lesson.network:
            score_rows(lesson.network, source, size, scores)
            best = 0
            for place in range(size):
                best = place if scores[place] > scores[best] else best
            actions[row] = nth(legal, best)
        else:
            actions[row] = greediest(deal)
    return written
