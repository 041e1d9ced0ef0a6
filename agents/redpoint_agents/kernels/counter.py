"""A card counter's rules of thumb, each a term in points that adds to a card's value."""

import numpy as np

from redpoint_agents.kernels.values import best_valued
from redpoint_env.core.cards import (
    FIRST_MATCH,
    MATCHES,
    NO_CARD,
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
    without_lowest,
)
from redpoint_env.core.greed import CAPTURE_APPEAL, appeal, gain_of
from redpoint_env.core.jit import compiled
from redpoint_env.core.knowledge import unseen
from redpoint_env.core.machine import count, lowest, scratch
from redpoint_env.core.policy import Mind
from redpoint_env.core.state import LAST_TURN, PLAY, Deal, peeked
from redpoint_env.core.turn import legal_cards

TERMS = 12
WEIGHTS = np.array([1.0, -0.3, -0.15, -0.5, 0, 0, -0.9, 0.5, -0.15, 0, 0, 0])


@compiled(inline=True)
def _total(view: Deal, cards: Cards, card: Card) -> int:
    """The points of the cards of this card's rank in a set."""
    return RANK_POINTS[view.players, rank_of(card) - 1, suits_held(cards, card)]


@compiled(inline=True)
def _best(view: Deal, cards: Cards, card: Card) -> int:
    """The points of the best card of this card's rank in a set."""
    return RANK_BEST_POINTS[view.players, rank_of(card) - 1, suits_held(cards, card)]


@compiled
def terms(view: Deal, card: Card, hidden: Cards, out: np.ndarray) -> None:
    for i in range(TERMS):
        out[i] = 0
    points, match = POINTS[view.players, card], FIRST_MATCH[card]
    hand = view.hands[view.player] & ~only(card)
    appealing = appeal(view, card)
    later = count(hand) / (count(hand) + 1.0)
    # The chance that one unseen card is held, or flipped, before this seat plays again.
    reach = 1 - max(LAST_TURN - view.turn - view.players + 1, 0) / max(count(hidden), 1)
    partners = hidden | hand | maybe(peeked(view, view.player))
    out[0] = gain_of(appealing)
    if appealing >= CAPTURE_APPEAL:
        safe = (1 - reach) ** count(hidden & same_rank(card))
        out[1] = points * later * min(count(partners & MATCHES[card]), 2)
        out[2] = _total(view, partners, match) * later
        out[3] = safe * out[0] * (hand != 0)
        out[4] = points
        out[5] = _total(view, hidden, card)
    else:
        safe = (1 - reach) ** count(hidden & MATCHES[card])
        out[6] = points
        if hand & MATCHES[card]:
            out[7] = safe * (points + _best(view, hand, match))
        out[8] = _total(view, hidden, match)
        out[9] = points * later
        if only(card) & RED_FIVES and partners & RED_FIVES:
            out[10] = 1
        out[11] = _total(view, hidden, card)


@compiled
def count_cards(view: Deal, mind: Mind) -> Card:
    cards, hidden = legal_cards(view), unseen(view, view.player)
    t = scratch(TERMS, np.float64)
    while cards:
        card = lowest(cards)
        if view.phase == PLAY:
            terms(view, card, hidden, t)
            value = 0.0
            for i in range(TERMS):
                value += t[i] * WEIGHTS[i]
        else:
            value = appeal(view, card)
        mind.values[card] = value
        cards = without_lowest(cards)
    return best_valued(legal_cards(view), mind)
