"""Agents that are asked about many positions at once, as networks are."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from redpoint_env.core.loops import batch
from redpoint_env.core.loops.seated import draw_tickets
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARD
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.observation import CARDS, MENU, Layout, layout_for, menus_of, observe_many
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
    ) -> None:
        if not callable(function):
            raise TypeError(f"BatchAgent needs a function, not {shown(function)}")
        self.function = function
        self.history, self.features = flag("history", history), flag("features", features)
        self.encoding, self.planes = Layout(encoding=encoding).encoding, flag("planes", planes)
        self.name = name or getattr(function, "__name__", type(function).__name__)
        self._is_tuple = isinstance(initial_state, tuple)
        parts = initial_state if self._is_tuple else (initial_state,)
        self._initial = [] if initial_state is None else [_as_array(part) for part in parts]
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
            **options: `encoding`, `history`, `features`, `planes` and `name`.

        >>> from redpoint_env import Game
        >>> agent = BatchAgent.from_logits(lambda seen: np.ones((len(seen), 6)), encoding="menu")
        >>> list(agent.values(Game(seed=0).view()).values())
        [1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
        """
        if "initial_state" in options:
            raise TypeError("from_logits keeps no state; give a recurrent network to BatchAgent")
        return LogitAgent(function, temperature, **options)

    def layout_for(self, rules: Rules) -> Layout:
        extras = {"history": self.history, "features": self.features, "planes": self.planes}
        return layout_for(rules.players, encoding=self.encoding, **extras)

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
        return action_array(
            cards, len(masks), f"the actions from {self.name}", self.encoding
        ), after

    def reset(self, rng: np.random.Generator) -> None:
        """Start a game in which it is asked through `act`."""
        self._state, self._rng = self.fresh_states(1), rng

    def act(self, view: View) -> Card:
        """Its card in one position."""
        seen = observe_many(self.layout_for(view.rules), view._deal, np.array([view.seat]))
        actions, self._state = self.choose(*seen, self._state)
        if self.encoding == MENU and not 0 <= actions[0] < len(view.menu):
            raise view._slot_refusal(actions[0])
        return view.menu[actions[0]] if self.encoding == MENU else Card(actions[0])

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
        logits = self.masked_logits(observations, masks)
        if not self.temperature:
            return logits.argmax(axis=1), []
        tickets = self._rng.random(len(masks)) if tickets is None else tickets
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)) / self.temperature).cumsum(
            axis=1
        )
        return (odds > tickets[:, None] * odds[:, -1:]).argmax(axis=1), []

    def values(self, view: View) -> dict[Card, float]:
        """The logit of each legal card."""
        if not view.legal_actions:
            return {}
        values = self.card_values(view.rules, view._deal)[0]
        return {card: float(values[card]) for card in view.legal_actions}

    def card_values(self, rules: Rules, deals: np.ndarray) -> np.ndarray:
        """Each mover's logit for each of the 52 cards; -inf where one is not legal."""
        layout = self.layout_for(rules)
        logits = self.masked_logits(*observe_many(layout, deals, deals["player"]))
        if layout.encoding == CARDS:
            return logits
        values = np.full((len(deals), DECK_SIZE + 1), -np.inf)  # The last is for empty slots.
        np.put_along_axis(values, menus_of(deals, layout.actions), logits, axis=1)
        return values[:, :DECK_SIZE]

    def logits(self, observations: np.ndarray, masks: np.ndarray) -> Any:
        return self.function(observations)

    def masked_logits(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        logits = self.logits(observations, masks)
        logits = _as_array(logits.float() if hasattr(logits, "float") else logits).astype(float)
        if logits.shape != masks.shape:
            raise ValueError(f"{self.name} must return {masks.shape} logits, not {logits.shape}")
        logits[masks == 0] = -np.inf
        if not np.isfinite(logits.max(axis=1)).all():
            raise ValueError(f"{self.name} returned a NaN, or no finite best, for legal actions")
        return logits


def _as_array(values: Any) -> np.ndarray:
    """A NumPy array of a list, an array or a torch tensor on any device."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def action_array(actions: Any, size: int, what: str, encoding: str) -> np.ndarray:
    """`size` whole numbers, as a new int64 array. Whether they are legal is not asked here."""
    try:
        array = _as_array(actions)
    except ValueError:
        raise ValueError(f"{what} must have shape ({size},), not be ragged") from None
    if array.shape != (size,):
        raise ValueError(f"{what} must have shape ({size},), one for each row, not {array.shape}")
    if array.dtype.kind not in "iu":
        raise TypeError(f"{what} must be whole numbers, not {array.dtype}, like {shown(array[0])}")
    if encoding == MENU and isinstance(actions, list | tuple) and Card in map(type, actions):
        raise ValueError(f"{what} must be slots of the menu, not cards like {shown(actions)}")
    if array.dtype == np.uint64 and array.max() >> 63:  # It would wrap around.
        raise IllegalActionError(f"{what} hold {array.max()}, which is no action")
    return array.astype(np.int64)


def cards_for(
    layout: Layout, deals: np.ndarray, actions: np.ndarray
) -> tuple[np.ndarray, int | None]:
    """The cards that a batched agent's actions name, and the first row where one is not legal."""
    cards, legal = actions, np.empty(len(deals), np.int64)
    if layout.encoding == MENU:
        is_slot = (actions >= 0) & (actions < layout.actions)
        named = menus_of(deals, layout.actions)[np.arange(len(deals)), actions * is_slot]
        cards = np.where(is_slot, named, NO_CARD).astype(np.int64)
    batch.list_legal(deals, legal)
    bad = batch.first_illegal(legal, cards)
    return cards, None if bad == batch.ALL_LEGAL else bad


def tickets_for(deals: np.ndarray, dice: np.ndarray) -> np.ndarray:
    tickets = np.empty(len(deals))
    draw_tickets(deals, dice, tickets)
    return tickets
