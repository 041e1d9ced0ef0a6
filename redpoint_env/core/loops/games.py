"""Loops for `Games`: many deals, with no rewards and no dealing again."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.core.hidden.knowledge import conceal, unseen
from redpoint_env.core.hidden.worlds import (
    SAMPLER,
    Sampler,
    count_ways,
    prepare_sampler,
    sample_world,
)
from redpoint_env.core.policies.signature import WORKSPACE
from redpoint_env.core.rules.cards import DECK_SIZE, Cards, is_single, only, points_of
from redpoint_env.core.rules.generator import branch
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, OVER, Deal, seat_after
from redpoint_env.core.rules.turn import act, legal_cards

NO_ROW = -1


@compiled
def first_refused(deals: np.ndarray, cards: np.ndarray) -> int:
    """The first unfinished row whose card is not legal, or NO_ROW."""
    for row in range(len(deals)):
        is_legal = 0 <= cards[row] < DECK_SIZE and legal_cards(deals[row]) & only(cards[row])
        if not is_legal and deals[row].phase != OVER:
            return row
    return NO_ROW


@compiled
def act_in_rows(deals: np.ndarray, rows: np.ndarray, cards: np.ndarray) -> int:
    """Take a legal card in each of these rows that is unfinished; count those with a choice."""
    choices = 0
    for index in range(len(rows)):
        deal = deals[rows[index]]
        if deal.phase != OVER:
            choices += not is_single(legal_cards(deal))
            act(deal, cards[index])
    return choices


@compiled
def list_points(deals: np.ndarray, points: np.ndarray) -> None:
    for row in range(len(deals)):
        for seat in range(deals[row].players):
            points[row, seat] = points_of(deals[row].piles[seat], deals[row].black_aces)


@compiled
def list_scores(deals: np.ndarray, scores: np.ndarray) -> None:
    for row in range(len(deals)):
        for seat in range(deals[row].players):
            scores[row, seat] = score(deals[row], seat) if deals[row].phase == OVER else np.nan


@compiled
def _multiply(odds: np.ndarray, given: np.ndarray, cards: Cards) -> None:
    """A holder's number of cards is fixed, so its odds may be scaled to keep products in range."""
    mean = 0.0
    for card in each(cards):
        mean += given[card] / count(cards)
    for card in each(cards):
        odds[card] *= given[card] / mean if mean else 0.0


@compiled
def _weigh(view: Deal, odds: np.ndarray, sampler: Sampler) -> None:
    """Make a sampler follow these odds too, which have a row for each seat and then the stock."""
    hidden = unseen(view, view.viewer)
    for other in range(view.players - 1):
        _multiply(sampler.odds[other], odds[seat_after(view, view.viewer, other + 1)], hidden)
    _multiply(sampler.stock_odds, odds[view.players], hidden)
    count_ways(view, sampler)


@compiled
def sample_rows(
    deals: np.ndarray, odds: np.ndarray, key: Any, size: int, worlds: np.ndarray
) -> int:
    """Draw `size` worlds for each deal's mover, by `odds` if that has rows.

    It returns the first row that no world fits, or NO_ROW.
    """
    view, sampler, dice = scratch(1, DEAL)[0], scratch(1, SAMPLER)[0], scratch(1, WORKSPACE)[0]
    for row in range(len(deals)):
        conceal(deals[row], deals[row].player, view)
        prepare_sampler(view, sampler)
        if len(odds) and view.phase != OVER:
            _weigh(view, odds[row], sampler)
        for number in range(row * size, (row + 1) * size):
            dice.rng = branch(key, number)
            if not sample_world(view, sampler, dice, worlds[number]):
                return row
    return NO_ROW
