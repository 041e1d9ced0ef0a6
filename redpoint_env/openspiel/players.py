"""Our agents as OpenSpiel's bots and policies, and theirs as our agents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.openspiel.game import state_of
from redpoint_env.seats.agents import Agent, AgentLike, name_of, own_copy, reset_agent
from redpoint_env.seats.asking import Adviser
from redpoint_env.seats.lookup import find_agent
from redpoint_env.util.checks import shown, whole_number

DRAWS = 32


def honest(agent: AgentLike) -> Agent:
    found = find_agent(agent)
    if getattr(found, "cheats", False):
        raise ValueError(f"{name_of(found)} cheats, and in OpenSpiel the stock has no order to see")
    return found


def count_choices(agent: Agent, views: Sequence[View], draws: range, seed: int = 0) -> np.ndarray:
    """By view and card: how often an agent chooses it, each draw with other chance."""
    adviser, counts = Adviser(agent, views[0].rules), np.zeros((len(views), DECK_SIZE), np.int64)
    deals = np.concatenate([view.sample(0)._deal for view in views])
    for draw in draws:
        deals["rng"] = np.random.default_rng([seed, draw]).integers(1 << 63, size=len(views))
        counts[np.arange(len(views)), adviser.cards(deals)] += 1
    return counts


class _Bot(pyspiel.Bot):
    def __init__(self, agent: Agent, seed: int) -> None:
        super().__init__()
        self._agent, self._rng = agent, np.random.default_rng(seed)
        self._turn: dict[int, int] = {}
        self._copies: dict[int, Agent] = {}

    def restart(self) -> None:
        self._turn.clear()

    def restart_at(self, state: Any) -> None:
        self._turn.clear()

    def step(self, state: Any) -> int:
        view = state.view()
        if view.seat not in self._copies:
            self._copies[view.seat] = own_copy(self._agent)
        if view.turn < self._turn.get(view.seat, DECK_SIZE):  # A new game, announced or not.
            reset_agent(self._copies[view.seat], int(self._rng.integers(1 << 63)))
        self._turn[view.seat] = view.turn
        return int(Card(self._copies[view.seat].act(view)))


class _Policy(Policy):
    def __init__(self, game: Any, agent: Agent, draws: int) -> None:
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
