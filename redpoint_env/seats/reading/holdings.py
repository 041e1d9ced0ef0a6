"""What one opponent may hold, weighed by how likely one kind of player was to choose as they did.

A holding is the opponent's hand, with the bottom card if they have seen it. A trial asks the kind
about the opponent's choices with one holding, and gives its likelihood. It fits if that is above 0.

Where the possible holdings are few, all are tried. Otherwise they are found by adaptive importance
sampling:

1. Draw some holdings, each with a chance in proportion to the product of its cards' odds. At first
   all odds are even.
2. Try them, and stop if enough of them fit or the queries are spent.
3. Raise the odds of the cards in the hands that have fitted so far, and make another, larger pass.

A holding's weight is then its likelihood over its chance of being drawn in any pass (Horvitz and
Thompson's estimator, 1952). That undoes the leaning of the odds, and lets the weights of different
kinds be compared.
"""

import math
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.loops import reading as kernels
from redpoint_env.core.loops.replaying import MAX_DECISIONS
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARDS
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.cards import cards_in
from redpoint_env.game.chance import branch
from redpoint_env.game.deal import View
from redpoint_env.game.games import Games
from redpoint_env.seats.reading.kinds import Evidence, Kind, Trials

IMPOSSIBLE_POSITION = "no deal under these rules could have led to this position"

_QUERIES_A_TRIAL = 2  # About how many a trial takes, since most are soon ruled out.
_MOST_REPEATS = 256  # Of each holding's trial, for a kind that is not exact.

_FEWEST_DRAWS = 32  # In a pass.
_QUERIES_A_FIRST_DRAW = 64  # The first pass draws one holding for so many allowed queries.
_PASS_GROWTH = 2
_DRAWS_A_QUERY = 2  # So many draws cost as much as a query, even if none of them is tried.
_QUERIES_A_FIT = 8  # Drawing ends early, once one holding fits for so many allowed queries.

# These only steer the drawing. They were chosen on two-player games between networks.
_GUESS_EXPONENT = 0.6  # Below 1, it draws the first guess toward even chances.
_GUESS_HANDS = 4  # The first guess counts for so many hands.
_UNEXPLAINED_DISCOUNT = 0.03  # It multiplies a hand's weight, for each choice left unexplained.
_MOST_SHARE = 0.95  # No card is taken to be in more of the hands than this.
_ODDS_EXPONENT = 0.85  # Below 1, it draws the odds toward even ones.
_LEAST_ODDS = 0.002  # Any lower, and the product of 12 could underflow.

Holdings = NDArray[np.int64]  # Each is one word, as core/hidden/holdings.py packs it.


class WeightedHoldings(NamedTuple):
    """The holdings that were found to fit."""

    holdings: Holdings
    likelihoods: NDArray[np.float64]
    inclusion_chances: NDArray[np.float64]  # The chance that each had of being found.

    @property
    def weights(self) -> NDArray[np.float64]:
        """Their sum estimates that of the likelihoods of all possible holdings."""
        return self.likelihoods / self.inclusion_chances


class _Pass(NamedTuple):
    """How one pass drew its holdings."""

    draws: int
    odds: NDArray[np.float32]  # By card.
    total: float  # The product of a holding's odds, added up over all possible holdings.


