"""Loading and trying out a tournament's agents, so that one that fails costs only itself."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from redpoint_agents.names import file_of
from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_env import AgentError, Rules
from redpoint_env.position import format_position
from redpoint_env.seats.lineup import agent_key
from redpoint_env.seats.lookup import shown_name, source_of
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.stand_in import stand_in_for
from redpoint_env.util.users_code import origin
from redpoint_training.arena.matches.probes import entry_for
from redpoint_training.arena.matches.screening import remembers_deals, screened
from redpoint_training.parallel.timed_pool import WorkerStoppedError
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.entries import Entry

Meanings = Mapping[str, str | None]  # From a name as it was typed to what it stood for.


class _File(NamedTuple):
    """An agent in a file, which is yet to be loaded."""

    name: str
    typed: str
    source: str


class Trials:
    """What became of each agent, by its `agent_key`.

    With `timed` workers, no agent's file is run in this process, and no agent moves in it.

    Attributes:
        players: Those that have passed so far.
        errors: Why each of the others failed.
        entries: What to store of each player, by its `identity`.
    """

    def __init__(self, timed: Workers | None, stops_at_error: bool) -> None:
        self._timed = timed
        self._stops_at_error = stops_at_error
        self.players: dict[Hashable, Player] = {}
        self.errors: dict[Hashable, AgentError] = {}
        self.entries: dict[Hashable, Entry] = {}

    def load(self, agents: Iterable[Any], meanings: Meanings) -> None:
        """Make the players. A name that stands for nothing is the caller's slip, and raises."""
        files = {}
        for key, agent in {agent_key(agent): agent for agent in agents}.items():
            source = None
            if isinstance(agent, str | os.PathLike):
                source = meanings.get(os.fspath(agent)) or source_of(agent)
                if file_of(source) is not None:
                    files[key] = _File(shown_name(agent), os.fspath(agent), source)
                    continue
            try:
                self.players[key] = as_player(agent, source=source)
            except AgentError as error:
                self._fail(key, error)
        load = _load if self._timed is None else _load_stand_in
        self.players |= self._attempted(load, files, rules=None)

    def try_out(self, rules: Rules, deals: int) -> None:
        """Take each player's entry, and screen it for a run of so many deals."""
        tried = self._attempted(partial(_try_out, rules, deals), self.players, rules)
        passed = {}
        for key, (entry, remembers) in tried.items():
            passed[key] = screened(self.players[key], remembers)
            self.entries[passed[key].identity] = entry
        self.players = passed

    def _attempted(
        self, function: Callable[[Any], Any], tasks: Mapping[Hashable, Any], rules: Rules | None
    ) -> dict[Hashable, Any]:
        """The function's result for each task, each of which has a `name`, unless it failed."""
        results = {}
        with Workers(1) as here:
            pool = self._timed or here
            blaming = partial(_blaming, function)
            outcomes = pool.map(blaming, tasks.values(), caught=(AgentError, WorkerStoppedError))
            for (key, task), outcome in zip(tasks.items(), outcomes, strict=True):
                if isinstance(outcome, WorkerStoppedError):
                    self._fail(key, _stopped(task.name, outcome, rules))
                elif isinstance(outcome, AgentError):
                    self._fail(key, outcome)
                else:
                    results[key] = outcome
        return results

    def _fail(self, key: Hashable, error: AgentError) -> None:
        if self._stops_at_error:
            raise error
        self.errors[key] = error


def _load(file: _File) -> Player:
    return as_player(file.typed, source=file.source).renamed(file.name)


def _load_stand_in(file: _File) -> Player:
    return stand_in_for(file.typed, file.source, files_digest).renamed(file.name)


def _try_out(rules: Rules, deals: int, player: Player) -> tuple[Entry, bool]:
    player.check_rules(rules)
    entry = entry_for(player, rules)  # First, since screening may teach a bot something.
    return entry, remembers_deals(player, rules, deals)


def _blaming(function: Callable[[Any], Any], task: _File | Player) -> Any:
    """Whatever goes wrong in one agent's trial is that agent's error."""
    try:
        return function(task)
    except AgentError:
        raise
    except Exception as error:
        fault = f"{task.name} cannot play: {error}"
        raise AgentError(fault, task.name, lines=origin(error)) from error


def _stopped(name: str, stop: WorkerStoppedError, rules: Rules | None) -> AgentError:
    if stop.move is None or rules is None:
        return AgentError(f"{name} {stop}", name, lines=stop.lines)
    view = stop.move.view(rules)
    error = AgentError(f"{name} {stop}", name, stop.move.row, view, stop.lines)
    error.args = (f"{error}\nPosition: {format_position(view)}\n{view}",)
    return error
