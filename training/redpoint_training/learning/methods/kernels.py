"""The compiled part of making data: expert iteration's labels, and self-play's decisions.

A label is what a legal card is worth, by paired rollouts. Rollouts keep the opponents' true hands
and reshuffle the stock. Over many positions the true hands are draws from the right beliefs, so the
network learns to infer hands without a model of them.
"""

from typing import Any, NamedTuple

import numpy as np

from redpoint_agents.kernels.counter import USUAL_WEIGHTS, count_cards
from redpoint_agents.kernels.network import advantage_over, follow_network, score_rows
from redpoint_agents.kernels.ranks import WIDTH as RANK_INPUTS
from redpoint_agents.kernels.ranks import write_ranks
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, count, scratch
from redpoint_env.compiler.records import record_type
from redpoint_env.core.encodings.features import WIDTH as FEATURES
from redpoint_env.core.greed import appeal, gain_of, greediest
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY, infer
from redpoint_env.core.hidden.knowledge import conceal, is_behind, recorded_action, rewind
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
from redpoint_env.core.rules.cards import MAX_PLAYERS, Card, Cards, only
from redpoint_env.core.rules.generator import any_of, below, fraction
from redpoint_env.core.rules.settlement import has_no_points, score, score_so_far
from redpoint_env.core.rules.state import DEAL, MAX_LEGAL, PLAY, TURNS, Deal, moment
from redpoint_env.core.rules.turn import act, legal_cards


class Lesson:
    network: int  # The address of the learner's weights; 0 before it has any.
    rollouts: int
    learned_rollouts: int
    cards: int
    exploring: float


LESSON = record_type(Lesson)

# Where the hands are not redrawn, their luck remains however many rollouts there are.
_FEWER_IN_FIXED_HANDS = 3
_NEAR = 2.0  # A card that the network has so many points behind is tried half as often.
_SLIPS = 0.03  # The chance that the learner plays any card.
EVERY_SEAT = -1
_MOST_DECISIONS_A_TURN = 3  # A card, its target, and the flipped card's.


def policies_of(players: list[Any]) -> np.ndarray:
    """The records of some compiled players, which are good for as long as those live."""
    return np.array([player.policy() for player in players], POLICY)


@compiled
def stand_in(view: Deal, workspace: Workspace) -> Card:
    """`counter` plays for a network, which is slow; but not while it may be after the bonus."""
    if view.no_points_bonus and has_no_points(view, view.player):
        return follow_network(view, workspace)
    return count_cards(view, workspace, USUAL_WEIGHTS)


@compiled(inline=True)
def _rollout_choice(
    deal: Deal,
    seat: int,
    rollers: np.ndarray,
    network: int,
    workspace: Workspace,
    credit: np.ndarray,
) -> Card:
    """The mover's card, by its roller.

    With a network, `credit` adds up how much more `seat` should expect from following it instead.
    """
    roller = rollers[deal.player]
    card = greediest(deal) if roller.is_greedy else decide(roller, deal, workspace.rng)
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
def _worth_trying(legal: Cards, most: int, workspace: Workspace) -> Cards:
    """The best card by `workspace.values`, and others by chance, but those near it more often."""
    best = best_valued(legal, workspace)
    tried = only(best)
    for _ in range(min(most, count(legal)) - 1):
        total, drawn = 0.0, best
        for card in each(legal & ~tried):
            odds = 1 / (_NEAR + workspace.values[best] - workspace.values[card])
            total += odds
            drawn = card if fraction(workspace) * total <= odds else drawn
        tried |= only(drawn)
    return tried


