"""What one seat should believe, given who its opponents may be and the moves that they made.

Each opponent has a list of candidates. A candidate is a holding (a hand, and perhaps the bottom
card) together with the kind of player who has it. Its weight is the kind's prior chance times the
holding's weight for that kind. A world draws one candidate for each opponent, and draws all again
if two of them share a card. The other unseen cards are shuffled into the stock.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.loops import reading as kernels
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.chance import branch
from redpoint_env.game.deal import Game, View
from redpoint_env.game.games import Games
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import AgentLike
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.seats.players import as_player
from redpoint_env.seats.reading.holdings import IMPOSSIBLE_POSITION, Holdings, Opponent
from redpoint_env.seats.reading.opponent_model import OpponentModel
from redpoint_env.seats.running import running
from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import Chance, draw_key

# How often to draw candidates, in search of some that share no card.
_TRIES_A_WORLD = 400
_FEWEST_TRIES = 200_000

# For `read_rows`: enough queries of each kind that the worlds have many different hands.
_QUERIES_A_WORLD = 8
_FEWEST_QUERIES = 4000
_MOST_QUERIES = 200_000

# For the chance of each card.
_CHANCE_WORLDS = 8000
_CHANCE_QUERIES = 16_000
# Worlds miss what is rare, which must not pass for impossible. So even worlds get this share.
_EVEN_SHARE = 0.01


class Worlds(NamedTuple):
    """Whole deals, and who sits where in each."""

    games: Games
    seated: NDArray[np.int8]  # By world and seat, an opponent's index in `OpponentModel.players`.
    picks: NDArray[np.int64]  # By world and opponent, which of a belief's candidates was drawn.


class _Candidates(NamedTuple):
    """Some candidates. Each array has an entry for each."""

    holdings: Holdings
    inclusion_chances: NDArray[np.float64]  # The chance that the holding had of being found.
    rollout_players: NDArray[np.int64]  # Who plays for its kind, in `OpponentModel.players`.
    running_weights: NDArray[np.float64]  # The weights so far. They end at 1 for each opponent.


class Belief:
    """One view's weighted candidates for each opponent, from which worlds are drawn.

    Args:
        model: Who the opponents may be.
        view: What the seat knows.
        rng_key: For drawing the holdings that are tried.
        queries: About how often to ask each kind what it would have played, for each opponent.
        truth: The real deal, whose holdings are then weighed with the others. A mean over such
            worlds is right on average, however few the queries. No choice may depend on them.
    """

    def __init__(
        self,
        model: OpponentModel,
        view: View,
        rng_key: np.uint64,
        queries: int,
        truth: Game | None = None,
    ) -> None:
        self.opponent_model = model
        self.view = view
        players = view.rules.players
        self._opponent_seats = [(view.seat + places) % players for places in range(1, players)]
        by_opponent = [
            self._find_candidates(other, branch(rng_key, other), queries, truth)
            for other in range(players - 1)
        ]
        # Compiled code takes all the opponents' candidates end to end, and where each one's start.
        self._candidates = _Candidates(*map(np.concatenate, zip(*by_opponent, strict=True)))
        sizes = [len(candidates.holdings) for candidates in by_opponent]
        self._starts = np.cumsum([0, *sizes], dtype=np.int64)

    def _find_candidates(
        self, other: int, rng_key: np.uint64, queries: int, truth: Game | None
    ) -> _Candidates:
        """The candidates of the opponent with this number, of every kind that they may be."""
        model = self.opponent_model
        seat = self._opponent_seats[other]
        opponent = Opponent(self.view, seat)
        true_holding = None if truth is None else kernels.true_holding(truth.raw, seat)
        holdings = []
        inclusion_chances = []
        rollout_players = []
        weights = []
        for index, kind in enumerate(model.kinds):
            prior = model.priors[other, index]
            if prior == 0:
                continue
            found = opponent.find_holdings(kind, queries, branch(rng_key, index), true_holding)
            holdings.append(found.holdings)
            inclusion_chances.append(found.inclusion_chances)
            rollout_player = model.rollout_players[other, index]
            rollout_players.append(np.full(len(found.holdings), rollout_player))
            weights.append(prior * found.weights)
        running_weights = np.concatenate(weights).cumsum()
        if not running_weights.any():
            raise ValueError(IMPOSSIBLE_POSITION)
        return _Candidates(
            holdings=np.concatenate(holdings),
            inclusion_chances=np.concatenate(inclusion_chances),
            rollout_players=np.concatenate(rollout_players),
            running_weights=running_weights / running_weights[-1],
        )

    def worlds(self, rng_key: np.uint64, count: int) -> Worlds:
        """Draw worlds.

        Where the opponents' candidates seldom fit together, some hands repeat. Where they never do,
        the worlds are even, and each opponent is a stranger.
        """
        candidates = self._candidates
        picks = np.empty((count, len(self._opponent_seats)), np.int64)
        tries = max(_TRIES_A_WORLD * count, _FEWEST_TRIES)
        filled = kernels.pick_together(
            candidates.holdings,
            candidates.running_weights,
            self._starts,
            branch(rng_key, 0),
            tries,
            picks,
        )
        seated = np.zeros((count, MAX_PLAYERS), np.int8)
        if filled == 0:
            for_strangers = self.opponent_model.rollout_players[:, -1]
            seated[:, self._opponent_seats] = for_strangers
            return even_worlds(self.view, rng_key, count)._replace(seated=seated)

        picks = picks[np.arange(count) % filled]
        seated[:, self._opponent_seats] = candidates.rollout_players[picks]
        deals = np.empty(count, DEAL)
        kernels.deal_rows(self.view.raw, candidates.holdings[picks], branch(rng_key, 1), deals)
        return Worlds(Games.of(self.view.rules, deals), seated, picks)

    def shared_variance(self, worlds: Worlds, results: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far the mean of some results by world would vary, had other candidates been found.

        All worlds take their hands from the same few candidates, so more worlds do not lessen this.
        It comes from the covariance of the worlds that share a candidate. Each candidate counts as
        much as it was likely to be missed, so where all holdings were tried, it is 0.
        """
        deviations = (results - results.mean(axis=0)).reshape(len(results), -1)
        total = np.zeros(deviations.shape[1])
        for picks in worlds.picks.T:
            order = picks.argsort()
            picked, group_starts = np.unique(picks[order], return_index=True)
            grouped = deviations[order]
            # For each candidate, the sum of the products of every two of its worlds' deviations.
            square_of_sum = np.square(np.add.reduceat(grouped, group_starts))
            sum_of_squares = np.add.reduceat(np.square(grouped), group_starts)
            chances_of_missing = 1 - self._candidates.inclusion_chances[picked]
            total += chances_of_missing @ (square_of_sum - sum_of_squares)
        return total.clip(0).reshape(results.shape[1:]) / len(results) ** 2

    def chances(self, rng_key: np.uint64, count: int = _CHANCE_WORLDS) -> NDArray[np.float64]:
        """By seat and card, the chance that the seat holds it: 0 or 1 only if the rules say so."""
        believed = _shares_held(self.worlds(rng_key, count).games)
        even = _shares_held(even_worlds(self.view, rng_key, count).games)
        return believed + _EVEN_SHARE * (even - believed)


