"""Expert iteration's labels: what each legal card is worth, by paired rollouts.

Rollouts keep the opponents' true hands and reshuffle the stock. Over many positions the true hands
are draws from the right beliefs, so the network learns to infer hands without a model of them.

In a rollout the learner plays as `greedy`, which is fast. Some rollouts also add up how much the
network prefers its own card at each of those decisions. By the performance-difference lemma, that
*correction* turns `greedy`'s score into an estimate of the network's.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.kernels.counter import USUAL_WEIGHTS, count_cards
from redpoint_agents.kernels.network import Floats, advantage_over, follow_network, score_rows
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, count, scratch
from redpoint_env.compiler.records import Key, Records, record_type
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
from redpoint_env.core.policies.signature import CALLER, POLICY, WORKSPACE, Workspace, decide
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import MAX_PLAYERS, Card, Cards, contains, only
from redpoint_env.core.rules.generator import any_of, fraction
from redpoint_env.core.rules.settlement import has_no_points, score
from redpoint_env.core.rules.state import DEAL, MAX_LEGAL, TURNS, Deal, Deals
from redpoint_env.core.rules.turn import act, legal_cards
from redpoint_env.seats.players import Player
from redpoint_training.learning.methods.kernels.exploring import explores_until, least_gainful


class Settings:
    """How to label. All but the first are the run's settings of the same names."""

    network: int  # The address of the learner's weights; 0 before it has any.
    rollouts: int
    learned_rollouts: int
    cards: int
    exploring: float


SETTINGS = record_type(Settings)

# Where the hands are not redrawn, their luck remains however many rollouts there are.
_FEWER_IN_FIXED_HANDS = 3
_NEAR = 2.0  # A card that the network has so many points behind is tried half as often.
_RANDOM_MOVES = 0.03  # The chance that the learner plays any card.


def policies_of(players: Sequence[Player]) -> Records:
    """The records of some compiled players, which are good for as long as those live."""
    return np.array([player.policy() for player in players], POLICY)


@compiled
def count_cards_for_network(view: Deal, workspace: Workspace) -> Card:
    """A quick rollout policy for a network: `counter`, unless it may want no points."""
    if view.no_points_bonus and has_no_points(view, view.player):
        return follow_network(view, workspace)
    return count_cards(view, workspace, USUAL_WEIGHTS)


@compiled(inline=True)
def _rollout_choice(
    deal: Deal,
    learner: int,
    rollout_policies: Records,
    network: int,
    workspace: Workspace,
    correction: NDArray[np.float64],
) -> Card:
    """The mover's card, by its rollout policy. With a network, add to the learner's correction."""
    policy = rollout_policies[deal.player]
    card = greediest(deal) if policy.is_greedy else decide(policy, deal, workspace.rng)
    if network and deal.player == learner:
        correction[0] += advantage_over(deal, network, card)
    return card


_roll_out = play_out_by(_rollout_choice)


@compiled
def _prepare_redraws(deal: Deal, view: Deal, sampler: Sampler) -> None:
    """Make the mover's view, and a sampler of the hands that `greedy` opponents may hold.

    Against `greedy` the beliefs are exact, so the hands can be redrawn too, for less noise.
    """
    beliefs = scratch(1, BELIEFS)[0]
    conceal(deal, deal.player, view)
    prepare_sampler(view, sampler)
    infer(view, deal.player, beliefs)
    discount_cards(view, sampler, beliefs.passed_up[GREEDY], 0.0)


@compiled
def _worth_trying(legal: Cards, most: int, workspace: Workspace) -> Cards:
    """The best card by `workspace.values`, and others by chance, but those near it more often."""
    best = best_valued(legal, workspace)
    tried = only(best)
    for _ in range(min(most, count(legal)) - 1):
        # A draw in one pass: each card replaces the choice by its share of the odds so far.
        total = 0.0
        drawn = best
        for card in each(legal & ~tried):
            odds = 1 / (_NEAR + workspace.values[best] - workspace.values[card])
            total += odds
            if fraction(workspace) * total <= odds:
                drawn = card
        tried |= only(drawn)
    return tried


