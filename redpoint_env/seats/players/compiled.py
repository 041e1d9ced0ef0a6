"""The player of a compiled agent."""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.loops.seated import ask_rows
from redpoint_env.core.policies.signature import POLICY
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.games import Games
from redpoint_env.seats.agents import CompiledAgent, PolicyEntry
from redpoint_env.seats.baselines import Random
from redpoint_env.seats.players.base import Noise, Player, Query
from redpoint_env.util.threads import in_slices

_INSTANT_AGENTS = ("random", "greedy", "counter")
_NO_VALUES = np.empty((0, DECK_SIZE), np.float32)  # Without rows, the kernel only chooses.


class CompiledPlayer(Player):
    """Plays for a `CompiledAgent`. It keeps nothing from move to move, so it needs no memories."""

    is_compiled = True
    is_trusted = True
    skips_forced_moves = True

    agent: CompiledAgent

    def __init__(
        self, agent: CompiledAgent, copies: int | None = None, is_seeded: bool = False
    ) -> None:
        super().__init__(agent, copies)
        self.is_instant = type(agent).name in _INSTANT_AGENTS

    def policy(self) -> PolicyEntry:
        return self.agent.entry()

    def noise(self) -> Noise:
        if isinstance(self.agent, Random):
            return Noise(epsilon=1)
        return Noise(self.agent.epsilon, getattr(self.agent, "temperature", 0))

    def warm_up(self, games: Games) -> None:
        self.choose(games, rows=[])

    def _choose(self, query: Query) -> NDArray[np.int64]:
        return self._write_values(query, _NO_VALUES)

    def _write_values(self, query: Query, values: NDArray[np.float32]) -> NDArray[np.int64]:
        policies = np.array([self.agent.entry()], POLICY)
        deals = query.games.raw
        cards = np.empty(len(query.rows), np.int64)

        def ask(start: int, stop: int) -> None:
            part = slice(start, stop)
            ask_rows(policies, deals, query.rng_keys, query.rows[part], cards[part], values[part])

        in_slices(ask, len(query.rows), query.threads)
        return cards