@compiled
def _label(
    deal: Deal,
    rollers: np.ndarray,
    redraw: bool,
    lesson: Lesson,
    workspace: Workspace,
    labels: np.ndarray,
) -> None:
    """A card that is not tried gets NaN."""
    deals, sampler = scratch(3, DEAL), scratch(1, SAMPLER)[0]
    view, world, ending = deals[0], deals[1], deals[2]
    seat, legal, credit = deal.player, legal_cards(deal), scratch(1, np.float64)
    tried = _worth_trying(legal, lesson.cards, workspace) if lesson.network else legal
    if redraw:
        _prepare_redraws(deal, view, sampler)
    for place, card in enumerate(each(legal)):
        labels[place] = 0 if tried & only(card) else np.nan
    rollouts = lesson.rollouts if redraw else -(-lesson.rollouts // _FEWER_IN_FIXED_HANDS)
    for rollout in range(rollouts):
        if not (redraw and sample_world(view, sampler, workspace, world)):
            copy_record(deal, world)
            reshuffle_stock(world, seat, workspace)
        network = lesson.network if rollout < lesson.learned_rollouts else 0
        for card in each(tried):
            copy_record(world, ending)
            act(ending, card)
            credit[0], place = 0, count(legal & (only(card) - 1))
            _roll_out(ending, seat, rollers, network, workspace, credit)
            labels[place] += score(ending, seat) / rollouts
            if network:
                labels[place] += credit[0] / min(lesson.learned_rollouts, rollouts)


@compiled
def _explores_until(deal: Deal, share: float) -> int:
    """In a share of deals, the learner takes as little as it can up to some turn.

    That leads to where good play seldom goes, and so to plans that take several moves to pay.
    """
    dice = scratch(1, WORKSPACE)[0]
    dice.rng = deal.rng
    return below(dice, TURNS) if fraction(dice) < share else 0


@compiled
def _least_gainful(deal: Deal, workspace: Workspace) -> Card:
    for card in each(legal_cards(deal)):
        workspace.values[card] = fraction(workspace) - gain_of(appeal(deal, card))
    return best_valued(legal_cards(deal), workspace)


@compiled
def _learners_card(deal: Deal, lesson: Lesson, workspace: Workspace) -> Card:
    if fraction(workspace) < _SLIPS:
        return any_of(workspace, legal_cards(deal))
    if deal.turn < _explores_until(deal, lesson.exploring):
        return _least_gainful(deal, workspace)
    return best_valued(legal_cards(deal), workspace) if lesson.network else greediest(deal)


@compiled
def explore(deals: np.ndarray, seats: np.ndarray, share: float) -> None:
    """Play the start of the deals in which a seat explores, with `greedy` in the others."""
    workspace = scratch(1, WORKSPACE)[0]
    for row in range(len(deals)):
        deal = deals[row]
        workspace.rng, until = ~deal.rng, _explores_until(deal, share)
        while deal.turn < until:
            act(
                deal,
                _least_gainful(deal, workspace) if deal.player == seats[row] else greediest(deal),
            )
        deal.taken_up = moment(deal)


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
    lesson, workspace = lessons[0], scratch(1, WORKSPACE)[0]
    seated, scores = scratch(MAX_PLAYERS, POLICY), scratch(MAX_LEGAL, np.float32)
    workspace.rng, written = key, 0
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
        if lesson.network:
            score_rows(lesson.network, source, size, scores)
            for place, card in enumerate(each(legal)):
                workspace.values[card] = scores[place]
        _label(deal, seated, redraw, lesson, workspace, labels[written:])
        actions[row] = _learners_card(deal, lesson, workspace)
        written += size
    return written


class Played(NamedTuple):
    """The learner's decisions in some finished games, in the order of play."""

    rows: np.ndarray  # int8 (rows, inputs): each decision's legal cards, in turn.
    counts: np.ndarray  # By decision: how many rows it has,
    chosen: np.ndarray  # which of them was taken,
    turns: np.ndarray  # which of the learner's turns it is in,
    starts_turn: np.ndarray  # and whether it is the first of that turn.
    # By game, the seat's turn and seat: its score so far and at the end, and 0 if it was exploring.
    scores: np.ndarray


def replay(deals: np.ndarray, seats: np.ndarray) -> Played:
    """Go through finished deals again, from the side of one seat in each, or of EVERY_SEAT."""
    players = int(deals[0]["players"])
    shape = len(deals), TURNS // players, players if seats[0] == EVERY_SEAT else 1
    scores = np.empty((3, *shape), np.float32)
    most = _MOST_DECISIONS_A_TURN * scores[0].size
    rows = np.empty((most * MAX_LEGAL, RANK_INPUTS), np.int8)
    decisions = np.empty((4, most), np.int64)
    made = _replay(deals, seats, rows.reshape(-1), decisions, scores.reshape(3, -1))
    counts, chosen, turns, phases = decisions[:, :made]
    return Played(rows[: counts.sum()], counts, chosen, turns, phases == PLAY, scores)


@compiled
def _replay(
    deals: np.ndarray, seats: np.ndarray, rows: np.ndarray, facts: np.ndarray, scores: np.ndarray
) -> int:
    position, made, turn = scratch(1, DEAL)[0], 0, -1
    for game in range(len(deals)):
        deal = deals[game]
        rewind(deal, position)
        while is_behind(position, deal):
            seat, card = position.player, recorded_action(position, deal)
            if seats[game] < 0 or seats[game] == seat:
                if position.phase == PLAY:
                    turn += 1
                    scores[0, turn] = score_so_far(position, seat)
                    scores[1, turn] = score(deal, seat)
                    scores[2, turn] = moment(position) >= deal.taken_up
                facts[0, made] = write_ranks(position, rows)
                facts[1, made] = count(legal_cards(position) & (only(card) - 1))
                facts[2, made], facts[3, made] = turn, position.phase
                rows = rows[facts[0, made] * RANK_INPUTS :]
                made += 1
            act(position, card)
    return made