@compiled
def _label(
    deal: Deal,
    rollout_policies: Records,
    redraws_hands: bool,
    settings: Settings,
    workspace: Workspace,
    labels: Floats,
) -> None:
    """Write the label of each legal card, lowest first. A card that is not tried gets NaN."""
    view = scratch(1, DEAL)[0]
    world = scratch(1, DEAL)[0]
    ending = scratch(1, DEAL)[0]
    sampler = scratch(1, SAMPLER)[0]
    correction = scratch(1, np.float64)
    seat = deal.player
    legal = legal_cards(deal)
    tried = _worth_trying(legal, settings.cards, workspace) if settings.network else legal
    for place, card in enumerate(each(legal)):
        labels[place] = 0 if contains(tried, card) else np.nan

    rollouts = settings.rollouts
    if redraws_hands:
        _prepare_redraws(deal, view, sampler)
    else:
        rollouts = (rollouts + _FEWER_IN_FIXED_HANDS - 1) // _FEWER_IN_FIXED_HANDS

    for rollout in range(rollouts):
        is_redrawn = redraws_hands and sample_world(view, sampler, workspace, world)
        if not is_redrawn:
            copy_record(deal, world)
            reshuffle_stock(world, seat, workspace)
        network = settings.network if rollout < settings.learned_rollouts else 0
        for card in each(tried):
            place = count(legal & (only(card) - 1))  # The legal cards below it.
            copy_record(world, ending)
            act(ending, card)
            correction[0] = 0
            _roll_out(ending, seat, rollout_policies, network, workspace, correction)
            labels[place] += score(ending, seat) / rollouts
            if network:
                labels[place] += correction[0] / min(settings.learned_rollouts, rollouts)


@compiled
def _learners_card(deal: Deal, settings: Settings, workspace: Workspace) -> Card:
    """The card that the learner plays on with. The workspace holds its network's values."""
    if fraction(workspace) < _RANDOM_MOVES:
        return any_of(workspace, legal_cards(deal))
    if deal.turn < explores_until(deal, settings.exploring, TURNS):
        return least_gainful(deal, workspace)
    if settings.network:
        return best_valued(legal_cards(deal), workspace)
    return greediest(deal)


@compiled(inline=True)
def _seat_rollout_policies(
    deal: Deal, lineup: NDArray[np.int8], rollout_policies: Records, seated: Records
) -> bool:
    """Put each seat's rollout policy in `seated`, and return whether all of them are `greedy`."""
    are_all_greedy = True
    for seat in range(deal.players):
        agent = lineup[seat]
        if agent <= CALLER:  # The learner.
            seated[seat].is_greedy = True
        else:
            copy_record(rollout_policies[agent], seated[seat])
            are_all_greedy &= rollout_policies[agent].is_greedy
    return are_all_greedy


@compiled
def label_rows(
    deals: Deals,
    lineups: NDArray[np.int8],
    rollout_policies: Records,
    observations: NDArray[np.int8],
    features_start: int,
    settings_array: Records,
    rng_key: Key,
    features: NDArray[np.int8],
    labels: Floats,
    counts: NDArray[np.int64],
    actions: NDArray[np.int64],
) -> int:
    """Label each deal's position, and choose the learner's action there.

    `rollout_policies` has one for each agent of the line-ups. A position's features are in its
    observation, from the column `features_start`. The last four arrays are written: `features` and
    `labels` for each legal card, and `counts` and `actions` for each deal. It returns how many
    cards that came to.
    """
    settings = settings_array[0]
    seated = scratch(MAX_PLAYERS, POLICY)
    scores = scratch(MAX_LEGAL, np.float32)
    workspace = scratch(1, WORKSPACE)[0]
    workspace.rng = rng_key
    written = 0
    for row in range(len(deals)):
        deal = deals[row]
        legal = legal_cards(deal)
        counts[row] = count(legal)
        observed = observations[row][features_start:]
        kept = features[written * FEATURES :]
        for index in range(count(legal) * FEATURES):
            kept[index] = observed[index]
        if settings.network:
            score_rows(settings.network, observed, count(legal), scores)
            for place, card in enumerate(each(legal)):
                workspace.values[card] = scores[place]
        are_all_greedy = _seat_rollout_policies(deal, lineups[row], rollout_policies, seated)
        _label(deal, seated, are_all_greedy, settings, workspace, labels[written:])
        actions[row] = _learners_card(deal, settings, workspace)
        written += count(legal)
    return written
