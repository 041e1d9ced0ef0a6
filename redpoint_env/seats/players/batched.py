"""The player of a `BatchAgent`, which is asked about many positions in one call."""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.loops import games as kernels
from redpoint_env.core.loops import memory
from redpoint_env.core.loops.seated import draw_uniforms
from redpoint_env.core.rules.cards import MAX_PLAYERS
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.games import Games
from redpoint_env.seats.batch_agent import BatchAgent, LogitAgent, States
from redpoint_env.seats.players.base import Noise, Player, Query, definition_of
from redpoint_env.seats.players.python_bot import BotPlayer
from redpoint_env.seats.supervision.generators import LibraryGenerator, generators_of, reseeded_copy


class BatchPlayer(Player):
    """Plays for a `BatchAgent`. All the seats share its network.

    A recurrent network's memory is its state. `_states` holds one for each seat of each row, under
    the same index as its record in `_memories`. For any other network, `_states` is an empty list.
    """

    is_batched = True

    agent: BatchAgent

    def __init__(
        self, agent: BatchAgent, copies: int | None = None, is_seeded: bool = False
    ) -> None:
        super().__init__(agent)  # All its rows are under way at once, so none can share a memory.
        self._states = agent.fresh_states(0)

    def generators(self) -> list[LibraryGenerator]:
        return generators_of(self.agent) + generators_of(self.agent.function)

    def noise(self) -> Noise:
        if not self.has_values:
            return Noise()
        return Noise(temperature=getattr(self.agent, "temperature", 0))

    def _new_player(self, copies: int | None, is_seeded: bool) -> Player:
        try:
            return BatchPlayer(reseeded_copy(self.agent, None))
        except TypeError:  # Torch cannot copy a network in training.
            return BatchPlayer(self.agent)

    def _choose(self, query: Query) -> NDArray[np.int64]:
        positions = query.games[query.rows]
        layout = self.agent.layout_for(positions.rules)
        uniforms = np.empty(len(query.rows))
        draw_uniforms(positions.raw, query.rng_keys[query.rows], uniforms)
        states = self._caught_up_states(query, positions)
        observations, masks = layout.observe(positions.raw)
        actions, new_states = self._call_agent(
            query.games, query.rows[0], self.agent.choose, observations, masks, states, uniforms
        )
        if self._states:
            self._store_states(_memory_indices(query, positions), new_states)

        encoder = layout.encoder
        cards = encoder.cards(positions, actions)
        bad = kernels.first_refused(positions.raw, cards)
        if bad != kernels.NO_ROW:
            fault = encoder.refusal(positions[bad], actions[bad], f"{self.name} chose badly: ")
            lines = definition_of(self.agent.function)
            raise self._agent_error(fault, query.games, query.rows[bad], lines)
        return cards

    def _write_values(self, query: Query, values: NDArray[np.float32]) -> None:
        if not isinstance(self.agent, LogitAgent):
            # It has a `values(view)` of its own, which takes one position at a time.
            as_bot = BotPlayer(self.agent, copies=1)
            values[:] = as_bot.values(query.games, query.rng_keys, query.rows)
            return
        positions = query.games[query.rows]
        layout = self.agent.layout_for(positions.rules)
        states = self._caught_up_states(query, positions)
        observations, masks = layout.observe(positions.raw)
        # No move is made, so the states that come back are dropped.
        logits, _ = self._call_agent(
            query.games, query.rows[0], self.agent.rate_actions, observations, masks, states
        )
        values[:] = layout.encoder.by_card(positions, logits)

    def _caught_up_states(self, query: Query, positions: Games) -> States:
        """The state with which the mover comes to each of `positions`, the query's own rows."""
        if not self._states:
            return []
        indices = _memory_indices(query, positions)
        self._catch_up(query, indices)
        return [part[indices] for part in self._states]

    def _catch_up(self, query: Query, indices: NDArray[np.int64]) -> None:
        """Run the network over each position that the movers' states have missed, oldest first.

        Each pass takes one position of every row that is still behind.
        """
        games = query.games
        layout = self.agent.layout_for(games.rules)
        memories_needed = self._reserve_memories(games) * MAX_PLAYERS
        if len(self._states[0]) < memories_needed:
            self._states = self.agent.fresh_states(memories_needed)
            self._memories[:] = 0
        rows = query.rows
        while True:
            positions = np.empty(len(rows), DEAL)
            flags = np.empty_like(rows)
            memory.next_positions(
                games.raw, query.rng_keys, rows, self._memories, indices, positions, flags
            )
            starts_afresh = (flags & memory.AFRESH) != 0
            for part, initial in zip(self._states, self.agent.fresh_states(1), strict=True):
                part[indices[starts_afresh]] = initial
            is_behind = (flags & memory.EARLIER) != 0
            if not is_behind.any():
                return
            rows = rows[is_behind]
            indices = indices[is_behind]
            observations, masks = layout.observe(positions[is_behind])
            states = [part[indices] for part in self._states]
            _, new_states = self._call_agent(
                games, rows[0], self.agent.choose, observations, masks, states
            )
            self._store_states(indices, new_states)

    def _store_states(self, indices: NDArray[np.int64], new_states: States) -> None:
        """Keep the states that came of a position, and mark those memories as having seen it."""
        for place, (kept, new) in enumerate(zip(self._states, new_states, strict=True)):
            # The initial state may be of a narrower type than the network returns, such as int.
            widened = kept.astype(np.result_type(kept, new), copy=False)
            widened[indices] = new
            self._states[place] = widened
        self._memories["shown"][indices] = self._memories["next"][indices]


def _memory_indices(query: Query, positions: Games) -> NDArray[np.int64]:
    """The index of the mover's memory, for each of the query's rows."""
    return query.rows * MAX_PLAYERS + positions.player
