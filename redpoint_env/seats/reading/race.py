"""Finding the best card with few rollouts, by trying only the cards that may still be the best.

It is a race in the sense of Maron and Moore ("Hoeffding Races", 1993), with normal errors:

1. One card is the favourite. Every card has a prior: a first estimate of its lead over that one.
2. The favourite and the contenders are rolled out in the same batch of worlds. A contender is a
   card that is not clearly behind the one that now leads.
3. Each card's prior and its mean lead in the rollouts are weighted by their precision.
4. Steps 2 and 3 repeat with larger batches, until one contender is left or the effort is spent.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.rules.state import TURNS
from redpoint_env.game.cards import Card
from redpoint_env.game.chance import branch
from redpoint_env.game.deal import View
from redpoint_env.seats.players import Player
from redpoint_env.seats.reading.belief import Belief
from redpoint_env.seats.reading.rollouts import play_cards, work_of_a_rollout

_FAVOURITE = 0  # Its place in every array.
_FIRST_BATCH_WORLDS = 24
_BATCH_GROWTH = 1.5
# A first guess at the variance of a lead in one world, in points squared for each player at the
# table, and how many worlds that guess counts for.
_GUESSED_VARIANCE = 45.0
_GUESS_WORLDS = 8


class Effort(NamedTuple):
    """How hard a race tries."""

    worlds: int  # The most for any one card.
    work: int  # The most for all cards together, in the units of `work_of_a_rollout`.
    prior_error: float  # The standard error of a card's prior, in points.
    clear_errors: float  # A card is clearly behind at so many standard errors.


class Race:
    """Estimates how far each legal card is ahead of a favourite.

    Args:
        view: The position.
        favourite: The card to beat.
        priors: For each legal card, a first estimate of its lead over the favourite, in points.
        effort: How hard to try.
    """

    def __init__(
        self, view: View, favourite: Card, priors: Mapping[Card, float], effort: Effort
    ) -> None:
        self._view = view
        self._effort = effort
        self._first_twins = _first_twins(view, favourite)
        self._cards = list(dict.fromkeys(self._first_twins.values()))  # Those that are tried.
        self._priors = np.array([priors[card] for card in self._cards])
        # For each of them: in how many worlds, the sum of its leads, and the sum of their squares.
        self._counts = np.zeros(len(self._cards))
        self._totals = np.zeros(len(self._cards))
        self._squares = np.zeros(len(self._cards))

    @property
    def is_open(self) -> bool:
        """Whether more worlds might change the best card."""
        return len(self._contenders()) > 1

    @property
    def leads(self) -> dict[Card, float]:
        """Each legal card's lead over the favourite, which comes first."""
        leads, _ = self._estimates()
        lead_of = dict(zip(self._cards, leads.tolist(), strict=True))
        return {card: lead_of[twin] for card, twin in self._first_twins.items()}

    def run(self, belief: Belief, own_player: Player, rng_key: np.uint64) -> None:
        """Run the race in a belief's worlds, with `own_player` playing on for the mover."""
        players = [*belief.opponent_model.players, own_player]
        rollouts_left = self._effort.work // work_of_a_rollout(self._view)
        worlds_done = 0
        batch_size = _FIRST_BATCH_WORLDS
        while self.is_open:
            places = np.union1d(self._contenders(), [_FAVOURITE])
            worlds_left = self._effort.worlds - worlds_done
            batch_size = min(batch_size, worlds_left, rollouts_left // len(places))
            if batch_size < 1:
                return
            batch_key = branch(rng_key, worlds_done)
            worlds = belief.worlds(branch(batch_key, 0), batch_size)
            cards = [self._cards[place] for place in places]
            scores = play_cards(worlds, cards, players, branch(batch_key, 1))

            leads = scores - scores[_FAVOURITE]
            self._counts[places] += batch_size
            self._totals[places] += leads.sum(axis=1)
            self._squares[places] += np.square(leads).sum(axis=1)
            rollouts_left -= scores.size
            worlds_done += batch_size
            batch_size = int(_BATCH_GROWTH * batch_size)

    def _estimates(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each tried card's lead, and the variance of that estimate."""
        means = self._totals / np.maximum(self._counts, 1)
        guessed_squares = _GUESS_WORLDS * _GUESSED_VARIANCE * self._view.rules.players
        squared_deviations = self._squares - means * self._totals + guessed_squares
        rollout_precisions = self._counts * (self._counts + _GUESS_WORLDS) / squared_deviations
        prior_precision = 1 / self._effort.prior_error**2
        variances = 1 / (rollout_precisions + prior_precision)
        leads = self._priors + variances * rollout_precisions * (means - self._priors)
        leads[_FAVOURITE] = 0
        variances[_FAVOURITE] = 0
        return leads, variances

    def _contenders(self) -> NDArray[np.intp]:
        """The places of the cards that are not clearly behind the best."""
        leads, variances = self._estimates()
        best = leads.argmax()
        gaps = leads[best] - leads
        errors = np.sqrt(variances + variances[best])
        return np.flatnonzero(gaps <= self._effort.clear_errors * errors)


def _first_twins(view: View, favourite: Card) -> dict[Card, Card]:
    """For each legal card, the first that is worth the same, with the favourite coming first.

    Twins have the same rank and points, so only one of them need be tried.
    """
    others = [card for card in view.legal_actions if card != favourite]
    first_of_sort: dict[tuple[int, int, bool], Card] = {}
    first_twins = {}
    for card in [favourite, *others]:
        declines_capture = card == view.pending
        sort = (card.rank, view.worth(card), declines_capture)
        first_twins[card] = first_of_sort.setdefault(sort, card)
    return first_twins


def usual_prior_error(view: View) -> float:
    """The `prior_error` of a strong network.

    It grows from 1 point to 10 as the deal goes on, since the moves show more and more that the
    network does not read.
    """
    return 1.0 + 9.0 * (view.turn / TURNS) ** 4
