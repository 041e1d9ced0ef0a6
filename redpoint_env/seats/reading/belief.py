"""What one seat should believe, given who its opponents may be and the moves that they made."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from redpoint_env.core.loops import reading as kernels
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.chance import branch
from redpoint_env.game.deal import Game, View
from redpoint_env.game.games import Games
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import AgentLike
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.reading.holdings import NO_POSITION, Opponent, Pool
from redpoint_env.seats.reading.kinds import ROWS_AT_ONCE, Kind, check_readable, strangers
from redpoint_env.seats.running import running
from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import Chance, draw_key

_NAMED_DOUBT = 0.002  # The prior chance that an opponent is none of the agents who were named.
_FEWEST_ASKS = 4000
_MOST_ASKS = 200_000
_ASKS_A_WORLD = 8
_TRIES_A_WORLD = 400
_FEWEST_TRIES = 200_000
_CHANCE_WORLDS = 8000
_CHANCE_ASKS = 16_000
_EVEN_SHARE = 0.01  # Of each chance. Worlds miss what is rare, which must not pass for impossible.


class Worlds(NamedTuple):
    """Whole deals, and who sits where in each."""

    games: Games
    seated: np.ndarray  # By row and seat, an index into `OpponentModel.players`, for the opponents.
    picks: np.ndarray  # By row and opponent, which of the belief's holdings it has.


class OpponentModel:
    """Who the opponents may be: an agent, a line-up or a mix, and perhaps a stranger.

    Each opponent's kind is weighed apart from the others'. `doubt` is the prior chance of a
    stranger, who explains any play. The named agent with the most weight plays on for one.
    """

    def __init__(
        self, opponents: OpponentsLike | Player, rules: Rules, doubt: float = _NAMED_DOUBT
    ) -> None:
        lineup = Lineup(opponents, rules, lambda agent: as_player(agent).fresh(ROWS_AT_ONCE))
        self.players: list[Player] = lineup.members
        self.kinds = [Kind.of(player) for player in self.players]
        named = np.zeros((rules.players - 1, len(self.kinds)))
        for weight, members in zip(lineup.weights, lineup.choices, strict=True):
            named[np.arange(len(members)), members] += weight / sum(lineup.weights)
        unnamed = strangers()
        self.kinds += unnamed
        # These two are by opponent, in playing order, and by kind.
        self.priors = np.pad(
            (1 - doubt) * named, [(0, 0), (0, len(unnamed))], constant_values=doubt / len(unnamed)
        )
        self.stand_ins = np.tile(np.arange(len(self.kinds)), (len(named), 1))
        self.stand_ins[:, len(self.players) :] = named.argmax(axis=1, keepdims=True)

    @classmethod
    def checked(cls, opponents: OpponentsLike, rules: Rules) -> "OpponentModel":
        """A model of a user's opponents. One that cannot be asked is refused."""
        model = cls(opponents, rules)
        for player in model.players:
            check_readable(player, rules)
        return model


