"""The three kinds of agent that can take a seat: plain, compiled and batched."""

import importlib
from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

import numba
import numpy as np

from redpoint_env.cards import DECK, Card, CardLike
from redpoint_env.checks import flag, shown
from redpoint_env.core import policy
from redpoint_env.core.jit import address_of
from redpoint_env.core.state import DEAL
from redpoint_env.game import Game
from redpoint_env.rules import Rules
from redpoint_env.seeding import draw_key
from redpoint_env.view import View


@runtime_checkable
class Agent(Protocol):
    """Whatever picks a card.

    It may also define `reset(rng)`, called before each game with a NumPy generator, and
    `values(view)`, a number for each legal card, higher for better.
    """

    def act(self, view: View) -> CardLike: ...


class CompiledAgent:
    """An agent that moves inside the compiled loop, on any thread.

    A subclass names a `@compiled` function `policy(view, mind) -> card` (see `core/policy.py`).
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
        address = _addresses.get(self.policy)
        if address is None:
            arguments = (numba.from_dtype(DEAL), numba.from_dtype(policy.MIND))
            address = _addresses[self.policy] = address_of(self.policy, arguments)
        return address, self._settings.ctypes.data, self.cheats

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
        mind = np.zeros(1, policy.MIND)
        mind["rng"], mind["explain"] = key, explain
        card = policy.ask(np.array([self.entry()], policy.POLICY), view._deal, mind)
        return card, mind["values"][0]

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


_addresses: dict[Any, int] = {}


class BatchAgent:
    """Makes an agent of a function from a batch of observations and masks to cards.

    `function(observations, masks)` gets int8 arrays of shapes (n, size) and (n, 52), laid out as
    `history` and `features` say, and returns n cards.

    A recurrent network gives `initial_state`, its state at the start of one game, as an array
    or a tuple of arrays. It is then called as `function(observations, masks, state)` with the
    states stacked on a first axis of n, and returns `(cards, state)`. Each seat of each game
    keeps its own state, and is asked for every move, forced ones too.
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
        self._state = self.fresh_states(1)

    def act(self, view: View) -> Card:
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


def announce_rules(agent: Any, rules: Rules) -> None:
    """Let an agent with `check_rules(rules)` refuse or warn about the rules it is to play."""
    if hasattr(agent, "check_rules"):
        agent.check_rules(rules)


def name_of(agent: Any) -> str:
    name = getattr(agent, "name", None)
    return name if isinstance(name, str) and name else type(agent).__name__


def resolve(agent: Any) -> Any:
    """An agent from itself or its name. The bots are looked up late: they import this package."""
    if isinstance(agent, Agent) and not isinstance(agent, type):
        return agent
    return importlib.import_module("redpoint_agents").make(agent)
