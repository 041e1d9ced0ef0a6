"""A policy that plays for the no-points bonus, which the judge uses in its rollouts.

It takes no points, and leaves a table on which the flip is least likely to take any. Once that has
failed, or must fail, another policy plays in its place.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import array_at, call_at, count
from redpoint_env.core.hidden.knowledge import unseen
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import (
    MATCHES,
    NO_CARD,
    NO_CARDS,
    SCORING_CARDS,
    Card,
    Cards,
    matching_any,
    only,
)
from redpoint_env.core.rules.settlement import has_no_points
from redpoint_env.core.rules.state import LAST_TURN, OPTIONAL, PLAY, Deal, peeked
from redpoint_env.core.rules.turn import haul, legal_cards

_LOST = -1.0  # The value of a move that takes points.
_KEPT_RISK = 0.3  # Roughly the chance that a card which is kept must capture in the end.


@compiled(inline=True)
def _share(cards: Cards, wanted: Cards) -> float:
    """What share of these cards is among the wanted ones. Of no cards, it is 0."""
    return count(cards & wanted) / max(count(cards), 1)


@compiled(inline=True)
def _possible_flips(view: Deal) -> Cards:
    """The cards that this turn's flip may be, for all that the mover knows."""
    bottom = peeked(view, view.player)
    if bottom != NO_CARD and view.turn == LAST_TURN:
        return only(bottom)
    return unseen(view, view.player)


@compiled
def _safety(view: Deal, card: Card, target: Card) -> float:
    """The chance that the flip takes no points after a card takes this target; or _LOST.

    A card that is its own target stays on the table.
    """
    scoring = SCORING_CARDS[view.black_aces]
    taken = NO_CARDS if target == card else haul(view, card, target)
    if taken & scoring:
        return _LOST
    table = (view.table | only(card)) & ~taken
    # A flip that matches takes points if it has some itself, or can take no card that has none.
    has_harmless_target = matching_any(table & ~scoring)
    takes_points = matching_any(table) & (scoring | ~has_harmless_target)
    return 1 - _share(_possible_flips(view), takes_points)


@compiled
def _value_of_playing(view: Deal, card: Card) -> float:
    """The safety of a card from the hand with its best target, and more if it is risky to keep."""
    may_decline = view.capture == OPTIONAL
    targets = view.table & MATCHES[card]
    if may_decline or targets == NO_CARDS:
        targets |= only(card)
    safety = _LOST
    for target in each(targets):
        safety = max(safety, _safety(view, card, target))
    if may_decline or safety == _LOST:
        return safety

    # A card that would score later is best got rid of while that is safe.
    scoring = SCORING_CARDS[view.black_aces]
    partners = (unseen(view, view.player) | view.table) & MATCHES[card]
    chance_of_scoring = 1.0 if only(card) & scoring else _share(partners, scoring)
    return safety + _KEPT_RISK * chance_of_scoring


@compiled
def take_no_points(view: Deal, workspace: Workspace) -> Card:
    """The policy. Its two settings are the other policy's address, and that policy's settings."""
    if has_no_points(view, view.player):
        for card in each(legal_cards(view)):
            if view.phase == PLAY:
                workspace.values[card] = _value_of_playing(view, card)
            else:
                workspace.values[card] = _safety(view, view.pending, card)
        safest = best_valued(legal_cards(view), workspace)
        if workspace.values[safest] != _LOST:
            return safest
    settings = array_at(workspace.settings, 2, np.int64)
    other_policy = settings[0]
    workspace.settings = settings[1]
    return call_at(other_policy, view, workspace)
