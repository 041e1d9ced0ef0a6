"""The player of a Python bot: any object with `act(view)`."""

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import memory, single
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.cards import Card, card_number
from redpoint_env.game.chance import branch
from redpoint_env.game.deal import Game, View, view_of
from redpoint_env.game.facts import card_refusal
from redpoint_env.game.games import Games
from redpoint_env.seats.agents import Agent, CompiledAgent
from redpoint_env.seats.players.base import Player, Query, definition_of
from redpoint_env.seats.supervision.generators import (
    LibraryGenerator,
    copy_with_generators,
    reseeded_copy,
)

# Seat 0's stream under a row's RNG key. Compiled policies number theirs by decision, far below.
_FIRST_BOT_STREAM = 1000
_NEVER_LEGAL = DECK_SIZE  # Stands for an answer that names no card.

_next_position = Shortcut(memory.next_position)
_mark_shown = Shortcut(memory.mark_shown)
_legal = Shortcut(single.legal)


class BotPlayer(Player):
    """Plays for a Python bot, a row at a time.

    The bot itself never plays. Each seat of each row has a deep copy of it, which is that seat's
    memory and lasts from deal to deal. A copy and its record in `_memories` have the same index.
    """

    is_python_bot = True
    has_shared_copies = True

    def __init__(self, agent: Agent, copies: int | None = None, is_seeded: bool = False) -> None:
        super().__init__(agent, copies)
        self.sees_the_end = callable(getattr(agent, "finish", None))
        self._is_seeded = is_seeded
        self._remembers = getattr(agent, "remembers", True)
        # A subclass of a compiled agent that cheats, with an `act` of its own, needs the `Game`.
        self._sees_whole_deal = self.cheats and isinstance(agent, CompiledAgent)
        self._bots: dict[int, Any] = {}
        self._in_mid_game: set[int] = set()  # The copies that have moved since they saw an end.
        self._position_buffer = np.empty(1, DEAL)

    def generators(self) -> list[LibraryGenerator]:
        if not self._is_seeded:
            return super().generators()
        # A trial copy finds the generators that lie deep inside the bot, too.
        _, copied = copy_with_generators(self.agent)
        return [generator.original for generator in copied] + super().generators()

    def finish(self, games: Games, row: int, seat: int) -> None:
        index = self._memory_index(games, row, seat)
        if self.sees_the_end and index in self._in_mid_game:
            self._in_mid_game.remove(index)
            view = view_of(games.rules, games.raw, row, seat)
            position = self._position_for_bot(games, row, view)
            self._call_agent(games, row, self._bots[index].finish, position, seat=seat)

    def _choose(self, query: Query) -> NDArray[np.int64]:
        games = query.games
        cards = []
        for row in query.rows.tolist():
            index, view = self._catch_up(games, query.rng_keys, row)
            bot = self._bots[index]
            answer = self._call_agent(games, row, bot.act, self._position_for_bot(games, row, view))
            try:
                card = card_number(answer)
            except (ValueError, TypeError):
                card = _NEVER_LEGAL
            legal_cards = _legal.call(view.raw, view.player)  # A word with a bit for each card.
            if not legal_cards & (1 << card):
                fault = card_refusal(view, answer, f"{self.name} chose badly: ")
                raise self._agent_error(fault, games, row, definition_of(bot.act))
            _mark_shown.call(self._memories, index)
            self._in_mid_game.add(index)
            cards.append(card)
        return np.array(cards, np.int64)

    def _write_values(self, query: Query, values: NDArray[np.float32]) -> None:
        games = query.games
        for place, row in enumerate(query.rows.tolist()):
            index, view = self._catch_up(games, query.rng_keys, row)
            position = self._position_for_bot(games, row, view)
            by_card = self._call_agent(games, row, _values_of, self._bots[index], position)
            for card in by_card.keys() & view.legal_actions:
                values[place, card] = by_card[card]

    def _memory_index(self, games: Games, row: int, seat: int) -> int:
        rows_with_memories = self._reserve_memories(games)
        return (row % rows_with_memories) * MAX_PLAYERS + seat

    def _catch_up(self, games: Games, rng_keys: NDArray[np.uint64], row: int) -> tuple[int, View]:
        """Show the mover's copy each position of its seat that it has missed, oldest first.

        Return the index of that copy, and its view of the position that the row is in.
        """
        view = view_of(games.rules, games.raw, row)
        seat = view.player
        index = self._memory_index(games, row, seat)
        while True:
            flags = _next_position.call(
                games.raw, rng_keys, row, self._memories, index, self._position_buffer
            )
            if flags & memory.AFRESH:
                rng_key = int(branch(rng_keys[row], _FIRST_BOT_STREAM + seat))
                was_undone = bool(flags & memory.AGAIN)
                self._start_deal(games, row, index, rng_key, was_undone)
            if not flags & memory.EARLIER:
                return index, view
            if self._remembers:
                # It is asked to move there, so that it takes the position in. Its card is dropped.
                missed = Games.of(games.rules, self._position_buffer)
                position = self._position_for_bot(missed, 0, missed[0].view())
                self._call_agent(games, row, self._bots[index].act, position)
            _mark_shown.call(self._memories, index)

    def _start_deal(
        self, games: Games, row: int, index: int, rng_key: int, was_undone: bool
    ) -> None:
        """Make a copy ready for the first position of a deal, or of one that has gone back."""
        if index not in self._bots:
            # If `running` has seeded the original's generators, the copy takes them as they are.
            self._bots[index] = reseeded_copy(self.agent, None if self._is_seeded else rng_key)
        elif was_undone and self._remembers and not hasattr(self.agent, "reset"):
            # It has seen moves that were taken back, and has no way to forget them.
            self._bots[index] = reseeded_copy(self.agent, rng_key)
        bot = self._bots[index]
        if hasattr(bot, "reset"):
            self._call_agent(games, row, bot.reset, np.random.default_rng(rng_key))

    def _position_for_bot(self, games: Games, row: int, view: View) -> View | Game:
        return games[row] if self._sees_whole_deal else view

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """A copy of all but the agent itself, which never plays and so can be shared."""
        duplicate = copy.copy(self)
        attributes = {name: value for name, value in vars(self).items() if name != "agent"}
        vars(duplicate).update(copy.deepcopy(attributes, memo))
        return duplicate


def _values_of(bot: Any, position: View | Game) -> dict[Card, float]:
    """A bot's values, converted here so that a bad one counts as the bot's own fault."""
    return {Card(card): float(value) for card, value in bot.values(position).items()}
