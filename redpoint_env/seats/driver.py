"""The one loop that asks agents of every kind for their moves, at many deals at once."""

from collections.abc import Callable, Sequence
from time import perf_counter
from types import FrameType
from typing import Any

import numpy as np

from redpoint_env.core.loops import batch
from redpoint_env.core.loops.seated import move_waiting, play_rows_on
from redpoint_env.core.policies.signature import POLICY
from redpoint_env.core.rules.cards import MAX_PLAYERS
from redpoint_env.core.rules.generator import branch
from redpoint_env.game.deal import View, game_of, view_of
from redpoint_env.game.facts import refusal, take_action
from redpoint_env.game.observation import MENU, observe_many
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import (
    Agent,
    CompiledAgent,
    announce_rules,
    name_of,
    own_copy,
    reset_agent,
    runs_compiled,
)
from redpoint_env.seats.batch_agent import BatchAgent, cards_for, tickets_for

_NO_AGENT = set(range(128, 256))  # What stands for no agent is negative, and these are its bytes.
_BOT_STREAMS = 1000  # Clear of the streams of compiled policies, which count decisions.
_FAILURES = (Exception, SystemExit)  # A bot that calls exit() must not end a run in silence.


class AgentError(ValueError):
    """An agent raised an error or chose an illegal card.

    Args:
        message: What went wrong.
        agent: The agent's name.
        row: Which deal of a batch it was playing.
        view: What it was shown. `bot.act(error.view)` meets the fault again.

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

    def __init__(self, message: str, agent: str = "", row: int = 0, view: View | None = None):
        super().__init__(message)
        self.agent, self.row, self.view = agent, row, view


class Driver:
    """Plays for the seated agents until each deal ends or comes to the caller's turn.

    `lineups[row, seat]` is an index into `agents`, or CALLER. `dice[row]` is the key of all
    chance that agents use in that row. A plain agent is copied for each seat of each row, or with
    `copies`, of rows that are fewer than so many apart. The moves of the agent `timed` are added
    up in `seconds` and `decisions`. With `plainly`, compiled agents are asked as plain ones are.
    """

    def __init__(
        self,
        rules: Rules,
        deals: np.ndarray,
        lineups: np.ndarray,
        dice: np.ndarray,
        agents: Sequence[Agent],
        *,
        copies: int | None = None,
        timed: int | None = None,
        plainly: bool = False,
    ) -> None:
        self.rules, self.deals, self.lineups, self.dice = rules, deals, lineups, dice
        self.agents = list(agents)
        self._copies, self._timed, self._plainly = copies or len(deals), timed, plainly
        self.seconds, self.decisions = 0.0, 0
        for agent in agents:
            announce_rules(agent, rules)
        self._bots: dict[tuple[int, int, int], Agent] = {}
        self._states: dict[int, list[np.ndarray]] = {}
        self._link()
        # Where a seat's agent has yet to be told that a game has begun.
        self._is_new = np.ones((0 if self.is_compiled else len(deals), MAX_PLAYERS), bool)

    def _link(self) -> None:
        entries = [
            agent.entry() if runs_compiled(agent) and not self._plainly else (0, 0, 0, False, False)
            for agent in self.agents
        ]
        self._in_python = [not entry[0] for entry in entries]
        self.is_compiled = not any(self._in_python)
        self._policies, self._unasked = np.array(entries, POLICY), np.array(entries, POLICY)
        if self._timed is not None:
            self._unasked["address"][self._timed] = 0  # Play stops at its moves.
            self._move(self._timed, np.empty(0, np.int8), 0)  # Loading code is no decision.

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._link()  # Addresses do not survive a copy.

    def run(
        self, start: int = 0, stop: int | None = None, watch: Callable[[], object] | None = None
    ) -> None:
        """Play on in a range of rows, calling `watch` after each pass that asked an agent.

        With compiled agents alone, threads may share the rows.
        """
        waiting = np.empty((len(self.deals) if stop is None else stop) - start, np.int8)
        table = self.deals, self.lineups, self.dice, self._unasked
        while True:
            play_rows_on(*table, waiting, start)
            if self.is_compiled and self._timed is None:
                return
            movers = sorted(set(waiting.tobytes()) - _NO_AGENT)
            if not movers:
                return
            for index in movers:
                began = perf_counter()
                moves = self._move(index, waiting, start)
                if index == self._timed:
                    self.seconds += perf_counter() - began
                    self.decisions += moves
            if watch is not None:
                watch()

    def begin_games(self, rows: Any) -> None:
        """Say that these rows hold new deals, for which agents with a state start afresh."""
        if not self.is_compiled:
            self._is_new[rows] = True

    def undoably(self, step: Callable[[], object], *arrays: np.ndarray) -> None:
        """Call `step`. If it fails or is stopped, put back the deals, states and these arrays."""
        deals, states = self.deals.tobytes(), self._states
        arrays = () if self.is_compiled else (self.lineups, self.dice, self._is_new, *arrays)
        saved = arrays and [(array, array.copy()) for array in arrays]
        states = {index: [p.copy() for p in parts] for index, parts in states.items()}
        try:
            step()
        except BaseException:
            self.deals[:], self._states = np.frombuffer(deals, self.deals.dtype), states
            for array, old in saved:
                array[:] = old
            raise

    def _move(self, index: int, waiting: np.ndarray, start: int) -> int:
        """Have an agent move in the rows that wait for it, and count its decisions."""
        if not self._in_python[index]:
            return move_waiting(self.deals, self.dice, self._policies, index, waiting, start)
        if isinstance(agent := self.agents[index], BatchAgent):
            if len(found := start + np.flatnonzero(waiting == index)):
                self._move_batch(agent, index, found)
            return len(found)
        rows = [row for row, mover in enumerate(waiting.tolist(), start) if mover == index]
        for row in rows:
            self._move_bot(index, row)
        return len(rows)

    def _move_bot(self, index: int, row: int) -> None:
        seat = int(self.deals[row]["player"])
        view = view_of(self.rules, self.deals, row, seat)
        place = index, row % self._copies, seat
        name, bot = name_of(self.agents[index]), self._bots.get(place)
        if bot is None:
            bot = self._bots[place] = own_copy(self.agents[index])
        seen: Any = view
        if isinstance(bot, CompiledAgent) and bot.cheats:
            seen = game_of(self.rules, self.deals[row : row + 1])
        try:
            if self._is_new[row, seat]:
                self._is_new[row, seat] = False
                reset_agent(bot, branch(self.dice[row], _BOT_STREAMS + seat))
            card = bot.act(seen)
        except _FAILURES as error:
            message = f"{name} raised {type(error).__name__}: {error}"
            raise AgentError(message, name, row, view) from error
        try:
            take_action(self.rules, self.deals, row, card, f"{name} chose badly: ")
        except (ValueError, TypeError) as error:
            raise AgentError(str(error), name, row, view) from None

    def _move_batch(self, agent: BatchAgent, index: int, rows: np.ndarray) -> None:
        deals = self.deals[rows]
        seats = deals["player"]
        layout = agent.layout_for(self.rules)
        observations, masks = observe_many(layout, deals, seats)
        if index not in self._states:
            self._states[index] = agent.fresh_states(len(self.deals) * MAX_PLAYERS)
        stored, slots = self._states[index], rows * MAX_PLAYERS + seats
        starting, self._is_new[rows, seats] = slots[self._is_new[rows, seats]], False
        for part, fresh in zip(stored, agent.fresh_states(1), strict=True):
            part[starting] = fresh
        try:
            before, tickets = [part[slots] for part in stored], tickets_for(deals, self.dice[rows])
            actions, states = agent.choose(observations, masks, before, tickets)
        except _FAILURES as error:
            message = f"{agent.name} raised {type(error).__name__}: {error}"
            raise self._blame(message, agent, int(rows[0])) from error
        cards, bad = cards_for(layout, deals, actions)
        if bad is not None:
            where, is_slot = f"{agent.name} chose badly: ", layout.encoding == MENU
            fault = refusal(self.rules, deals, bad, actions[bad], where, is_slot)
            raise self._blame(str(fault), agent, int(rows[bad]))
        for place, state in enumerate(states):
            stored[place] = stored[place].astype(np.result_type(stored[place], state), copy=False)
            stored[place][slots] = state
        batch.act_rows(deals, cards)
        self.deals[rows] = deals

    def _blame(self, message: str, agent: Agent, row: int) -> AgentError:
        view = view_of(self.rules, self.deals, row, int(self.deals[row]["player"]))
        return AgentError(message, name_of(agent), row, view)


def asked_in(frame: FrameType) -> Agent | None:
    """If this frame of a stack is one call of an agent in Python, that agent."""
    if frame.f_code not in (Driver._move_bot.__code__, Driver._move_batch.__code__):
        return None
    return frame.f_locals["self"].agents[frame.f_locals["index"]]
