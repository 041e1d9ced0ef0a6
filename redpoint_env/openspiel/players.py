"""Our agents as OpenSpiel's bots and policies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from redpoint_env.game.cards import DECK_SIZE
from redpoint_env.game.deal import View
from redpoint_env.game.games import Games
from redpoint_env.seats.agents import AgentLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import whole_number

DRAWS = 32


def honest(agent: AgentLike | Player) -> Player:
    player = as_player(agent, copies=1)
    if player.cheats:
        raise ValueError(f"{player.name} cheats, and in OpenSpiel the stock has no order to see")
    return player


def count_choices(player: Player, views: Sequence[View], draws: range, seed: int = 0) -> np.ndarray:
    """By view and card: how often a player chooses it, each draw with other chance."""
    games = Games(view.sample(0) for view in views)
    counts = np.zeros((len(views), DECK_SIZE), np.int64)
    player.check_rules(games.rules)
    for draw in draws:
        rng_keys = ~np.random.default_rng([seed, draw]).integers(1 << 63, size=len(views))
        counts[np.arange(len(views)), player.choose(games, rng_keys.view(np.uint64))] += 1
    return counts


class _Bot(pyspiel.Bot):
    def __init__(self, player: Player, seed: int) -> None:
        super().__init__()
        self._player, self._rng = player, np.random.default_rng(seed)
        self._turn = DECK_SIZE

    def restart(self) -> None:
        self._turn = DECK_SIZE

    def restart_at(self, state: Any) -> None:
        self.restart()

    def step(self, state: Any) -> int:
        view = state.view()
        if view.turn < self._turn:  # A new game, announced or not.
            self._player.check_rules(view.rules)
            self._rng_keys = self._rng.integers(1 << 64, size=1, dtype=np.uint64)
        self._turn = view.turn
        return int(self._player.choose(Games.of(view.rules, view.raw), self._rng_keys)[0])


class _Policy(Policy):
    def __init__(self, game: Any, agent: Player, draws: int) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._agent, self._draws = agent, range(draws)

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        view = state.view(player_id)
        counts = count_choices(self._agent, [view], self._draws, hash(view))[0].tolist()
        return {int(card): counts[card] / len(self._draws) for card in view.legal_actions}


def as_bot(agent: AgentLike, seed: int = 0) -> Any:
    """One of our agents as a `pyspiel.Bot`, for any seat of `python_redpoint`.

    Args:
        agent: An agent, its class, its name, or the path of a stored one.
        seed: The seed of its chance.

    >>> from redpoint_env import Game
    >>> from redpoint_env.openspiel import state_of
    >>> state = state_of(Game(seed=0))
    >>> as_bot("counter").step(state) in state.legal_actions()
    True
    """
    return _Bot(honest(agent), whole_number("seed", seed))


def as_policy(game: Any, agent: AgentLike, draws: int = DRAWS) -> Any:
    """One of our agents as an OpenSpiel policy.

    Args:
        game: A loaded `python_redpoint`.
        agent: An agent, its class, its name, or the path of a stored one.
        draws: How often it is asked in a state. 1 is enough for an agent that uses no chance.

    >>> from redpoint_env import Game
    >>> from redpoint_env.openspiel import state_of
    >>> state = state_of(Game(seed=0))
    >>> max(as_policy(state.get_game(), "greedy").action_probabilities(state).values())
    1.0
    """
    return _Policy(game, honest(agent), whole_number("draws", draws, 1))