class Belief:
    """One view's weighed holdings for each opponent, from which worlds are drawn.

    Args:
        model: Who the opponents may be.
        view: What the seat knows.
        key: The key of the chance that finds the holdings.
        asks: About how often to ask each kind, for each opponent.
        truth: The real deal, whose holdings are then weighed with the others. A mean over such
            worlds is right on average, however few the asks. No choice may depend on them.
    """

    def __init__(
        self, model: OpponentModel, view: View, key: np.uint64, asks: int, truth: Game | None = None
    ) -> None:
        self.opponent_model = model
        self.view = view
        players = view.rules.players
        self._seats = [(view.seat + places) % players for places in range(1, players)]
        pools: list[Pool] = []
        totals = []
        stand_ins = []
        self._starts = np.zeros(players, np.int64)
        for other, seat in enumerate(self._seats):
            opponent = Opponent(view, seat)
            known = None if truth is None else kernels.true_holding(truth.raw, seat)
            weights = []
            for index in np.flatnonzero(model.priors[other]).tolist():
                pool_key = branch(branch(key, other), index)
                pool = opponent.pool(model.kinds[index], asks, pool_key, known)
                pools.append(pool)
                weights.append(model.priors[other, index] * pool.weights)
                stand_ins.append(np.full(len(pool.holdings), model.stand_ins[other, index]))
            sums = np.concatenate(weights).cumsum()
            if not sums.any():
                raise ValueError(NO_POSITION)
            totals.append(sums / sums[-1])
            self._starts[other + 1] = self._starts[other] + len(sums)
        self._holdings = np.concatenate([pool.holdings for pool in pools])
        self._missable = np.concatenate([1 - pool.drawn for pool in pools])
        self._totals = np.concatenate(totals)
        self._stand_ins = np.concatenate(stand_ins)

    def worlds(self, key: np.uint64, count: int) -> Worlds:
        """Draw worlds. Where the opponents' holdings seldom fit together, some hands repeat."""
        picks = np.empty((count, len(self._seats)), np.int64)
        tries = max(_TRIES_A_WORLD * count, _FEWEST_TRIES)
        found = kernels.pick_together(
            self._holdings, self._totals, self._starts, branch(key, 0), tries, picks
        )
        seated = np.zeros((count, MAX_PLAYERS), np.int8)
        if not found:
            seated[:, self._seats] = self.opponent_model.stand_ins[:, -1]
            return even_worlds(self.view, key, count)._replace(seated=seated)
        picks = picks[np.arange(count) % found]
        seated[:, self._seats] = self._stand_ins[picks]
        worlds = np.empty(count, DEAL)
        kernels.deal_rows(self.view.raw, self._holdings[picks], branch(key, 1), worlds)
        return Worlds(Games.of(self.view.rules, worlds), seated, picks)

    def shared_variance(self, worlds: Worlds, results: np.ndarray) -> np.ndarray:
        """How far the mean of some results by world would vary with another draw of the holdings.

        All the worlds have their holdings from the same few, so more worlds do not lessen this.
        """
        gaps = (results - results.mean(axis=0)).reshape(len(results), -1)
        total = np.zeros(gaps.shape[1])
        for picks in worlds.picks.T:
            order = picks.argsort()
            places, firsts = np.unique(picks[order], return_index=True)
            # For each holding, the products of every two worlds that share it.
            products = np.square(np.add.reduceat(gaps[order], firsts))
            products -= np.add.reduceat(np.square(gaps[order]), firsts)
            total += self._missable[places] @ products
        return total.clip(0).reshape(results.shape[1:]) / len(results) ** 2

    def chances(self, key: np.uint64, count: int = _CHANCE_WORLDS) -> np.ndarray:
        """By seat and card, the chance that the seat holds it: 0 or 1 only if the rules say so."""
        read = _shares_held(self.worlds(key, count).games)
        even = _shares_held(even_worlds(self.view, key, count).games)
        return read + _EVEN_SHARE * (even - read)


def even_worlds(view: View, key: np.uint64, count: int) -> Worlds:
    """Worlds that take no move as evidence, with the first player in every seat."""
    worlds = np.empty(count, DEAL)
    if not kernels.deal_evenly(view.raw, key, worlds):
        raise ValueError(NO_POSITION)
    seated = np.zeros((count, MAX_PLAYERS), np.int8)
    return Worlds(Games.of(view.rules, worlds), seated, np.empty((count, 0), np.int64))


def _shares_held(worlds: Games) -> np.ndarray:
    hands = worlds.raw["hands"][:, : worlds.rules.players, None]
    return (hands >> np.arange(DECK_SIZE) & 1).mean(axis=0)


def _asks_for(count: int) -> int:
    """How often to ask each kind, for so many worlds to have enough different hands."""
    return min(max(_ASKS_A_WORLD * count, _FEWEST_ASKS), _MOST_ASKS)


def chances_in(view: View, model_for: Callable[[Rules], OpponentModel]) -> np.ndarray:
    """What an agent's `beliefs` returns. The same view always gives the same chances."""
    if not isinstance(view, View):
        raise TypeError(f"beliefs are those of one seat's View, not {shown(view)}")
    return Belief(model_for(view.rules), view, np.uint64(0), _CHANCE_ASKS).chances(np.uint64(1))


def _model_of(believer: AgentLike, rules: Rules) -> OpponentModel:
    """Who an agent with beliefs takes its opponents to be."""
    player = as_player(believer)
    if not hasattr(player.agent, "opponent_model"):
        raise TypeError(
            f"{player.name} has no beliefs; give 'expert' or an array of chances, or say that it "
            "is the opponent, with opponents="
        )
    return player.agent.opponent_model(rules)


def read_rows(
    games: Games, opponents: OpponentsLike | None, believer: AgentLike, seed: Chance, count: int
) -> Games:
    """So many worlds for each row's mover: against these opponents, or else the believer's."""
    rules = games.rules
    if opponents is None:
        model = _model_of(believer, rules)
    else:
        model = OpponentModel.checked(opponents, rules)
    key = draw_key(seed, "worlds")
    worlds = np.empty((len(games), count), DEAL)
    with running(model.players, None if seed is None else int(key)):
        for row, game in enumerate(games):
            row_key = branch(key, row)
            belief = Belief(model, game.view(), branch(row_key, 0), _asks_for(count))
            worlds[row] = belief.worlds(branch(row_key, 1), count).games.raw
    return Games.of(rules, worlds.reshape(-1))
