"""Our agents as OpenSpiel's bots and policies."""

from collections.abc import Sequence

import numpy as np
import pyspiel
from numpy.typing import NDArray
from open_spiel.python.policy import Policy

from redpoint_env.game.cards import DECK_SIZE
from redpoint_env.game.deal import View
from redpoint_env.game.games import Games
from redpoint_env.seats.agents import AgentLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import whole_number

DRAWS = 32  # How often an agent is asked in one position, by default, to estimate its policy.


def honest_player(agent: AgentLike | Player) -> Player:
    """An agent as a `Player`, unless it is one that looks at hidden cards."""
    player = as_player(agent, copies=1)
    if player.cheats:
        raise ValueError(f"{player.name} cheats, and in OpenSpiel the stock has no order to see")
    return player


def count_choices(
    player: Player, views: Sequence[View], draws: range, seed: int = 0
) -> NDArray[np.int64]:
    """How often a player chooses each card, by view and card. Each draw has RNG keys of its own."""
    games = Games(view.sample(0) for view in views)  # An honest player sees only the views.
    player.check_rules(games.rules)
    rows = np.arange(len(views))
    counts = np.zeros((len(views), DECK_SIZE), np.int64)
    for draw in draws:
        numbers = np.random.default_rng([seed, draw]).integers(1 << 63, size=len(views))
        rng_keys = np.invert(numbers).view(np.uint64)
        cards = player.choose(games, rng_keys)
        counts[rows, cards] += 1
    return counts


class _Bot(pyspiel.Bot):
    """A player behind OpenSpiel's interface for bots. It draws a new RNG key for each game."""

    def __init__(self, player: Player, seed: int) -> None:
        super().__init__()
        self._player = player
        self._rng = np.random.default_rng(seed)
        self._last_turn: int | None = None  # In which it was last asked, in this game.

    def restart(self) -> None:
        self._last_turn = None

    def restart_at(self, state: pyspiel.State) -> None:
        self.restart()

    def step(self, state: pyspiel.State) -> int:
        view = state.view()
        # Not every caller announces a new game by `restart`.
        is_new_game = self._last_turn is None or view.turn < self._last_turn
        if is_new_game:
            self._player.check_rules(view.rules)
            self._rng_keys = self._rng.integers(1 << 64, size=1, dtype=np.uint64)
        self._last_turn = view.turn
        cards = self._player.choose(Games.of(view.rules, view.raw), self._rng_keys)
        return int(cards[0])


class _Policy(Policy):
    """A player as a policy: a card's probability is the share of draws in which it is chosen."""

    def __init__(self, game: pyspiel.Game, player: Player, draws: int) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._agent = player
        self._draws = range(draws)

    def action_probabilities(
        self, state: pyspiel.State, player_id: int | None = None
    ) -> dict[int, float]:
        view = state.view(player_id)
        # Seeded by the view, so that a position always gets the same probabilities.
        counts = count_choices(self._agent, [view], self._draws, seed=hash(view))[0].tolist()
        return {int(card): counts[card] / len(self._draws) for card in view.legal_actions}


def as_bot(agent: AgentLike, seed: int = 0) -> pyspiel.Bot:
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
    return _Bot(honest_player(agent), whole_number("seed", seed))


def as_policy(game: pyspiel.Game, agent: AgentLike, draws: int = DRAWS) -> Policy:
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
    return _Policy(game, honest_player(agent), whole_number("draws", draws, 1))