class Opponent:
    """Another seat as one view shows it: the choices that it has made, and what it may hold."""

    def __init__(self, view: View, seat: int) -> None:
        self._view = view
        self._seat = seat
        positions = np.empty(MAX_DECISIONS, DEAL)
        evidence = np.zeros(MAX_DECISIONS, kernels.EVIDENCE)
        choice_count = kernels.list_choices(view.raw, seat, positions, evidence)
        self._choices = Games.of(view.rules, positions[:choice_count])
        self._blank_evidence = evidence[:choice_count]  # The chosen cards, and no answers yet.

        self._allowed_cards = list(cards_in(kernels.allowed_cards(view.raw, seat)))
        self._hand_size = view.hand_sizes[seat]
        is_last = view.order_of(seat) == view.rules.players - 1
        self._knows_bottom = view.rules.peek and is_last and view.stock_size > 0
        self._holding_count = math.comb(len(self._allowed_cards), self._hand_size)
        if self._knows_bottom:
            self._holding_count *= len(view.unseen) - self._hand_size
        if self._holding_count == 0:
            raise ValueError(IMPOSSIBLE_POSITION)

    def find_holdings(
        self, kind: Kind, queries: int, rng_key: np.uint64, true_holding: int | None = None
    ) -> WeightedHoldings:
        """Holdings that explain the choices if a kind made them, found in about so many queries.

        A `true_holding` is weighed as if it had been drawn, and always fits.
        """
        evidence = self._blank_evidence.copy()
        passes: list[_Pass] = []
        affordable_repeats = queries // (self._holding_count * _QUERIES_A_TRIAL)
        if affordable_repeats > 0:
            repeats = 1 if kind.is_exact else min(affordable_repeats, _MOST_REPEATS)
            trials = self._try(kind, evidence, np.tile(self._every_holding, repeats), rng_key)
        else:
            trials, passes = self._try_in_passes(kind, evidence, queries, rng_key)
        if true_holding is not None:
            true_trial = self._try(kind, evidence, np.array([true_holding]), rng_key)
            true_trial["is_ruled_out"] = False  # An agent's own chance may fall otherwise now.
            trials = np.append(trials, true_trial)

        holdings, likelihoods = _mean_likelihoods(trials)
        chances = _inclusion_chances(holdings, passes) if passes else np.ones(len(holdings))
        return WeightedHoldings(holdings, likelihoods, chances)

    @cached_property
    def _every_holding(self) -> Holdings:
        bits = [1 << card for card in self._allowed_cards]
        hands = np.array(list(map(sum, combinations(bits, self._hand_size))), np.int64)
        if not self._knows_bottom:
            return hands
        by_bottom = []
        for bottom in map(int, self._view.unseen):
            lacks_bottom = hands & (1 << bottom) == NO_CARDS
            by_bottom.append(hands[lacks_bottom] | kernels.holding_of(NO_CARDS, bottom))
        return np.concatenate(by_bottom)

    def _try_in_passes(
        self, kind: Kind, evidence: Evidence, queries: int, rng_key: np.uint64
    ) -> tuple[Trials, list[_Pass]]:
        """Draw holdings and try them, until enough of them fit or the queries are spent."""
        trials = np.empty(0, kernels.TRIAL)
        passes: list[_Pass] = []
        odds = np.ones(len(self._allowed_cards))
        draws = max(queries // _QUERIES_A_FIRST_DRAW, _FEWEST_DRAWS)
        queries_left = queries
        while True:
            pass_key = branch(rng_key, len(passes))
            holdings, this_pass = self._draw(draws, odds, pass_key)
            passes.append(this_pass)
            if kind.is_exact:  # A second trial of a holding would add nothing.
                holdings = np.unique(holdings)
                was_tried = np.isin(holdings, trials["holding"], assume_unique=True)
                holdings = holdings[~was_tried]

            asked_before = evidence["asked"].sum()
            trials = np.append(trials, self._try(kind, evidence, holdings, pass_key))
            asked = int(evidence["asked"].sum() - asked_before)
            spent = max(asked, draws // _DRAWS_A_QUERY)
            queries_left -= spent
            affordable_draws = queries_left * draws // spent
            draws = min(_PASS_GROWTH * draws, affordable_draws)

            weights = trials["likelihood"] / _inclusion_chances(trials["holding"], passes)
            fitting = _effective_count(weights[~trials["is_ruled_out"]])
            if fitting > queries / _QUERIES_A_FIT or draws < _FEWEST_DRAWS:
                return trials, passes
            odds = self._next_odds(evidence, trials, weights)

    def _draw(
        self, draws: int, odds: NDArray[np.float64], rng_key: np.uint64
    ) -> tuple[Holdings, _Pass]:
        """Draw holdings, given the odds of each of the allowed cards."""
        by_card = np.zeros(DECK_SIZE, np.float32)
        by_card[self._allowed_cards] = np.maximum(odds / odds.max(), _LEAST_ODDS)
        holdings = np.empty(draws, np.int64)
        total = kernels.draw_holdings(self._view.raw, self._seat, by_card, rng_key, holdings)
        return holdings, _Pass(draws, by_card, total)

    def _try(
        self, kind: Kind, evidence: Evidence, holdings: Holdings, rng_key: np.uint64
    ) -> Trials:
        """A finished trial of each of these holdings. The answers are added to the evidence."""
        trials = np.empty(len(holdings), kernels.TRIAL)
        kernels.start_trials(self._view.raw, self._seat, len(evidence), holdings, trials)
        kind.run_trials(self._choices, evidence, trials, rng_key)
        return trials

    def _next_odds(
        self, evidence: Evidence, trials: Trials, weights: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """The odds of each allowed card for the next pass.

        They follow the share of the hands that hold the card, among those that fit or nearly fit.
        While such hands are few, a first guess counts for more.
        """
        weights = weights * _UNEXPLAINED_DISCOUNT ** trials["unexplained"]
        hands = _effective_count(weights)
        hands_with_card = np.zeros(DECK_SIZE)
        holdings = np.ascontiguousarray(trials["holding"])
        kernels.add_to_cards(holdings, weights * hands / weights.sum(), hands_with_card)

        guessed_with_card = _GUESS_HANDS * self._guessed_shares(evidence)
        shares = (hands_with_card[self._allowed_cards] + guessed_with_card) / (hands + _GUESS_HANDS)
        shares = np.minimum(shares, _MOST_SHARE)
        return (shares / (1 - shares)) ** _ODDS_EXPONENT

    def _guessed_shares(self, evidence: Evidence) -> NDArray[np.float64]:
        """A first guess at each allowed card's chance of being in the hand.

        A card is unlikely to be there if the kind, holding it, has often played it in place of a
        card that the opponent chose.
        """
        for_chosen = evidence["for_chosen"] + 1
        chosen_wins = for_chosen / (for_chosen + evidence["for_hidden"])  # By choice and card.
        guess = chosen_wins.prod(axis=0)[self._allowed_cards] ** _GUESS_EXPONENT
        return guess * (self._hand_size / guess.sum())


def _mean_likelihoods(trials: Trials) -> tuple[Holdings, NDArray[np.float64]]:
    """The holdings that fit, and the mean likelihood of each over its trials."""
    holdings, places = np.unique(trials["holding"], return_inverse=True)
    likelihoods = np.where(trials["is_ruled_out"], 0, trials["likelihood"])
    means = np.bincount(places, likelihoods) / np.bincount(places)
    fits = means > 0
    return holdings[fits], means[fits]


def _effective_count(weights: NDArray[np.float64]) -> float:
    """How many equal weights would tell as much as these: Kish's effective sample size."""
    if len(weights) == 0:
        return 0.0
    return float(1 / np.square(weights / weights.sum()).sum())


def _inclusion_chances(holdings: Holdings, passes: list[_Pass]) -> NDArray[np.float64]:
    """Each holding's chance of being drawn at least once in these passes."""
    holdings = np.ascontiguousarray(holdings)
    products = np.empty(len(holdings))
    log_of_never = np.zeros(len(holdings))
    for each in passes:
        kernels.multiply_odds(holdings, each.odds, products)
        # The total was rounded to float32, so the quotient could pass 1.
        chances_a_draw = np.minimum(products / each.total, 1 - 1e-9)
        log_of_never += each.draws * np.log1p(-chances_a_draw)
    return -np.expm1(log_of_never)
