"""A card counter's rules of thumb, each a term in points that adds to a card's value.

A card's partners are the cards that it matches. The weights are round figures from a regression
of paired rollouts on these terms.
"""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import array_at, count
from redpoint_env.core.greed import CAPTURE_APPEAL, appeal, gain_of
from redpoint_env.core.hidden.knowledge import unseen
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import (
    FIRST_MATCH,
    MATCHES,
    NO_CARDS,
    POINTS,
    RANK_BEST_POINTS,
    RANK_POINTS,
    RED_FIVES,
    Card,
    Cards,
    maybe,
    only,
    rank_of,
    same_rank,
    suits_held,
)
from redpoint_env.core.rules.state import NO_FIVE_BONUS, PLAY, USUAL_RED_FIVE_PAYMENT, Deal, peeked
from redpoint_env.core.rules.turn import legal_cards

WEIGHTS = {"keep": 0.9, "partners": 0.6, "patience": 0.6, "gift": 0.55, "bait": 0.2, "fives": 20.0}
KEEP, PARTNERS, PATIENCE, GIFT, BAIT, FIVES = range(len(WEIGHTS))
USUAL_WEIGHTS = tuple(WEIGHTS.values())


@compiled(inline=True)
def _partner_points(view: Deal, cards: Cards, card: Card) -> tuple[int, int]:
    """The points of a card's partners in a set: of them all, and of the best."""
    match = FIRST_MATCH[card]
    at = view.black_aces, rank_of(match) - 1, suits_held(cards, match)
    return RANK_POINTS[at], RANK_BEST_POINTS[at]


@compiled(inline=True)
def _value_of_playing(view: Deal, card: Card, hidden: Cards, weights: Any) -> float:
    hand, points = view.hands[view.player] & ~only(card), POINTS[view.black_aces, card]
    appealing = appeal(view, card)
    gain = gain_of(appealing)
    to_come, best_to_come = _partner_points(view, hidden, card)
    rivals = (hidden | hand) & same_rank(card)
    # A card that is kept may still win its own points, and its share of its partners'.
    value = gain - weights[KEEP] * points * count(hand) / (count(hand) + 1)
    value -= weights[PARTNERS] * to_come / (count(rivals) + 1)
    # A red five is worth keeping while the other one could yet be taken with it.
    other_five = RED_FIVES & ~only(card) if only(card) & RED_FIVES else NO_CARDS
    if other_five & (hidden | hand) and view.double_red_five != NO_FIVE_BONUS:
        value -= weights[FIVES] * (view.red_five_payment / USUAL_RED_FIVE_PAYMENT)
    if appealing >= CAPTURE_APPEAL:
        # A capture that nobody else can make will still be there next turn.
        can_wait = hand != NO_CARDS and not hidden & same_rank(card)
        return value - weights[PATIENCE] * gain * can_wait
    # A card on the table is there for the taking, and lets its taker cash a partner.
    value -= weights[GIFT] * points + weights[BAIT] * best_to_come
    # Unless all its partners are this seat's own, in the hand or at the bottom of the stock.
    own = (hand | maybe(peeked(view, view.player))) & MATCHES[card]
    if own and not hidden & MATCHES[card]:
        value += points + _partner_points(view, own, card)[1]
    return value


@compiled
def count_cards(view: Deal, workspace: Workspace, weights: Any) -> Card:
    hidden = unseen(view, view.player)
    for card in each(legal_cards(view)):
        if view.phase == PLAY:
            workspace.values[card] = _value_of_playing(view, card, hidden, weights)
        else:
            workspace.values[card] = gain_of(appeal(view, card)) - (card == view.pending)
    return best_valued(legal_cards(view), workspace)


@compiled
def count_by_settings(view: Deal, workspace: Workspace) -> Card:
    return count_cards(
        view, workspace, array_at(workspace.settings, len(USUAL_WEIGHTS), np.float64)
    )
