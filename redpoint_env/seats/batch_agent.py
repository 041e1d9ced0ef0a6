"""Agents that are asked about many positions at once, as networks are."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.arrays import action_array, as_array
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.layout import Layout, layout_for
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import flag, shown

# A recurrent network's state: an array for each of its parts, with a row for each position. The
# list is empty for a network that has no state.
States = list[np.ndarray]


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
        self._state_is_tuple = isinstance(initial_state, tuple)
        self._initial_state = [] if initial_state is None else self._state_parts(initial_state)
        # These two serve `act`. At a seat, the `Player` keeps the states and draws the numbers.
        self._state = self.fresh_states(1)
        self._rng = np.random.default_rng(0)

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
        # How it observes under these rules, which decide the size of a hand.
        return layout_for(rules.players, **self._options)

    def fresh_states(self, count: int) -> States:
        """The state at the start of a game, for so many rows."""
        return [np.repeat(part[np.newaxis], count, axis=0) for part in self._initial_state]

    def choose(
        self,
        observations: np.ndarray,
        masks: NDArray[np.int8],
        states: States,
        tickets: NDArray[np.float64] | None = None,
    ) -> tuple[NDArray[np.int64], States]:
        """An action for each row, and the states after them. Only their shapes are checked.

        `tickets` has a uniform random number in [0, 1) for each row. An agent that draws its action
        uses those, so that a seed repeats its play.
        """
        actions, new_states = self._call(self.function, observations, masks, states)
        rows, width = masks.shape
        slots = 0 if width == DECK_SIZE else width
        return action_array(actions, rows, f"the actions from {self.name}", slots), new_states

    def _call(
        self,
        function: Callable[..., Any],
        observations: np.ndarray,
        masks: NDArray[np.int8],
        states: States,
    ) -> tuple[Any, States]:
        """Call a user's function, with any state in the form that `initial_state` had."""
        if not self._initial_state:
            return function(observations, masks), []
        state = tuple(states) if self._state_is_tuple else states[0]
        result = function(observations, masks, state)
        if not isinstance(result, tuple) or len(result) != 2:
            raise TypeError(f"{self.name} has a state, so it must return (cards, state)")
        answers, new_state = result
        new_states = self._state_parts(new_state)
        if [part.shape for part in new_states] != [part.shape for part in states]:
            raise ValueError(f"{self.name} returned a state of another shape than it was given")
        return answers, new_states

    def _state_parts(self, state: Any) -> States:
        """A user's state, which is an array or a tensor or a tuple of them, as a list of arrays."""
        parts = state if self._state_is_tuple else [state]
        return [as_array(part) for part in parts]

    def reset(self, rng: np.random.Generator) -> None:
        """Start a game in which it is asked through `act`."""
        self._state = self.fresh_states(1)
        self._rng = rng

    def act(self, view: View) -> Card:
        """Its card in one position."""
        layout = self.layout_for(view.rules)
        observations, masks = layout.observe(view.raw, [view.seat])
        actions, self._state = self.choose(observations, masks, self._state)
        return Card(layout.encoder.card(view, actions[0]))

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class LogitAgent(BatchAgent):
    """An agent from a function that gives a logit for every action. See `from_logits`."""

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
        masks: NDArray[np.int8],
        states: States,
        tickets: NDArray[np.float64] | None = None,
    ) -> tuple[NDArray[np.int64], States]:
        logits, new_states = self.rate_actions(observations, masks, states)
        if self.temperature == 0:
            return logits.argmax(axis=1), new_states
        uniforms = self._rng.random(len(masks)) if tickets is None else tickets
        return _draw_by_softmax(logits, self.temperature, uniforms), new_states

    def values(self, view: View) -> dict[Card, float]:
        """The logit of each legal card."""
        if not view.legal_actions:
            return {}
        layout = self.layout_for(view.rules)
        observations, masks = layout.observe(view.raw)
        logits, _ = self.rate_actions(observations, masks, self._state)
        values = layout.encoder.by_card(view, logits)[0]
        return {card: float(values[card]) for card in view.legal_actions}

    def logits(self, observations: np.ndarray, masks: NDArray[np.int8], *state: Any) -> Any:
        """What the user's function returns. It takes no masks, but a subclass may use them."""
        return self.function(observations, *state)

    def rate_actions(
        self, observations: np.ndarray, masks: NDArray[np.int8], states: States
    ) -> tuple[NDArray[np.float64], States]:
        """The logits, with -inf for an action that is not legal, and the states after them."""
        output, new_states = self._call(self.logits, observations, masks, states)
        if hasattr(output, "float"):  # A tensor may be bfloat16, which NumPy lacks.
            output = output.float()
        logits = as_array(output).astype(float)
        if logits.shape != masks.shape:
            raise ValueError(f"{self.name} must return {masks.shape} logits, not {logits.shape}")
        logits[masks == 0] = -np.inf
        if not np.isfinite(logits.max(axis=1)).all():
            raise ValueError(f"{self.name} returned a NaN, or no finite best, for legal actions")
        return logits, new_states


def _draw_by_softmax(
    logits: NDArray[np.float64], temperature: float, uniforms: NDArray[np.float64]
) -> NDArray[np.int64]:
    """An action for each row: the first whose cumulative weight passes the row's threshold."""
    best = logits.max(axis=1, keepdims=True)  # Taken off, so that `exp` cannot overflow.
    cumulative = np.exp((logits - best) / temperature).cumsum(axis=1)
    totals = cumulative[:, -1:]
    thresholds = uniforms[:, np.newaxis] * totals
    return (cumulative > thresholds).argmax(axis=1)
