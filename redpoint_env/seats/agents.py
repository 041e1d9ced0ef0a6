"""The three kinds of agent that can take a seat: plain, compiled and batched."""

import copy
import os
from collections.abc import Callable
from typing import Any, Protocol, TypeGuard, runtime_checkable

import numpy as np

from redpoint_env.compiler import address_of
from redpoint_env.core.compiled_agents import MIND, POLICY, ask
from redpoint_env.core.state import DEAL
from redpoint_env.game.cards import DECK, Card, CardLike
from redpoint_env.game.deal import Game, View
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import flag, shown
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

    def __init__(self, _settings: np.ndarray | None = None) -> None:
        self._settings = np.zeros(1) if _settings is None else np.ascontiguousarray(_settings)
        self._rng = np.random.default_rng(0)

    @staticmethod
    def policy(view: Any, mind: Any) -> int:
        raise NotImplementedError

    def entry(self) -> tuple[int, int, bool]:
        """This agent as a POLICY record, good in this process for as long as the agent lives."""
        return address_of(self.policy, DEAL, MIND), self._settings.ctypes.data, self.cheats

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
        card = ask(np.array([self.entry()], POLICY), view._deal, mind)
        return card, mind["values"][0]

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class BatchAgent:
    """Makes an agent of a function from a batch of observations and masks to actions.

    Args:
        function: Called as `function(observations, masks)` with a row for each position. It returns
            an action for each, as an array or a tensor.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.
        initial_state: For a recurrent network, its state at the start of one game: an array, or a
            tuple of arrays. The call is then `function(observations, masks, state)`, with a row of
            state for each position, and returns `(actions, state)`. Each seat of each game keeps
            its own state, and is asked for every move, forced ones too.
        name: What results call it. By default, the function's name.

    >>> lowest = BatchAgent(lambda observations, masks: masks.argmax(axis=1))
    >>> view = Game(seed=0).view()
    >>> lowest.act(view) == view.legal_actions[0]
    True
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        history: bool = False,
        features: bool = False,
        initial_state: Any = None,
        name: str | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError(f"BatchAgent needs a function, not {shown(function)}")
        self.function = function
        self.history, self.features = flag("history", history), flag("features", features)
        self.name = name or getattr(function, "__name__", type(function).__name__)
        self._is_tuple = isinstance(initial_state, tuple)
        parts = initial_state if self._is_tuple else (initial_state,)
        self._initial = [] if initial_state is None else [_as_array(part) for part in parts]
        self._state = self.fresh_states(1)

    def fresh_states(self, count: int) -> list[np.ndarray]:
        """The state at the start of a game, for so many rows."""
        return [np.repeat(part[None], count, axis=0) for part in self._initial]

    def choose(
        self, observations: np.ndarray, masks: np.ndarray, states: list[np.ndarray]
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Call the function, and check the shape of what it returns."""
        if self._initial:
            result = self.function(
                observations, masks, tuple(states) if self._is_tuple else states[0]
            )
            if not isinstance(result, tuple) or len(result) != 2:
                raise TypeError(f"{self.name} has a state, so it must return (cards, state)")
            cards, state = result
            after = [_as_array(part) for part in (state if self._is_tuple else (state,))]
            if [part.shape for part in after] != [part.shape for part in states]:
                raise ValueError(f"{self.name} returned a state of another shape than it was given")
        else:
            cards, after = self.function(observations, masks), []
        return card_array(cards, len(masks), f"the cards from {self.name}"), after

    def reset(self, rng: np.random.Generator) -> None:
        """Start a game in which it is asked through `act`."""
        self._state = self.fresh_states(1)

    def act(self, view: View) -> Card:
        """Its card in one position."""
        observation = view.observation(history=self.history, features=self.features)
        cards, self._state = self.choose(observation[None], view.action_mask[None], self._state)
        return Card(cards[0])

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def _as_array(values: Any) -> np.ndarray:
    """A NumPy array of a list, an array or a torch tensor on any device."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def card_array(cards: Any, size: int, what: str) -> np.ndarray:
    """`size` whole numbers as int64. Whether they are cards is left to the check of legality."""
    try:
        array = _as_array(cards)
    except ValueError:
        raise ValueError(f"{what} must have shape ({size},), not be ragged") from None
    if array.shape != (size,):
        raise ValueError(f"{what} must have shape ({size},), one for each row, not {array.shape}")
    if array.dtype.kind not in "iu":
        raise TypeError(f"{what} must be whole numbers, not {array.dtype}, like {shown(cards[0])}")
    return np.ascontiguousarray(array, np.int64)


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
