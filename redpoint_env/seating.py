"""Agents of every kind, seated at many deals at once."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from redpoint_env.core import batch, policy
from redpoint_env.core.cards import MAX_PLAYERS
from redpoint_env.core.chance import branch
from redpoint_env.core.rewards import FINAL
from redpoint_env.core.state import PLAY
from redpoint_env.game import game_of
from redpoint_env.observation import layout_for, observe_many
from redpoint_env.players import BatchAgent, CompiledAgent, announce_rules, name_of
from redpoint_env.public import refusal, take_action
from redpoint_env.rules import Rules
from redpoint_env.view import View, view_of

_BOT_STREAMS = 1000  # Clear of the streams of compiled policies, which count decisions.
_FAILURES = (Exception, SystemExit)  # A bot that calls exit() must not end a run in silence.


class AgentError(ValueError):
    """An agent raised an error or chose an illegal card; `row` and `view` say where."""

    def __init__(self, message: str, agent: str = "", row: int = 0, view: View | None = None):
        super().__init__(message)
        self.agent, self.row, self.view = agent, row, view


class Seating:
    """Plays for the seated agents until each deal ends or comes to the caller's turn.

    `lineups[row, seat]` is an index into `agents`, or CALLER. `dice[row]` is the key of all
    chance that agents use in that row. A plain agent is copied for each seat of each row.
    """

    def __init__(
        self,
        rules: Rules,
        deals: np.ndarray,
        lineups: np.ndarray,
        dice: np.ndarray,
        agents: Sequence[Any],
        skip_forced: bool = False,
    ) -> None:
        self.rules, self.deals, self.lineups, self.dice = rules, deals, lineups, dice
        self.agents, self.skip_forced = list(agents), skip_forced
        for agent in agents:
            announce_rules(agent, rules)
        self.is_compiled = all(runs_compiled(agent) for agent in agents)
        self._bots: dict[tuple[int, int, int], Any] = {}
        self.states: dict[int, list[np.ndarray]] = {}
        self._link()

    def _link(self) -> None:
        entries = [a.entry() if runs_compiled(a) else (0, 0, False) for a in self.agents]
        self.policies = np.array(entries, policy.POLICY)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._link()  # Addresses do not survive a copy.

    def run(self, start: int = 0, stop: int | None = None) -> None:
        """Play on in a range of rows. With compiled agents alone, threads may share the rows."""
        waiting = np.empty((len(self.deals) if stop is None else stop) - start, np.int8)
        while True:
            policy.play_rows_on(
                self.deals, self.lineups, self.dice, self.policies, self.skip_forced, waiting, start
            )
            if self.is_compiled or waiting.max() < 0:
                return
            for index in np.unique(waiting[waiting >= 0]).tolist():
                self.move(index, start + np.flatnonzero(waiting == index))

    def move(self, index: int, rows: np.ndarray) -> None:
        """Have a plain or batched agent make its move in these rows."""
        if isinstance(self.agents[index], BatchAgent):
            self._move_batch(index, rows)
        else:
            for row in rows.tolist():
                self.move_bot(index, row, instance=row)

    def move_bot(self, index: int, row: int, instance: int) -> None:
        """Have a plain agent move in a row, by the copy numbered `instance` for that seat."""
        seat = int(self.deals[row]["player"])
        view = view_of(self.rules, self.deals, row, seat)
        name, bot = name_of(self.agents[index]), self._bots.get((index, instance, seat))
        starts = bot is None or (view.turn < self.rules.players and view.pending is None)
        if bot is None:
            bot = self._bots[index, instance, seat] = own_copy(self.agents[index])
        cheats = isinstance(bot, CompiledAgent) and bot.cheats
        try:
            if starts and hasattr(bot, "reset"):
                bot.reset(np.random.default_rng(branch(self.dice[row], _BOT_STREAMS + seat)))
            card = bot.act(game_of(self.rules, self.deals[row : row + 1]) if cheats else view)
        except _FAILURES as error:
            message = f"{name} raised {type(error).__name__}: {error}"
            raise AgentError(message, name, row, view) from error
        try:
            take_action(self.rules, self.deals, row, card, f"{name} chose badly: ")
        except (ValueError, TypeError) as error:
            raise AgentError(str(error), name, row, view) from None

    def _move_batch(self, index: int, rows: np.ndarray) -> None:
        agent, deals = self.agents[index], self.deals[rows]
        seats = deals["player"]
        layout = layout_for(self.rules.players, agent.history, agent.features)
        observations, masks = observe_many(layout, deals, seats)
        if index not in self.states:
            self.states[index] = agent.fresh_states(len(self.deals) * MAX_PLAYERS)
        stored, slots = self.states[index], rows * MAX_PLAYERS + seats
        starting = slots[(deals["turn"] < self.rules.players) & (deals["phase"] == PLAY)]
        for part, fresh in zip(stored, agent.fresh_states(1), strict=True):
            part[starting] = fresh
        try:
            cards, states = agent.choose(observations, masks, [part[slots] for part in stored])
        except _FAILURES as error:
            message = f"{agent.name} raised {type(error).__name__}: {error}"
            raise self._blame(message, agent, int(rows[0])) from error
        bad = batch.first_illegal(batch_legal(deals), cards)
        if bad != batch.ALL_LEGAL:
            fault = refusal(self.rules, deals, bad, cards[bad], f"{agent.name} chose badly: ")
            raise self._blame(str(fault), agent, int(rows[bad]))
        for place, state in enumerate(states):
            stored[place] = stored[place].astype(np.result_type(stored[place], state), copy=False)
            stored[place][slots] = state
        batch.act_rows(deals, cards, FINAL, np.zeros((len(deals), MAX_PLAYERS)))
        self.deals[rows] = deals

    def _blame(self, message: str, agent: Any, row: int) -> AgentError:
        view = view_of(self.rules, self.deals, row, int(self.deals[row]["player"]))
        return AgentError(message, name_of(agent), row, view)


def batch_legal(deals: np.ndarray) -> np.ndarray:
    legal = np.empty(len(deals), np.int64)
    batch.list_legal(deals, legal)
    return legal


def runs_compiled(agent: Any) -> bool:
    """Whether an agent's moves are its compiled policy's; a subclass may override `act`."""
    return isinstance(agent, CompiledAgent) and type(agent).act is CompiledAgent.act


def own_copy(agent: Any) -> Any:
    try:
        return copy.deepcopy(agent)
    except Exception as error:
        advice = "each seat needs its own copy, so give it a __deepcopy__"
        raise TypeError(f"{name_of(agent)} cannot be copied ({error}); {advice}") from error
