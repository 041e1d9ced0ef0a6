"""Agents that are asked about many positions at once, as networks are."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.games import action_array, as_array
from redpoint_env.game.layout import Layout, layout_for
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import flag, shown


class BatchAgent:
    """Makes an agent of a function from a batch of observations and masks to actions.

    Args:
        function: Called as `function(observations, masks)` with a row for each position. It returns
            an action for each, as an array or a tensor.
        encoding: "cards" or "menu", as in the environment that the function learned in.
        planes: Add the card planes to the menu.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.
        initial_state: For a recurrent network, its state at the start of one game: an array, or a
            tuple of arrays. The call is then `function(observations, masks, state)`, with a row of
            state for each position, and returns `(actions, state)`. Each seat of each game keeps
            its own state, and is asked for every move, forced ones too.
        name: What results call it. By default, the function's name.
        draws: Whether the function may draw random numbers. If so, a seed reaches the global
            generators for it. False leaves them alone, which matters to other threads.

    >>> from redpoint_env import Game
    >>> lowest = BatchAgent(lambda observations, masks: masks.argmax(axis=1))
    >>> view = Game(seed=0).view()
    >>> lowest.act(view) == view.legal_actions[0]
    True
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        encoding: str = CARDS,
        history: bool = False,
        features: bool = False,
        planes: bool = False,
        initial_state: Any = None,
        name: str | None = None,
        draws: bool = True,
    ) -> None:
        if not callable(function):
            raise TypeError(f"BatchAgent needs a function, not {shown(function)}")
        self.function = function
        self.draws = flag("draws", draws)
        layout = Layout(encoding=encoding, history=history, features=features, planes=planes)
        self._options = layout.options
        self.name = name or getattr(function, "__name__", type(function).__name__)
        self._is_tuple = isinstance(initial_state, tuple)
        parts = initial_state if self._is_tuple else (initial_state,)
        self._initial = [] if initial_state is None else [as_array(part) for part in parts]
        self._state, self._rng = self.fresh_states(1), np.random.default_rng(0)

    @staticmethod
    def from_logits(
        function: Callable[[np.ndarray], Any], temperature: float = 0, **options: Any
    ) -> "BatchAgent":
        """An agent from a function that rates every action. It masks for you, and has `values`.

        Args:
            function: From a batch of observations to logits, as an array or a tensor.
            temperature: At 0 it plays its best legal action. Above 0 it draws one, by the softmax
                of the logits over the temperature, and repeats the seed of whatever seats it.
            **options: `encoding`, `history`, `features`, `planes`, `name` and `draws`. With
                `initial_state`, the call is `function(observations, state)`, and returns
                `(logits, state)`.

        >>> from redpoint_env import Game
        >>> agent = BatchAgent.from_logits(lambda seen: np.ones((len(seen), 6)), encoding="menu")
        >>> list(agent.values(Game(seed=0).view()).values())
        [1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
        """
        return LogitAgent(function, temperature, **options)

    def layout_for(self, rules: Rules) -> Layout:
        return layout_for(rules.players, **self._options)

    def fresh_states(self, count: int) -> list[np.ndarray]:
        """The state at the start of a game, for so many rows."""
        return [np.repeat(part[None], count, axis=0) for part in self._initial]

    def choose(
        self,
        observations: np.ndarray,
        masks: np.ndarray,
        states: list[np.ndarray],
        tickets: np.ndarray | None = None,
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Call the function, and check the shape of what it returns.

        `tickets` has a number in [0, 1) for each row, for an agent that draws its action.
        """
        cards, after = self._call(self.function, observations, masks, states)
        slots = 0 if masks.shape[1] == DECK_SIZE else masks.shape[1]
        return action_array(cards, len(masks), f"the actions from {self.name}", slots), after

    def _call(
        self, function: Any, observations: np.ndarray, masks: np.ndarray, states: list[np.ndarray]
    ) -> tuple[Any, list[np.ndarray]]:
        if not self._initial:
            return function(observations, masks), []
        result = function(observations, masks, tuple(states) if self._is_tuple else states[0])
        if not isinstance(result, tuple) or len(result) != 2:
            raise TypeError(f"{self.name} has a state, so it must return (cards, state)")
        after = [as_array(part) for part in (result[1] if self._is_tuple else result[1:])]
        if [part.shape for part in after] != [part.shape for part in states]:
            raise ValueError(f"{self.name} returned a state of another shape than it was given")
        return result[0], after

    def reset(self, rng: np.random.Generator) -> None:
        """Start a game in which it is asked through `act`."""
        self._state, self._rng = self.fresh_states(1), rng

    def act(self, view: View) -> Card:
        """Its card in one position."""
        layout = self.layout_for(view.rules)
        actions, self._state = self.choose(*layout.observe(view.raw, [view.seat]), self._state)
        return Card(layout.encoder.card(view, actions[0]))

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class LogitAgent(BatchAgent):
    """What `BatchAgent.from_logits` makes."""

    def __init__(
        self, function: Callable[..., Any], temperature: float = 0, **options: Any
    ) -> None:
        super().__init__(function, **options)
        if not isinstance(temperature, numbers.Real) or not 0 <= float(temperature) < math.inf:
            raise ValueError(f"temperature must be 0 or more, not {shown(temperature)}")
        self.temperature: float = float(temperature)

    def choose(
        self,
        observations: np.ndarray,
        masks: np.ndarray,
        states: list[np.ndarray],
        tickets: np.ndarray | None = None,
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        logits, states = self.rate_actions(observations, masks, states)
        if not self.temperature:
            return logits.argmax(axis=1), states
        tickets = self._rng.random(len(masks)) if tickets is None else tickets
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)) / self.temperature).cumsum(
            axis=1
        )
        return (odds > tickets[:, None] * odds[:, -1:]).argmax(axis=1), states

    def values(self, view: View) -> dict[Card, float]:
        """The logit of each legal card."""
        if not view.legal_actions:
            return {}
        layout = self.layout_for(view.rules)
        logits = self.rate_actions(*layout.observe(view.raw), self._state)[0]
        values = layout.encoder.by_card(view, logits)[0]
        return {card: float(values[card]) for card in view.legal_actions}

    def logits(self, observations: np.ndarray, masks: np.ndarray, *state: Any) -> Any:
        """What the function gives. A subclass may use the masks."""
        return self.function(observations, *state)

    def rate_actions(
        self, observations: np.ndarray, masks: np.ndarray, states: list[np.ndarray], *_: Any
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """The logits, with -inf for an action that is not legal, and the states after them."""
        logits, states = self._call(self.logits, observations, masks, states)
        logits = as_array(logits.float() if hasattr(logits, "float") else logits).astype(float)
        if logits.shape != masks.shape:
            raise ValueError(f"{self.name} must return {masks.shape} logits, not {logits.shape}")
        logits[masks == 0] = -np.inf
        if not np.isfinite(logits.max(axis=1)).all():
            raise ValueError(f"{self.name} returned a NaN, or no finite best, for legal actions")
        return logits, states
