"""Playing for the no-points bonus: take no points, and leave the flip as few as can be."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import array_at, call_at, count
from redpoint_env.core.hidden.knowledge import unseen
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import (
    MATCHES,
    NO_CARDS,
    SCORING_CARDS,
    Card,
    matching_any,
    maybe,
    only,
)
from redpoint_env.core.rules.settlement import has_no_points
from redpoint_env.core.rules.state import LAST_TURN, OPTIONAL, PLAY, Deal, peeked
from redpoint_env.core.rules.turn import haul, legal_cards

_LOST = -1.0
_KEPT_RISK = 0.3  # Roughly the chance that a card which is kept must capture in the end.


@compiled
def _safety(view: Deal, card: Card, target: Card) -> float:
    """The chance that the flip takes no points either, after this target; or _LOST."""
    scoring, bottom = SCORING_CARDS[view.black_aces], maybe(peeked(view, view.player))
    taken = NO_CARDS if target == card else haul(view, card, target)
    table = (view.table | only(card)) & ~taken
    flips = bottom if bottom and view.turn == LAST_TURN else unseen(view, view.player)
    risky = matching_any(table) & (scoring | ~matching_any(table & ~scoring))
    return _LOST if taken & scoring else 1 - count(flips & risky) / max(count(flips), 1)


@compiled
def _value_of_playing(view: Deal, card: Card) -> float:
    targets, scoring = view.table & MATCHES[card], SCORING_CARDS[view.black_aces]
    may_decline, best = view.capture == OPTIONAL, _LOST
    for target in each(targets | only(card) if may_decline or not targets else targets):
        best = max(best, _safety(view, card, target))
    if may_decline or best == _LOST:
        return best
    # A card that would score later is best got rid of while that is safe.
    partners = (unseen(view, view.player) | view.table) & MATCHES[card]
    danger = 1.0 if only(card) & scoring else count(partners & scoring) / max(count(partners), 1)
    return best + _KEPT_RISK * danger


@compiled
def take_no_points(view: Deal, workspace: Workspace) -> Card:
    """Once that fails, another policy plays. The settings are its address and its own settings."""
    if has_no_points(view, view.player):
        for card in each(legal_cards(view)):
            if view.phase == PLAY:
                workspace.values[card] = _value_of_playing(view, card)
            else:
                workspace.values[card] = _safety(view, view.pending, card)
        safest = best_valued(legal_cards(view), workspace)
        if workspace.values[safest] != _LOST:
            return safest
    otherwise = array_at(workspace.settings, 2, np.int64)
    workspace.settings = otherwise[1]
    return call_at(otherwise[0], view, workspace)
