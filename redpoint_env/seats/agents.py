"""The three kinds of agent that can take a seat: plain, compiled and batched."""

import copy
import os
from typing import Any, Protocol, TypeGuard, runtime_checkable

import numpy as np

from redpoint_env.compiler import address_of
from redpoint_env.core.loops.seated import ask
from redpoint_env.core.policies.baselines import play_greedily
from redpoint_env.core.policies.signature import MIND, POLICY
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.cards import DECK, Card, CardLike
from redpoint_env.game.deal import Game, View
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import draw_key


@runtime_checkable
class Agent(Protocol):
    """Whatever picks a card: any object with `act(view)`.

    It may also define `reset(rng)`, called before each game with a NumPy generator, and
    `values(view)`, a number for each legal card, higher for better.

    >>> class Grabber:
    ...     def act(self, view):
    ...         return max(view.legal_actions, key=view.gain)
    >>> isinstance(Grabber(), Agent)
    True
    """

    def act(self, view: View) -> CardLike:
        """Return one of `view.legal_actions`."""


class Model(Protocol):
    """A Stable-Baselines3 model."""

    policy: Any


AgentLike = Agent | type | str | os.PathLike[str] | Model


class CompiledAgent:
    """An agent that moves inside the compiled loop, on any thread.

    A subclass names a `@compiled` function `policy(view, mind) -> card`.
    The function keeps no state, reads `settings` at the address `mind.settings`, and writes each
    legal card's value into `mind.values`.
    """

    name = "compiled"
    cheats = False  # If so, it is handed the whole deal, and `act` needs a `Game`.
    epsilon = 0.0  # The chance that it plays any legal card instead.

    def __init__(self, _settings: np.ndarray | None = None) -> None:
        self._settings = np.zeros(1) if _settings is None else np.ascontiguousarray(_settings)
        self._rng = np.random.default_rng(0)

    @staticmethod
    def policy(view: Any, mind: Any) -> int:
        raise NotImplementedError

    def entry(self) -> tuple[int, int, float, bool, bool]:
        """This agent as a POLICY record, good in this process for as long as the agent lives."""
        address, settings = address_of(self.policy, DEAL, MIND), self._settings.ctypes.data
        is_greedy = self.policy is play_greedily and not self.epsilon
        return address, settings, self.epsilon, self.cheats, is_greedy

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View | Game) -> Card:
        return DECK[self._think(view, draw_key(self._rng, "bots"), explain=False)[0]]

    def values(self, view: View | Game) -> dict[Card, float]:
        """How it values each legal card. Asking leaves its own run of chance alone."""
        values = self._think(view, np.uint64(0), explain=True)[1]
        cards = view.legal_actions() if isinstance(view, Game) else view.legal_actions
        return {card: float(values[card]) for card in cards}

    def _think(self, view: View | Game, key: np.uint64, explain: bool) -> tuple[int, np.ndarray]:
        if not isinstance(view, View | Game):
            raise TypeError(f"{self.name} decides from a View, not {shown(view)}")
        if self.cheats and not isinstance(view, Game):
            raise TypeError(f"{self.name} cheats: it must be given the Game, not a View")
        if view.is_over or (isinstance(view, View) and view.seat != view.player):
            raise ValueError(f"{self.name} has no card to choose: it is not this seat's move")
        announce_rules(self, view.rules)
        mind = np.zeros(1, MIND)
        mind["rng"], mind["explain"] = key, explain
        card = ask(np.array([self.entry()], POLICY), view._deal.copy(), mind)
        return card, mind["values"][0]

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def announce_rules(agent: Agent, rules: Rules) -> None:
    """Let an agent with `check_rules(rules)` refuse or warn about the rules it is to play."""
    if hasattr(agent, "check_rules"):
        agent.check_rules(rules)


def name_of(agent: object) -> str:
    name = getattr(agent, "name", None)
    return name if isinstance(name, str) and name else type(agent).__name__


def runs_compiled(agent: object) -> TypeGuard[CompiledAgent]:
    """Whether an agent's moves are its compiled policy's; a subclass may override `act`."""
    return isinstance(agent, CompiledAgent) and type(agent).act is CompiledAgent.act


def own_copy(agent: Agent) -> Agent:
    try:
        return copy.deepcopy(agent)
    except Exception as error:
        advice = "each seat needs its own copy, so give it a __deepcopy__"
        raise TypeError(f"{name_of(agent)} cannot be copied ({error}); {advice}") from error


def reset_agent(agent: Agent, seed: int | np.uint64) -> None:
    """Tell an agent with `reset(rng)` that a game starts."""
    if hasattr(agent, "reset"):
        agent.reset(np.random.default_rng(seed))


def shown_to(agent: object, game: Game) -> Any:
    """The mover's view; or the whole game, for a built-in agent that cheats."""
    return game if isinstance(agent, CompiledAgent) and agent.cheats else game.view()


def legal_values(agent: Any, game: Game) -> dict[Card, float]:
    """An agent's `values` for the mover, less any card that is not legal."""
    values = {Card(card): float(each) for card, each in agent.values(shown_to(agent, game)).items()}
    return {card: values[card] for card in game.legal_actions() if card in values}
