"""A search that checks a network's close choices by rollouts.

1. The network values each legal card, in points. Its best card is the favourite, and the others are
   the rivals. Of cards that differ only in suit, one stands for all.
2. The opponents' moves so far decide an assumption about how they play: GREEDY, or else SENSIBLE.
   Worlds are drawn in which they seldom hold a card that such a player would have preferred.
3. The favourite and each close rival are rolled out in the same batch of worlds, so that most of
   the luck cancels. `greedy` plays on for the seat, and `greedy` or `counter` for the opponents.
4. A rival's lead over the favourite now has two estimates, the network's and the rollouts'. They
   are weighted by their precision, as a normal prior is with a normal measurement.
5. A rival is dropped once it is clearly ahead of, or behind, the best of the other cards. Steps 3
   to 5 repeat until none is left or the worlds are spent. That is a race, in the sense of Maron and
   Moore ("Hoeffding Races", 1993).

The seat will really play on by the network, which is stronger than `greedy` but too slow for every
rollout. So the first world of each batch also measures a correction: at each of the seat's later
decisions, how far the network rates its own card above greedy's. By the performance-difference
lemma (Kakade and Langford, 2002), the sum of those is what the network would have scored more.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.kernels.counter import USUAL_WEIGHTS, count_cards
from redpoint_agents.kernels.network import HEADER, WORLDS, advantage_over, score_cards
from redpoint_agents.kernels.pimc import draw_world
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import array_at, copy_record, scratch
from redpoint_env.compiler.records import record_type
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY, SEARCH_ODDS, SENSIBLE, Beliefs, infer
from redpoint_env.core.hidden.worlds import SAMPLER, Sampler, discount_cards, prepare_sampler
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.policies.signature import WORKSPACE, Workspace
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARDS, POINTS, Card, Cards, only, same_rank
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, PLAY, Deal
from redpoint_env.core.rules.turn import act, legal_cards


class Tuning(NamedTuple):
    """The settings of a search. Its variances are of a rival's lead, in points squared."""

    first_turn: int  # Before it, the network plays alone.
    batch_worlds: int  # How many worlds a batch has.
    corrects_targets: bool  # Whether the correction counts targets, or only cards from the hand.
    clear_errors: float  # A gap is clear at this many standard errors.
    network_variance: float  # Of the network's estimate.
    world_variance: float = 480.0  # In one world. It is a first guess, which the batches outweigh.


# `expert_v0` searches by this, so it may not change.
_USUAL_TUNING = Tuning(
    first_turn=8, batch_worlds=16, corrects_targets=False, clear_errors=2.6, network_variance=1.6
)
# By assumption, SENSIBLE and then GREEDY: the variance that no number of rollouts removes, because
# the opponents do not play quite as the rollouts have them play.
_MODEL_VARIANCE = (4.0, 0.01)
_NO_NETWORK = 0  # In place of a network's address, for a rollout that measures no correction.


class Rival:
    """What is known of a card's lead over the favourite."""

    prior: float  # The network's estimate.
    total: float  # The sum of the batches' estimates.
    squares: float  # The sum of their squares.
    error: float  # The standard error of all those together.


RIVAL = record_type(Rival)


@compiled
def assumption_from(view: Deal, beliefs: Beliefs) -> int:
    """How the opponents are taken to play: GREEDY, until one of them has shown otherwise."""
    for other in range(view.players - 1):
        if beliefs.surprises[GREEDY, other] != NO_CARDS:
            return SENSIBLE
    return GREEDY


@compiled(inline=True)
def _rollout_policy(
    deal: Deal,
    seat: int,
    assumption: int,
    network: int,
    workspace: Workspace,
    correction: NDArray[np.float64],
    tuning: Tuning,
) -> Card:
    """The next card of a rollout. With a network, the seat's decisions add to `correction[0]`."""
    is_own = deal.player == seat
    if is_own or assumption == GREEDY:
        card = greediest(deal)
    else:
        card = count_cards(deal, workspace, USUAL_WEIGHTS)
    is_corrected = deal.phase == PLAY or tuning.corrects_targets
    if network != _NO_NETWORK and is_own and is_corrected:
        correction[0] += advantage_over(deal, network, card)
    return card


_play_out = play_out_by(_rollout_policy)


@compiled
def _roll_out(world: Deal, card: Card, assumption: int, network: int, tuning: Tuning) -> float:
    """The mover's score after a card in one world, with the correction if there is a network."""
    deal = scratch(1, DEAL)[0]
    workspace = scratch(1, WORKSPACE)[0]
    correction = scratch(1, np.float64)
    copy_record(world, deal)
    act(deal, card)
    correction[0] = 0
    _play_out(deal, world.player, assumption, network, workspace, correction, tuning)
    # One world measures the correction for its whole batch, and the batch is then averaged.
    return score(deal, world.player) + tuning.batch_worlds * correction[0]


