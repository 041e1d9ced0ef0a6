"""Search on top of a network: where its best cards are close, rollouts are asked for a second view.

Each rival is rolled out beside the network's favourite, in worlds that fit the play so far. The
two estimates of their difference are weighted by their precision, and a rival is dropped as soon
as its place is clear.
"""

from typing import NamedTuple

import numpy as np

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
    first_turn: int  # Before it, the network plays alone.
    round_worlds: int  # The first of each round also credits the network's own later play.
    credits_targets: bool  # Or only its choices of a card from the hand.
    clear: float  # A place is clear at this many standard errors.
    # These are variances of the difference between two cards, in points squared.
    network_error: float
    world_noise: float = 480.0  # A first guess, which the rounds then outweigh.


USUAL = Tuning(8, 16, False, 2.6, 1.6)  # `expert_v0` searches by it, so it may not change.
MODEL_ERROR = (4.0, 0.01)  # By reading: the variance that no number of rollouts removes.


class Rival:
    """How far a card is ahead of the favourite."""

    prior: float  # By the network.
    total: float  # By each round, added up.
    squares: float
    error: float


RIVAL = record_type(Rival)


@compiled
def read_table(view: Deal, beliefs: Beliefs) -> int:
    """Fill in the beliefs. The reading is GREEDY, until an opponent has shown otherwise."""
    infer(view, view.viewer, beliefs)
    for other in range(view.players - 1):
        if beliefs.surprises[GREEDY, other]:
            return SENSIBLE
    return GREEDY


@compiled(inline=True)
def _rollout_choice(
    deal: Deal,
    seat: int,
    reading: int,
    network: int,
    workspace: Workspace,
    credit: np.ndarray,
    tuning: Tuning,
) -> Card:
    """`counter` plays for opponents who are not greedy. `credit` adds up the network's edge."""
    is_own = deal.player == seat
    card = (
        greediest(deal)
        if is_own or reading == GREEDY
        else count_cards(deal, workspace, USUAL_WEIGHTS)
    )
    if network and is_own and (deal.phase == PLAY or tuning.credits_targets):
        credit[0] += advantage_over(deal, network, card)
    return card


_roll_out = play_out_by(_rollout_choice)


@compiled
def _rollout(world: Deal, card: Card, reading: int, network: int, tuning: Tuning) -> float:
    """The mover's score after a card."""
    deal, workspace, credit = scratch(1, DEAL)[0], scratch(1, WORKSPACE)[0], scratch(1, np.float64)
    copy_record(world, deal)
    act(deal, card)
    credit[0] = 0
    _roll_out(deal, world.player, reading, network, workspace, credit, tuning)
    return score(deal, world.player) + tuning.round_worlds * credit[0]


@compiled
def _play_round(
    view: Deal,
    sampler: Sampler,
    reading: int,
    cards: Cards,
    workspace: Workspace,
    means: np.ndarray,
    tuning: Tuning,
) -> None:
    world = scratch(1, DEAL)[0]
    for card in range(DECK_SIZE):
        means[card] = 0
    for index in range(tuning.round_worlds):
        draw_world(view, sampler, workspace, world)
        network = 0 if index else workspace.settings
        for card in each(cards):
            means[card] += _rollout(world, card, reading, network, tuning) / tuning.round_worlds


@compiled
def _updated(rival: Rival, difference: float, rounds: int, reading: int, tuning: Tuning) -> float:
    """Take in one more round, and return how far the rival now seems ahead of the favourite."""
    rival.total += difference
    rival.squares += difference * difference
    mean = rival.total / rounds
    squares = tuning.world_noise / tuning.round_worlds + rival.squares - mean * rival.total
    noise = squares / rounds**2 + MODEL_ERROR[reading]
    weight = tuning.network_error / (tuning.network_error + noise)
    rival.error = np.sqrt(weight * noise)
    return rival.prior + weight * (mean - rival.prior)


@compiled
def _still_close(
    cards: Cards, favourite: Card, rivals: np.ndarray, workspace: Workspace, clear: float
) -> Cards:
    """Those of the rivals that could yet take the lead, or lose it."""
    close, field = NO_CARDS, cards | only(favourite)
    for card in each(cards):
        gap = workspace.values[card] - workspace.values[best_valued(field ^ only(card), workspace)]
        if abs(gap) < clear * rivals[card].error:
            close |= only(card)
    return close


@compiled
def _first_twin(view: Deal, cards: Cards, card: Card) -> Card:
    """The lowest of these cards that has this one's rank and points, and so is worth the same."""
    for twin in each(cards & same_rank(card)):
        if POINTS[view.black_aces, twin] == POINTS[view.black_aces, card]:
            return card if view.pending in (card, twin) else twin
    return card


@compiled
def search_by(view: Deal, workspace: Workspace, tuning: Tuning) -> Card:
    legal, worlds = legal_cards(view), array_at(workspace.settings, HEADER, np.int32)[WORLDS]
    score_cards(view, workspace.settings, workspace)
    favourite = _first_twin(view, legal, best_valued(legal, workspace))
    rivals, others = scratch(DECK_SIZE, RIVAL), NO_CARDS
    for card in each(legal ^ only(favourite)):
        others |= (_first_twin(view, legal, card) == card) << card
        rivals[card].prior = workspace.values[card] - workspace.values[favourite]
        rivals[card].total = rivals[card].squares = 0.0
        rivals[card].error = np.sqrt(tuning.network_error)
    live = _still_close(others, favourite, rivals, workspace, tuning.clear)
    if live and view.turn >= tuning.first_turn:
        sampler, means = scratch(1, SAMPLER)[0], scratch(DECK_SIZE, np.float64)
        beliefs, rounds = scratch(1, BELIEFS)[0], 0
        reading = read_table(view, beliefs)
        prepare_sampler(view, sampler)
        discount_cards(view, sampler, beliefs.passed_up[reading], SEARCH_ODDS[reading])
        # Against opponents whom rollouts model less well, they are soon as good as they will get.
        most = min(worlds, tuning.world_noise / MODEL_ERROR[reading]) / tuning.round_worlds
        while live and rounds < most:
            _play_round(view, sampler, reading, live | only(favourite), workspace, means, tuning)
            rounds += 1
            for card in each(live):
                lead = _updated(
                    rivals[card], means[card] - means[favourite], rounds, reading, tuning
                )
                workspace.values[card] = workspace.values[favourite] + lead
            live &= _still_close(others, favourite, rivals, workspace, tuning.clear)
    for card in each(legal):
        workspace.values[card] = workspace.values[_first_twin(view, legal, card)]
    return best_valued(legal, workspace)


@compiled
def search_guided(view: Deal, workspace: Workspace) -> Card:
    return search_by(view, workspace, USUAL)
