"""What an agent is, the compiled kind, and the error of one that fails."""

import os
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from redpoint_env.compiler import address_of
from redpoint_env.core.loops.seated import ask
from redpoint_env.core.policies.baselines import play_greedily
from redpoint_env.core.policies.signature import POLICY, WORKSPACE
from redpoint_env.core.rules.state import DEAL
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
    """A Stable-Baselines3 model."""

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
        self.fault = message
        self.agent = agent
        self.row = row
        self.view = view
        self.lines = tuple(lines)


class CompiledAgent:
    """An agent that moves inside the compiled loop, on any thread.

    A subclass names a `@compiled` function `policy(view, workspace) -> card`.
    The function keeps no state, reads `settings` at the address `workspace.settings`, and writes
    each legal card's value into `workspace.values`.
    """

    name = "compiled"
    cheats = False  # If so, it is handed the whole deal, and `act` needs a `Game`.
    epsilon = 0.0  # The chance that it plays any legal card instead.

    def __init__(self, _settings: np.ndarray | None = None) -> None:
        self._settings = np.zeros(1) if _settings is None else np.ascontiguousarray(_settings)
        self._rng = np.random.default_rng(0)

    @staticmethod
    def policy(view: Any, workspace: Any) -> int:
        raise NotImplementedError

    def entry(self) -> tuple[int, int, float, bool, bool]:
        """This agent as a POLICY record, good in this process for as long as the agent lives."""
        address, settings = address_of(self.policy, DEAL, WORKSPACE), self._settings.ctypes.data
        is_greedy = self.policy is play_greedily and not self.epsilon
        return address, settings, self.epsilon, self.cheats, is_greedy

    def check_rules(self, rules: Rules) -> None:
        """Refuse, or warn about, the rules that it is to play. Any agent may define this."""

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
        self.check_rules(view.rules)
        workspace = np.zeros(1, WORKSPACE)
        workspace["rng"], workspace["explain"] = key, explain
        card = ask(np.array([self.entry()], POLICY), view.raw.copy(), workspace)
        return card, workspace["values"][0]

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def name_of(agent: object) -> str:
    name = getattr(agent, "name", None)
    return name if isinstance(name, str) and name else type(agent).__name__
