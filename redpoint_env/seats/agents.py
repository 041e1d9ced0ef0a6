"""What an agent is: the protocol, the base class of compiled ones, and the error of any."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import address_of
from redpoint_env.core.loops.seated import ask
from redpoint_env.core.policies.baselines import play_greedily
from redpoint_env.core.policies.signature import POLICY, WORKSPACE, Workspace
from redpoint_env.core.rules.state import DEAL, Deal
from redpoint_env.game.cards import DECK, Card, CardLike
from redpoint_env.game.deal import Game, View
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import draw_key


@runtime_checkable
class Agent(Protocol):
    """Whatever picks a card: any object with `act(view)`.

    It may also define `reset(rng)`, called before each game with a NumPy generator;
    `finish(view)`, called with the end of each game; and `values(view)`, a number for each legal
    card, higher for better. One that joins a deal late is first shown its seat's earlier positions,
    unless it says `remembers = False`. A seed reaches the global generators of `random`, NumPy and
    torch for it, unless it says `draws = False`.

    >>> class Grabber:
    ...     def act(self, view):
    ...         return max(view.legal_actions, key=view.gain)
    >>> isinstance(Grabber(), Agent)
    True
    """

    def act(self, view: View) -> CardLike:
        """Return one of `view.legal_actions`."""


class Model(Protocol):
    """A Stable-Baselines3 model, which may be given wherever an agent is."""

    policy: Any


AgentLike = Agent | type | str | os.PathLike[str] | Model


class AgentError(ValueError):
    """An agent raised an error or chose an illegal card.

    Args:
        message: What went wrong.
        agent: The agent's name.
        row: Which deal of a batch it was playing.
        view: What it was shown. `bot.act(error.view)` meets the fault again.
        lines: The places in its code that led to the error, the innermost last.

    >>> from redpoint_training import evaluate
    >>> class Careless:
    ...     def act(self, view):
    ...         return view.unseen[0]
    >>> try:
    ...     evaluate(Careless())
    ... except AgentError as error:
    ...     print(error.agent)
    Careless
    """

    def __init__(
        self,
        message: str,
        agent: str = "",
        row: int = 0,
        view: View | None = None,
        lines: Sequence[str] = (),
    ) -> None:
        super().__init__("\n  ".join([message, *lines]))
        self.fault = message  # Without the lines.
        self.agent = agent
        self.row = row
        self.view = view
        self.lines = tuple(lines)


class PolicyEntry(NamedTuple):
    """An agent as compiled code knows it. The fields are those of the core's POLICY record."""

    address: int  # Of its compiled function.
    settings: int  # The address of its own array.
    epsilon: float
    cheats: bool
    is_greedy: bool  # If so, the core works out the card itself, without making a view.


PLAYED_BY_PYTHON = PolicyEntry(address=0, settings=0, epsilon=0.0, cheats=False, is_greedy=False)


class CompiledAgent:
    """An agent that moves inside the compiled loop, on any thread.

    A subclass sets `policy` to a `@compiled` function `policy(view, workspace) -> card`. That keeps
    no state, and writes each legal card's value into `workspace.values`. If the subclass passes an
    array of settings to this constructor, the function finds it at address `workspace.settings`.
    """

    name = "compiled"
    cheats = False  # If so, it is handed the whole deal, and `act` needs a `Game`.
    epsilon = 0.0  # The chance that it plays any legal card instead.

    def __init__(self, _settings: np.ndarray | None = None) -> None:
        self._settings = np.zeros(1) if _settings is None else np.ascontiguousarray(_settings)
        self._rng = np.random.default_rng(0)  # For `act`. At a seat, the row's RNG key is used.

    @staticmethod
    def policy(view: Deal, workspace: Workspace) -> int:
        raise NotImplementedError

    def entry(self) -> PolicyEntry:
        """This agent as a POLICY record, good in this process for as long as the agent lives."""
        address = address_of(self.policy, DEAL, WORKSPACE)
        settings = self._settings.ctypes.data
        is_greedy = self.policy is play_greedily and not self.epsilon
        return PolicyEntry(address, settings, self.epsilon, self.cheats, is_greedy)

    def check_rules(self, rules: Rules) -> None:
        """Refuse, or warn about, the rules that it is to play. Any agent may define this."""

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View | Game) -> Card:
        workspace = np.zeros(1, WORKSPACE)
        workspace["rng"] = draw_key(self._rng, "bots")
        return DECK[self._run_policy(view, workspace)]

    def values(self, view: View | Game) -> dict[Card, float]:
        """How it values each legal card. Asking does not change its later moves."""
        workspace = np.zeros(1, WORKSPACE)  # Its RNG key stays 0, and `_rng` is not drawn from.
        workspace["explain"] = True
        self._run_policy(view, workspace)
        values = workspace["values"][0]
        cards = view.legal_actions() if isinstance(view, Game) else view.legal_actions
        return {card: float(values[card]) for card in cards}

    def _run_policy(self, view: View | Game, workspace: NDArray[np.void]) -> int:
        """Check a position, which compiled code would not, and return the policy's card in it."""
        if not isinstance(view, View | Game):
            raise TypeError(f"{self.name} decides from a View, not {shown(view)}")
        if self.cheats and not isinstance(view, Game):
            raise TypeError(f"{self.name} cheats: it must be given the Game, not a View")
        is_off_turn = isinstance(view, View) and view.seat != view.player
        if view.is_over or is_off_turn:
            raise ValueError(f"{self.name} has no card to choose: it is not this seat's move")
        self.check_rules(view.rules)
        policies = np.array([self.entry()], POLICY)
        return ask(policies, view.raw.copy(), workspace)

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def name_of(agent: object) -> str:
    """An agent's own `name` if it has one, or else that of its class."""
    name = getattr(agent, "name", None)
    if isinstance(name, str) and name:
        return name
    return type(agent).__name__
