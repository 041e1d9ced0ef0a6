"""Trying cards in the worlds of a belief, with each opponent playing on as the kind that it is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from redpoint_env.core.rules.state import TURNS
from redpoint_env.game.cards import Card
from redpoint_env.game.chance import branch, branches
from redpoint_env.game.deal import View
from redpoint_env.game.games import Games
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.players import Player
from redpoint_env.seats.reading.belief import Belief, Worlds
from redpoint_env.seats.reading.kinds import ROWS_AT_ONCE

_FIRST_WORLDS = 24
_GROWTH = 1.5
# The variance of the difference between two cards in one world: a first guess, in points squared
# for each player, and how many worlds that guess counts for.
_USUAL_VARIANCE = 45.0
_GUESS_WORLDS = 8


class Effort(NamedTuple):
    """How hard a race tries."""

    worlds: int  # The most for any card.
    work: int  # The most for all cards together, in cards that the players must look at.
    spread: float  # How far, in points, a first opinion of a card's lead is usually out.
    clear: float  # A card is dropped when it is so many standard errors behind the leader.


def play_cards(
    worlds: Worlds, cards: Sequence[Card], players: Sequence[Player], key: np.uint64
) -> np.ndarray:
    """The mover's scores by card and world. All the cards have the same luck.

    The last of the `players` plays on for the mover.
    """
    size = len(worlds.games)
    rows = np.tile(np.arange(size), len(cards))
    seat = worlds.games.player[0]
    games = worlds.games[rows]
    games.step(np.repeat(cards, size))
    seated = worlds.seated[rows]
    seated[:, seat] = len(players) - 1
    scores = finish(games, seated, branches(key, 0, size)[rows], players)
    return scores[:, seat].reshape(len(cards), size)


def finish(
    games: Games, seated: np.ndarray, rng_keys: np.ndarray, players: Sequence[Player]
) -> np.ndarray:
    """Play these very games to their ends, and return the scores by row and seat."""
    driver = Driver(games, seated, rng_keys, players)
    at_once = driver.workload.rows_at_once(len(games), ROWS_AT_ONCE)
    for start in range(0, len(games), at_once):
        driver.run(start, min(start + at_once, len(games)))
    return games.scores


class Race:
    """Estimates how far each card is ahead of a favourite, and stops trying those that are behind.

    Each estimate weighs a first opinion and the rollouts by their precision. Of cards that differ
    only in suit, one is tried.

    Args:
        view: The position.
        favourite: The card to beat.
        opinions: For each legal card, a first opinion of its lead over the favourite, in points.
        effort: How hard to try.
    """

    def __init__(
        self, view: View, favourite: Card, opinions: Mapping[Card, float], effort: Effort
    ) -> None:
        self._view = view
        self._effort = effort
        ordered = [favourite, *(card for card in view.legal_actions if card != favourite)]
        firsts: dict[tuple[int, int, bool], Card] = {}
        self._tried_for = {
            card: firsts.setdefault((card.rank, view.worth(card), card == view.pending), card)
            for card in ordered
        }
        self._cards = list(firsts.values())  # The favourite is first, here and in every array.
        self._opinions = np.array([opinions[card] for card in self._cards])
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
        leads = dict(zip(self._cards, self._estimates()[0].tolist(), strict=True))
        return {card: leads[tried] for card, tried in self._tried_for.items()}

    def run(self, belief: Belief, own: Player, key: np.uint64) -> None:
        """Try the cards that may be the best in more and more worlds. `own` plays on."""
        players = [*belief.opponent_model.players, own]
        rollouts_left = self._effort.work // work_of_a_rollout(self._view)
        done = 0
        size = _FIRST_WORLDS
        while self.is_open:
            places = np.union1d(self._contenders(), [0])
            size = min(size, self._effort.worlds - done, rollouts_left // len(places))
            if size < 1:
                return
            round_key = branch(key, done)
            worlds = belief.worlds(branch(round_key, 0), size)
            cards = [self._cards[place] for place in places]
            scores = play_cards(worlds, cards, players, branch(round_key, 1))
            leads = scores - scores[0]
            self._counts[places] += size
            self._totals[places] += leads.sum(axis=1)
            self._squares[places] += np.square(leads).sum(axis=1)
            rollouts_left -= scores.size
            done += size
            size = int(_GROWTH * size)

    def _estimates(self) -> tuple[np.ndarray, np.ndarray]:
        """Each card's lead, and the variance of that estimate."""
        means = self._totals / np.maximum(self._counts, 1)
        guess = _GUESS_WORLDS * _USUAL_VARIANCE * self._view.rules.players
        scatter = self._squares - means * self._totals + guess
        precisions = self._counts * (self._counts + _GUESS_WORLDS) / scatter
        variances = 1 / (precisions + 1 / self._effort.spread**2)
        leads = self._opinions + variances * precisions * (means - self._opinions)
        leads[0] = 0
        variances[0] = 0
        return leads, variances

    def _contenders(self) -> np.ndarray:
        """The places of the cards that are not clearly behind the leader."""
        leads, variances = self._estimates()
        leader = leads.argmax()
        errors = np.sqrt(variances + variances[leader])
        return np.flatnonzero(leads[leader] - leads <= self._effort.clear * errors)


def usual_spread(view: View) -> float:
    """How far reading moves a strong network's opinion of a lead: more, as more has been shown."""
    return 1.0 + 9.0 * (view.turn / TURNS) ** 4


def work_of_a_rollout(view: View) -> int:
    """About how many cards the players look at, from here to the end. Time follows it closely."""
    return sum(held * (held + 2) // 2 for held in view.hand_sizes) + 1
