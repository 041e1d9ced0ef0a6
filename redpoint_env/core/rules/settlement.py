"""From points in the piles to scores."""

from redpoint_env.compiler import compiled
from redpoint_env.core.rules.cards import DECK_POINTS, NO_CARDS, SCORING_CARDS, points_of
from redpoint_env.core.rules.state import NOBODY, Deal

_ROUNDING = 1e-9  # Scores may hold thirds. Two that are this close are equal.


@compiled(inline=True)
def points_over_base(deal: Deal, seat: int) -> float:
    """A seat's points less the mean of those taken, which is the base once all are taken."""
    taken = NO_CARDS
    for other in range(deal.players):
        taken |= deal.piles[other]
    mean = points_of(taken, deal.black_aces) / deal.players
    return points_of(deal.piles[seat], deal.black_aces) - mean


@compiled(inline=True)
def double_red_five_transfer(deal: Deal, seat: int) -> int:
    if deal.five_owner == NOBODY:
        return 0
    return deal.red_five_payment * (deal.players - 1 if deal.five_owner == seat else -1)


@compiled(inline=True)
def has_no_points(deal: Deal, seat: int) -> bool:
    return deal.piles[seat] & SCORING_CARDS[deal.black_aces] == NO_CARDS


@compiled
def no_points_transfer(deal: Deal, seat: int) -> float:
    if not deal.no_points_bonus:
        return 0.0
    payments = deal.players if has_no_points(deal, seat) else 0
    for other in range(deal.players):
        payments -= has_no_points(deal, other)
    return payments * DECK_POINTS[deal.black_aces] / deal.players


@compiled
def score_so_far(deal: Deal, seat: int) -> float:
    """The part of the score that the cards taken so far have fixed."""
    return points_over_base(deal, seat) + double_red_five_transfer(deal, seat)


@compiled
def score(deal: Deal, seat: int) -> float:
    """A seat's settlement in a finished deal."""
    total = score_so_far(deal, seat) + no_points_transfer(deal, seat)
    return total if abs(total) > _ROUNDING else 0.0


@compiled
def win_share(deal: Deal, seat: int) -> float:
    """One for the highest score, shared between those who tie for it."""
    own, tied = score(deal, seat), 0
    for other in range(deal.players):
        if score(deal, other) > own + _ROUNDING:
            return 0.0
        tied += score(deal, other) > own - _ROUNDING
    return 1 / tied


@compiled
def rank_share(deal: Deal, seat: int) -> float:
    """Evenly from 1 for the highest score to -1 for the lowest, with ties averaged."""
    own, lead = score(deal, seat), 0
    for other in range(deal.players):
        gap = own - score(deal, other)
        lead += int(gap > _ROUNDING) - int(gap < -_ROUNDING)
    return lead / (deal.players - 1)