def even_worlds(view: View, rng_key: np.uint64, count: int) -> Worlds:
    """Worlds that take no move as evidence. The player with index 0 sits in every seat."""
    deals = np.empty(count, DEAL)
    if not kernels.deal_evenly(view.raw, rng_key, deals):
        raise ValueError(IMPOSSIBLE_POSITION)
    return Worlds(
        games=Games.of(view.rules, deals),
        seated=np.zeros((count, MAX_PLAYERS), np.int8),
        picks=np.empty((count, 0), np.int64),
    )


def _shares_held(worlds: Games) -> NDArray[np.float64]:
    """By seat and card, the share of these worlds in which the seat holds it."""
    hands = worlds.raw["hands"][:, : worlds.rules.players, None]
    is_held = (hands >> np.arange(DECK_SIZE)) & 1
    return is_held.mean(axis=0)


def chances_in(view: View, model_for: Callable[[Rules], OpponentModel]) -> NDArray[np.float64]:
    """What an agent's `beliefs` returns. The same view always gives the same chances."""
    if not isinstance(view, View):
        raise TypeError(f"beliefs are those of one seat's View, not {shown(view)}")
    belief = Belief(model_for(view.rules), view, rng_key=np.uint64(0), queries=_CHANCE_QUERIES)
    return belief.chances(rng_key=np.uint64(1))


def read_rows(
    games: Games, opponents: OpponentsLike | None, believer: AgentLike, seed: Chance, count: int
) -> Games:
    """So many worlds for each row's mover, as `Games.sample` returns them.

    The other seats are taken to be these `opponents`; or with None, whoever the `believer` expects.
    """
    rules = games.rules
    if opponents is None:
        model = _opponent_model_of(believer, rules)
    else:
        model = OpponentModel.checked(opponents, rules)
    queries = min(max(_QUERIES_A_WORLD * count, _FEWEST_QUERIES), _MOST_QUERIES)
    rng_key = draw_key(seed, "worlds")
    deals = np.empty((len(games), count), DEAL)
    with running(model.players, None if seed is None else int(rng_key)):
        for row, game in enumerate(games):
            row_key = branch(rng_key, row)
            belief = Belief(model, game.view(), branch(row_key, 0), queries)
            deals[row] = belief.worlds(branch(row_key, 1), count).games.raw
    return Games.of(rules, deals.reshape(-1))


def _opponent_model_of(believer: AgentLike, rules: Rules) -> OpponentModel:
    """Who an agent with beliefs takes its opponents to be."""
    player = as_player(believer)
    if not hasattr(player.agent, "opponent_model"):
        raise TypeError(
            f"{player.name} has no beliefs; give 'expert' or an array of chances, or say that it "
            "is the opponent, with opponents="
        )
    return player.agent.opponent_model(rules)
