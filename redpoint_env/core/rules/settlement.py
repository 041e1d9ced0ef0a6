"""From points in the piles to scores.

A seat's score is its points less the base, which is the mean of all seats' points, plus what two
bonuses move between the seats. So the scores add up to zero.
"""

from redpoint_env.compiler import compiled
from redpoint_env.core.rules.cards import DECK_POINTS, NO_CARDS, SCORING_CARDS, points_of
from redpoint_env.core.rules.state import NOBODY, Deal

ROUNDING = 1e-9  # Scores may hold thirds. Two that are this close are equal.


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
    """What a seat wins or loses by the double red five, whose owner is paid by each other seat."""
    if deal.five_owner == NOBODY:
        return 0
    if deal.five_owner == seat:
        return deal.red_five_payment * (deal.players - 1)
    return -deal.red_five_payment


@compiled(inline=True)
def has_no_points(deal: Deal, seat: int) -> bool:
    return deal.piles[seat] & SCORING_CARDS[deal.black_aces] == NO_CARDS


@compiled
def no_points_transfer(deal: Deal, seat: int) -> float:
    """What a seat wins or loses by the bonus that each seat pays to any seat without points.

    One payment is the base.
    """
    if not deal.no_points_bonus:
        return 0.0
    net_payments = 0
    for other in range(deal.players):
        if has_no_points(deal, other):
            net_payments -= 1
    if has_no_points(deal, seat):
        net_payments += deal.players  # Its own is among them, and cancels the one counted above.
    return net_payments * DECK_POINTS[deal.black_aces] / deal.players


@compiled
def score_so_far(deal: Deal, seat: int) -> float:
    """The part of the score that the cards taken so far have fixed."""
    return points_over_base(deal, seat) + double_red_five_transfer(deal, seat)


@compiled
def score(deal: Deal, seat: int) -> float:
    """A seat's settlement in a finished deal."""
    total = score_so_far(deal, seat) + no_points_transfer(deal, seat)
    return total if abs(total) > ROUNDING else 0.0


@compiled
def win_share(deal: Deal, seat: int) -> float:
    """A seat's share of first place: 1 for the highest score, divided between those who tie."""
    own_score = score(deal, seat)
    winners = 0
    for other in range(deal.players):
        other_score = score(deal, other)
        if other_score > own_score + ROUNDING:
            return 0.0
        if other_score > own_score - ROUNDING:
            winners += 1
    return 1 / winners


@compiled
def rank_share(deal: Deal, seat: int) -> float:
    """A seat's place, evenly from 1 for the highest score to -1 for the lowest. Ties average."""
    own_score = score(deal, seat)
    net_seats_beaten = 0
    for other in range(deal.players):
        margin = own_score - score(deal, other)
        if margin > ROUNDING:
            net_seats_beaten += 1
        elif margin < -ROUNDING:
            net_seats_beaten -= 1
    return net_seats_beaten / (deal.players - 1)
