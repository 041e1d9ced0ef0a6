"""Our agents as OpenSpiel's bots and policies, and theirs as our agents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.game.games import Games
from redpoint_env.openspiel.game import state_of
from redpoint_env.seats.agents import Agent, AgentLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import shown, whole_number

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
        dice = ~np.random.default_rng([seed, draw]).integers(1 << 63, size=len(views))
        counts[np.arange(len(views)), player.choose(games, dice.view(np.uint64))] += 1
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
            self._dice = self._rng.integers(1 << 64, size=1, dtype=np.uint64)
        self._turn = view.turn
        return int(self._player.choose(Games.of(view.rules, view.raw), self._dice)[0])


class _Policy(Policy):
    def __init__(self, game: Any, agent: Player, draws: int) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._agent, self._draws = agent, range(draws)

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        view = state.view(player_id)
        counts = count_choices(self._agent, [view], self._draws, hash(view))[0].tolist()
        return {int(card): counts[card] / len(self._draws) for card in view.legal_actions}


class _Agent:
    def __init__(self, players: Any, name: str) -> None:
        self._players, self.name, self._rng = players, name, np.random.default_rng(0)

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View) -> Card:
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        player = self._players[view.seat] if isinstance(self._players, list) else self._players
        state = state_of(view.sample(self._rng))
        if isinstance(player, pyspiel.Bot):
            return Card(player.step(state))
        actions, chances = zip(*player.action_probabilities(state).items(), strict=True)
        return Card(self._rng.choice(actions, p=np.divide(chances, np.sum(chances, dtype=float))))

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Agent":
        return _Agent(self._players, self.name)  # OpenSpiel's C++ objects cannot be copied.


def as_bot(agent: AgentLike, seed: int = 0) -> Any:
    """One of our agents as a `pyspiel.Bot`, for any seat of `python_redpoint`.

    Args:
        agent: An agent, its class, its name, or the path of a stored one.
        seed: The seed of its chance.

    >>> from redpoint_env import Game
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
    >>> state = state_of(Game(seed=0))
    >>> max(as_policy(state.get_game(), "greedy").action_probabilities(state).values())
    1.0
    """
    return _Policy(game, honest(agent), whole_number("draws", draws, 1))


def as_agent(player: Any, name: str | None = None) -> Agent:
    """An OpenSpiel bot or policy as an agent. It is shown a state whose hidden cards are redrawn.

    Args:
        player: A bot that needs only `step(state)`, or a policy; or a list with one for each seat.
        name: What results call it. By default, its class's name.

    >>> from redpoint_env import Game
    >>> view = Game(seed=0).view()
    >>> as_agent(pyspiel.UniformPolicy()).act(view) in view.legal_actions
    True
    """
    listed = list(player) if isinstance(player, list | tuple) else [player]
    for each in listed or [None]:
        if not isinstance(each, pyspiel.Bot) and not hasattr(each, "action_probabilities"):
            raise TypeError(f"as_agent takes an OpenSpiel bot or policy, not {shown(each)}")
    return _Agent(listed if len(listed) > 1 else listed[0], name or type(listed[0]).__name__)
