"""What one opponent may hold, weighed by how likely one kind of player was to choose as they did.

Few holdings are all tried. Otherwise they are drawn in rounds, each of which leans toward the cards
of the hands that have fitted so far. A holding's weight is its likelihood over its chance of being
drawn at all (Horvitz and Thompson's estimate). That undoes the leaning, and lets the weights of
different kinds be compared.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from redpoint_env.core.loops import reading as kernels
from redpoint_env.core.loops.replaying import MAX_DECISIONS
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.cards import cards_in
from redpoint_env.game.chance import branch
from redpoint_env.game.deal import View
from redpoint_env.game.games import Games
from redpoint_env.seats.reading.kinds import Kind

NO_POSITION = "no deal under these rules could have led to this position"
_FEWEST_DRAWS = 32
_FIRST_SHARE = 64  # The first round draws a holding for so many of the asks.
_GROWTH = 2
_ASKS_TO_LIST = 2  # About what a holding takes. All are tried if the asks allow that for each.
_MOST_REPEATS = 256
_ASKS_A_FIT = 8  # Drawing ends early, once there is a fitting holding for so many allowed asks.
# These only steer the drawing. They were chosen on two-player games between networks.
_TRUST_IN_CONTESTS = 0.6
_TRUST_IN_SHARES = 0.85
_GUESS_HANDS = 4  # The first guess counts for so many hands.
_NEAR_MISS = 0.03  # What each choice that a hand leaves unexplained multiplies its say by.
_MOST_SHARE = 0.95
_LEAST_ODDS = 0.002  # Any lower, and the product of 12 could underflow.


class Pool(NamedTuple):
    """Some holdings. Their weights estimate the likelihoods of all holdings, added up."""

    holdings: np.ndarray
    likelihoods: np.ndarray
    drawn: np.ndarray  # Each one's chance of being among them.

    @property
    def weights(self) -> np.ndarray:
        return self.likelihoods / self.drawn


class _Round(NamedTuple):
    draws: int
    odds: np.ndarray  # Of each card.
    total: float  # The products of the odds, added up over all holdings.


class Opponent:
    """Another seat as one view shows it: the choices that it has made, and what it may hold."""

    def __init__(self, view: View, seat: int) -> None:
        self._view = view
        self._seat = seat
        positions = np.empty(MAX_DECISIONS, DEAL)
        evidence = np.zeros(MAX_DECISIONS, kernels.EVIDENCE)
        made = kernels.list_choices(view.raw, seat, positions, evidence)
        self._choices = Games.of(view.rules, positions[:made])
        self._evidence = evidence[:made]
        self._allowed = list(cards_in(kernels.allowed_cards(view.raw, seat)))
        self._hand_size = view.hand_sizes[seat]
        is_last = view.order_of(seat) == view.rules.players - 1
        self._knows_bottom = view.rules.peek and is_last and view.stock_size > 0
        self._possible = math.comb(len(self._allowed), self._hand_size)
        if self._knows_bottom:
            self._possible *= len(view.unseen) - self._hand_size
        if not self._possible:
            raise ValueError(NO_POSITION)
        self._listed: np.ndarray | None = None

    def pool(self, kind: Kind, asks: int, key: np.uint64, known: int | None = None) -> Pool:
        """Holdings that a kind could have, found by asking it at most about so many times.

        A `known` holding is the real one. It is weighed as if it had been drawn, and always fits.
        """
        evidence = self._evidence.copy()
        repeats = asks // (self._possible * _ASKS_TO_LIST)
        rounds: list[_Round] = []
        if repeats:
            repeats = 1 if kind.is_exact else min(repeats, _MOST_REPEATS)
            trials = self._try(kind, evidence, np.tile(self._every_holding(), repeats), key)
        else:
            trials, rounds = self._draw_in_rounds(kind, evidence, asks, key)
        if known is not None:
            real = self._try(kind, evidence, np.array([known]), key)
            real["is_ruled_out"] = False  # An agent's own chance may fall otherwise this time.
            trials = np.append(trials, real)
        holdings, likelihoods = _mean_likelihoods(trials)
        drawn = _chance_of_being_drawn(holdings, rounds) if rounds else np.ones(len(holdings))
        return Pool(holdings, likelihoods, drawn)

    def _draw_in_rounds(
        self, kind: Kind, evidence: np.ndarray, asks: int, key: np.uint64
    ) -> tuple[np.ndarray, list[_Round]]:
        """Try holdings until enough of them fit, or the asks are spent."""
        trials = np.empty(0, kernels.TRIAL)
        rounds: list[_Round] = []
        odds = np.ones(len(self._allowed))
        draws = max(asks // _FIRST_SHARE, _FEWEST_DRAWS)
        asks_left = asks
        while True:
            round_key = branch(key, len(rounds))
            drawn, how = self._draw(draws, odds, round_key)
            rounds.append(how)
            if kind.is_exact:
                drawn = np.unique(drawn)
                drawn = drawn[~np.isin(drawn, trials["holding"], assume_unique=True)]
            asked_before = evidence["asked"].sum()
            trials = np.append(trials, self._try(kind, evidence, drawn, round_key))
            # A draw costs something, even where nothing is asked.
            spent = max(int(evidence["asked"].sum() - asked_before), draws // 2)
            asks_left -= spent
            draws = min(_GROWTH * draws, asks_left * draws // spent)
            weights = trials["likelihood"] / _chance_of_being_drawn(trials["holding"], rounds)
            is_enough = _effective_count(weights[~trials["is_ruled_out"]]) > asks / _ASKS_A_FIT
            if is_enough or draws < _FEWEST_DRAWS:
                return trials, rounds
            odds = self._odds(evidence, trials, weights)

    def _draw(self, draws: int, odds: np.ndarray, key: np.uint64) -> tuple[np.ndarray, _Round]:
        """Draw holdings by the odds of the allowed cards."""
        by_card = np.zeros(DECK_SIZE, np.float32)
        by_card[self._allowed] = np.maximum(odds / odds.max(), _LEAST_ODDS)
        drawn = np.empty(draws, np.int64)
        total = kernels.draw_holdings(self._view.raw, self._seat, by_card, key, drawn)
        return drawn, _Round(draws, by_card, total)

    def _try(
        self, kind: Kind, evidence: np.ndarray, holdings: np.ndarray, key: np.uint64
    ) -> np.ndarray:
        trials = np.empty(len(holdings), kernels.TRIAL)
        kernels.start_trials(self._view.raw, self._seat, len(evidence), holdings, trials)
        kind.ask(self._choices, evidence, trials, key)
        return trials

    def _odds(self, evidence: np.ndarray, trials: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """How readily to draw each allowed card next.

        A first guess is by how seldom it has beaten the chosen cards. The hands that fit, or
        nearly fit, then outweigh that.
        """
        for_chosen = evidence["for_chosen"] + 1
        contests = for_chosen / (for_chosen + evidence["for_hidden"])
        guess = contests.prod(axis=0)[self._allowed] ** _TRUST_IN_CONTESTS
        guess *= self._hand_size / guess.sum()
        weights = weights * _NEAR_MISS ** trials["unexplained"]
        hands = _effective_count(weights)
        held = np.zeros(DECK_SIZE)
        kernels.add_to_cards(trials["holding"].copy(), weights * hands / weights.sum(), held)
        shares = (held[self._allowed] + _GUESS_HANDS * guess) / (hands + _GUESS_HANDS)
        shares = np.minimum(shares, _MOST_SHARE)
        return (shares / (1 - shares)) ** _TRUST_IN_SHARES

    def _every_holding(self) -> np.ndarray:
        if self._listed is None:
            cards = [1 << card for card in self._allowed]
            hands = np.array(list(map(sum, combinations(cards, self._hand_size))), np.int64)
            if self._knows_bottom:
                hands = np.concatenate(
                    [
                        hands[hands >> bottom & 1 == 0] | kernels.holding_of(0, int(bottom))
                        for bottom in self._view.unseen
                    ]
                )
            self._listed = hands
        return self._listed


def _mean_likelihoods(trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each holding that fits, with its mean likelihood over its trials."""
    holdings, places = np.unique(trials["holding"], return_inverse=True)
    likelihoods = np.where(trials["is_ruled_out"], 0, trials["likelihood"])
    means = np.bincount(places, likelihoods) / np.bincount(places)
    return holdings[means > 0], means[means > 0]


def _effective_count(weights: np.ndarray) -> float:
    """How many equal weights would tell as much as these."""
    if not len(weights):
        return 0.0
    return float(1 / np.square(weights / weights.sum()).sum())


def _chance_of_being_drawn(holdings: np.ndarray, rounds: list[_Round]) -> np.ndarray:
    holdings = np.ascontiguousarray(holdings)
    products = np.empty(len(holdings))
    log_of_missing = np.zeros(len(holdings))
    for draws, odds, total in rounds:
        kernels.multiply_odds(holdings, odds, products)
        chances = np.minimum(products / total, 1 - 1e-9)  # The total was rounded to float32.
        log_of_missing += draws * np.log1p(-chances)
    return -np.expm1(log_of_missing)
