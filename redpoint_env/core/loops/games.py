"""Loops for `Games`: many deals, with no rewards and no dealing again."""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.compiler.records import Key
from redpoint_env.core.hidden.knowledge import conceal, opponent_seat, unseen
from redpoint_env.core.hidden.worlds import (
    SAMPLER,
    Sampler,
    count_ways,
    prepare_sampler,
    sample_world,
)
from redpoint_env.core.rules.cards import Cards, contains, is_single, points_of
from redpoint_env.core.rules.generator import GENERATOR, branch
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, OVER, Deal, Deals
from redpoint_env.core.rules.turn import act, legal_cards

NO_ROW = -1


@compiled
def first_refused(deals: Deals, cards: np.ndarray) -> int:
    """The first unfinished row whose card is not legal, or NO_ROW."""
    for row in range(len(deals)):
        deal = deals[row]
        if deal.phase != OVER and not contains(legal_cards(deal), cards[row]):
            return row
    return NO_ROW


@compiled
def act_in_rows(deals: Deals, rows: np.ndarray, cards: np.ndarray) -> int:
    """Take a legal card in each of these rows that is unfinished; count those with a choice."""
    choices = 0
    for index in range(len(rows)):
        deal = deals[rows[index]]
        if deal.phase != OVER:
            if not is_single(legal_cards(deal)):
                choices += 1
            act(deal, cards[index])
    return choices


@compiled
def list_points(deals: Deals, points: np.ndarray) -> None:
    """Write the points in each pile, by row and seat."""
    for row in range(len(deals)):
        deal = deals[row]
        for seat in range(deal.players):
            points[row, seat] = points_of(deal.piles[seat], deal.black_aces)


@compiled
def list_scores(deals: Deals, scores: np.ndarray) -> None:
    """Write the scores, by row and seat. Those of an unfinished deal are NaN."""
    for row in range(len(deals)):
        deal = deals[row]
        for seat in range(deal.players):
            scores[row, seat] = score(deal, seat) if deal.phase == OVER else np.nan


@compiled
def _multiply_odds(odds: NDArray[np.float32], factors: np.ndarray, cards: Cards) -> None:
    """Multiply one holder's odds of these cards by factors that are first scaled to a mean of 1.

    That keeps products in range, and changes no chance, as a holder's number of cards is fixed.
    """
    mean = 0.0
    for card in each(cards):
        mean += factors[card] / count(cards)
    for card in each(cards):
        scaled = factors[card] / mean if mean != 0 else 0.0
        odds[card] *= scaled


@compiled
def _apply_odds(view: Deal, odds: np.ndarray, sampler: Sampler) -> None:
    """Make a sampler follow these odds too, which have a row for each seat and then the stock."""
    hidden = unseen(view, view.viewer)
    for opponent in range(view.players - 1):
        seat = opponent_seat(view, view.viewer, opponent)
        _multiply_odds(sampler.odds[opponent], odds[seat], hidden)
    _multiply_odds(sampler.stock_odds, odds[view.players], hidden)
    count_ways(view, sampler)


@compiled
def sample_rows(deals: Deals, odds: np.ndarray, rng_key: Key, size: int, worlds: Deals) -> int:
    """Draw `size` worlds for each deal's mover, by `odds` if that has rows.

    It returns the first row that no world fits, or NO_ROW.
    """
    view = scratch(1, DEAL)[0]
    sampler = scratch(1, SAMPLER)[0]
    generator = scratch(1, GENERATOR)[0]
    for row in range(len(deals)):
        conceal(deals[row], deals[row].player, view)
        prepare_sampler(view, sampler)
        if len(odds) > 0 and view.phase != OVER:
            _apply_odds(view, odds[row], sampler)
        for number in range(row * size, (row + 1) * size):
            generator.rng = branch(rng_key, number)
            if not sample_world(view, sampler, generator, worlds[number]):
                return row
    return NO_ROW
