"""The `counter` bot: a card counter's rules of thumb.

A card's value starts from the points that it takes now. Each rule of thumb then subtracts, in
points, something that playing the card gives up. A card's partners are the cards that it matches.
The weights are round figures from a regression of paired rollouts on these terms.
"""

import numpy as np
from numpy.typing import NDArray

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
_DECLINING_VALUE = -1.0  # Below that of any capture, even one without points.

Weights = tuple[float, ...] | NDArray[np.float64]  # In the order of WEIGHTS.


@compiled(inline=True)
def _partner_points(view: Deal, cards: Cards, card: Card) -> int:
    """The points of all a card's partners in a set."""
    partner = FIRST_MATCH[card]
    return RANK_POINTS[view.black_aces, rank_of(partner) - 1, suits_held(cards, partner)]


@compiled(inline=True)
def _best_partner_points(view: Deal, cards: Cards, card: Card) -> int:
    """The points of a card's richest partner in a set."""
    partner = FIRST_MATCH[card]
    return RANK_BEST_POINTS[view.black_aces, rank_of(partner) - 1, suits_held(cards, partner)]


@compiled(inline=True)
def _may_yet_pair_red_fives(view: Deal, card: Card, in_play: Cards) -> bool:
    """Whether this is a red five that could still earn the bonus with the other one."""
    if only(card) & RED_FIVES == NO_CARDS or view.double_red_five == NO_FIVE_BONUS:
        return False
    other_five = RED_FIVES & ~only(card)
    return other_five & in_play != NO_CARDS


@compiled(inline=True)
def _value_of_playing(view: Deal, card: Card, hidden: Cards, weights: Weights) -> float:
    """The value of a card from the hand. `hidden` is all that the mover has not seen."""
    kept = view.hands[view.player] & ~only(card)
    points = POINTS[view.black_aces, card]
    card_appeal = appeal(view, card)
    gain = gain_of(card_appeal)

    # A card that is kept may still win its own points, and its share of its partners'.
    value = gain - weights[KEEP] * points * count(kept) / (count(kept) + 1)
    rivals = (hidden | kept) & same_rank(card)
    value -= weights[PARTNERS] * _partner_points(view, hidden, card) / (count(rivals) + 1)
    if _may_yet_pair_red_fives(view, card, hidden | kept):
        value -= weights[FIVES] * (view.red_five_payment / USUAL_RED_FIVE_PAYMENT)

    if card_appeal >= CAPTURE_APPEAL:
        # A capture that nobody else can make will still be there next turn.
        can_wait = kept != NO_CARDS and hidden & same_rank(card) == NO_CARDS
        if can_wait:
            value -= weights[PATIENCE] * gain
        return value

    # A card on the table is there for the taking, and lets its taker score a partner.
    value -= weights[GIFT] * points + weights[BAIT] * _best_partner_points(view, hidden, card)
    # Unless all its partners are this seat's own, in the hand or at the bottom of the stock.
    own_partners = (kept | maybe(peeked(view, view.player))) & MATCHES[card]
    if own_partners != NO_CARDS and hidden & MATCHES[card] == NO_CARDS:
        value += points + _best_partner_points(view, own_partners, card)
    return value


@compiled
def count_cards(view: Deal, workspace: Workspace, weights: Weights) -> Card:
    """Value each legal card by these weights, and return the best. A target is worth its gain."""
    hidden = unseen(view, view.player)
    for card in each(legal_cards(view)):
        if view.phase == PLAY:
            workspace.values[card] = _value_of_playing(view, card, hidden, weights)
        elif card == view.pending:
            workspace.values[card] = _DECLINING_VALUE
        else:
            workspace.values[card] = gain_of(appeal(view, card))
    return best_valued(legal_cards(view), workspace)


@compiled
def count_by_settings(view: Deal, workspace: Workspace) -> Card:
    """The bot's policy. Its settings are its weights."""
    weights = array_at(workspace.settings, len(USUAL_WEIGHTS), np.float64)
    return count_cards(view, workspace, weights)