@compiled
def _play_batch(
    view: Deal,
    sampler: Sampler,
    assumption: int,
    cards: Cards,
    workspace: Workspace,
    means: NDArray[np.float64],
    tuning: Tuning,
) -> None:
    """Roll these cards out in one batch of worlds, and write each one's mean score in `means`."""
    world = scratch(1, DEAL)[0]
    for card in range(DECK_SIZE):
        means[card] = 0
    for index in range(tuning.batch_worlds):
        draw_world(view, sampler, workspace, world)
        network = workspace.settings if index == 0 else _NO_NETWORK
        for card in each(cards):
            means[card] += _roll_out(world, card, assumption, network, tuning) / tuning.batch_worlds


@compiled
def _add_batch(rival: Rival, lead: float, batches: int, assumption: int, tuning: Tuning) -> float:
    """Take in a rival's lead in the latest of so many batches, and return its new estimate."""
    rival.total += lead
    rival.squares += lead * lead
    mean = rival.total / batches
    # The squared deviations from the mean, and one more that is guessed, so that it is never 0.
    guessed_square = tuning.world_variance / tuning.batch_worlds
    deviations = guessed_square + rival.squares - mean * rival.total
    rollout_variance = deviations / batches**2 + _MODEL_VARIANCE[assumption]
    rollout_weight = tuning.network_variance / (tuning.network_variance + rollout_variance)
    rival.error = np.sqrt(rollout_weight * rollout_variance)
    return rival.prior + rollout_weight * (mean - rival.prior)


@compiled
def _still_close(
    cards: Cards, favourite: Card, rivals: NDArray[np.void], workspace: Workspace, tuning: Tuning
) -> Cards:
    """Those of these rivals that could yet take the lead, or lose it."""
    close = NO_CARDS
    for card in each(cards):
        best_other = best_valued((cards | only(favourite)) & ~only(card), workspace)
        gap = workspace.values[card] - workspace.values[best_other]
        if abs(gap) < tuning.clear_errors * rivals[card].error:
            close |= only(card)
    return close


@compiled
def _race(
    view: Deal,
    beliefs: Beliefs,
    cards: Cards,
    favourite: Card,
    rivals: NDArray[np.void],
    workspace: Workspace,
    tuning: Tuning,
) -> None:
    """Roll out those of these rivals that are close, and put their new values in the workspace."""
    racing = _still_close(cards, favourite, rivals, workspace, tuning)
    if racing == NO_CARDS:
        return
    assumption = assumption_from(view, beliefs)
    sampler = scratch(1, SAMPLER)[0]
    prepare_sampler(view, sampler)
    discount_cards(view, sampler, beliefs.passed_up[assumption], SEARCH_ODDS[assumption])

    allowed_worlds = array_at(workspace.settings, HEADER, np.int32)[WORLDS]
    # With more worlds than these, the model's error would outweigh what is left of the luck.
    useful_worlds = tuning.world_variance / _MODEL_VARIANCE[assumption]
    most_batches = min(allowed_worlds, useful_worlds) / tuning.batch_worlds
    means = scratch(DECK_SIZE, np.float64)
    batches = 0
    while racing != NO_CARDS and batches < most_batches:
        _play_batch(view, sampler, assumption, racing | only(favourite), workspace, means, tuning)
        batches += 1
        for card in each(racing):
            batch_lead = means[card] - means[favourite]
            lead = _add_batch(rivals[card], batch_lead, batches, assumption, tuning)
            workspace.values[card] = workspace.values[favourite] + lead
        racing &= _still_close(cards, favourite, rivals, workspace, tuning)


@compiled
def _first_twin(view: Deal, cards: Cards, card: Card) -> Card:
    """The lowest of these cards that has this one's rank and points, and so is worth the same."""
    for twin in each(cards & same_rank(card)):
        if POINTS[view.black_aces, twin] == POINTS[view.black_aces, card]:
            # To name the pending card is to decline a capture, which is like no other move.
            either_declines = view.pending in (card, twin)
            return card if either_declines else twin
    return card


@compiled
def search_by(view: Deal, workspace: Workspace, beliefs: Beliefs, tuning: Tuning) -> Card:
    """The best card after a search. The settings are the network; `beliefs` are the mover's."""
    legal = legal_cards(view)
    score_cards(view, workspace.settings, workspace)
    favourite = _first_twin(view, legal, best_valued(legal, workspace))

    rivals = scratch(DECK_SIZE, RIVAL)
    rival_cards = NO_CARDS
    for card in each(legal & ~only(favourite)):
        if _first_twin(view, legal, card) == card:
            rival_cards |= only(card)
            rival = rivals[card]
            rival.prior = workspace.values[card] - workspace.values[favourite]
            rival.total = 0.0
            rival.squares = 0.0
            rival.error = np.sqrt(tuning.network_variance)
    if view.turn >= tuning.first_turn:
        _race(view, beliefs, rival_cards, favourite, rivals, workspace, tuning)

    for card in each(legal):
        workspace.values[card] = workspace.values[_first_twin(view, legal, card)]
    return best_valued(legal, workspace)


@compiled
def search_guided(view: Deal, workspace: Workspace) -> Card:
    """The policy of `expert_v0`, and of any stored network that is given `worlds`."""
    beliefs = scratch(1, BELIEFS)[0]
    infer(view, view.viewer, beliefs)
    return search_by(view, workspace, beliefs, _USUAL_TUNING)
