"""Loading and trying out a tournament's agents, so that one that fails costs only itself."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple, TypeVar

from redpoint_agents.names import file_of
from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_env import AgentError, AgentLike, Rules
from redpoint_env.position import format_position
from redpoint_env.seats.lineup import agent_key
from redpoint_env.seats.lookup import shown_name, source_of
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.players.proxy import load_proxy
from redpoint_env.util.users_code import origin
from redpoint_training.arena.matches.probes import entry_for
from redpoint_training.arena.matches.screening import mark_for_remembering, remembers_deals
from redpoint_training.arena.tournaments.failures import AGENT_FAULTS, AgentFault, error_of_stop
from redpoint_training.parallel.timed_pool import WorkerStoppedError
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.entries import Entry

# From an agent's name as it was typed to what it stood for in a stored tournament.
KnownSources = Mapping[str, str | None]


class _AgentFile(NamedTuple):
    """An agent in a file that is yet to be loaded. The fields are those of its `Player`."""

    name: str
    typed: str
    source: str


class _TryOut(NamedTuple):
    """What was learned of a player that did not fail."""

    entry: Entry
    remembers_deals: bool


_Candidate = TypeVar("_Candidate", _AgentFile, Player)
_Result = TypeVar("_Result")


class Trials:
    """Sorts agents into those that can play and those that cannot. Call `load`, then `try_out`.

    Args:
        timed_workers: Processes that limit the time of a move. With them, no agent's file is run
            in this process, and no agent moves in it.
        stops_at_error: Whether the first failure is raised.
        known_sources: What some names stand for. All others are looked up.

    Attributes:
        players: By `agent_key`, those that have passed so far.
        errors: By `agent_key`, why each of the others failed.
        entries: By a player's `identity`, what to store of it.
    """

    def __init__(
        self, timed_workers: Workers | None, stops_at_error: bool, known_sources: KnownSources
    ) -> None:
        self._timed_workers = timed_workers
        self._stops_at_error = stops_at_error
        self._known_sources = known_sources
        self.players: dict[Hashable, Player] = {}
        self.errors: dict[Hashable, AgentError] = {}
        self.entries: dict[Hashable, Entry] = {}

    def load(self, agents: Iterable[AgentLike | Player]) -> None:
        """Make the players. A name that stands for nothing is the user's mistake, and is raised."""
        different_agents = {agent_key(agent): agent for agent in agents}
        files: dict[Hashable, _AgentFile] = {}
        for key, agent in different_agents.items():
            if not isinstance(agent, str | os.PathLike):
                self._load_here(key, agent, source=None)
                continue
            typed = os.fspath(agent)
            source = self._known_sources.get(typed) or source_of(agent)
            if file_of(source) is None:  # A built-in bot.
                self._load_here(key, agent, source)
            else:
                files[key] = _AgentFile(shown_name(agent), typed, source)
        load_file = _load_file if self._timed_workers is None else _load_file_in_worker
        self.players |= self._attempt_each(load_file, files, rules=None)

    def _load_here(self, key: Hashable, agent: AgentLike | Player, source: str | None) -> None:
        try:
            self.players[key] = as_player(agent, source=source)
        except AgentError as error:
            self._fail(key, error)

    def try_out(self, rules: Rules, deals: int) -> None:
        """Make each player's entry, and screen it for a run of so many deals."""
        try_outs = self._attempt_each(partial(_try_out, rules, deals), self.players, rules)
        passed = {}
        for key, try_out in try_outs.items():
            player = self.players[key]
            if try_out.remembers_deals:
                player = mark_for_remembering(player)
            passed[key] = player
            self.entries[player.identity] = try_out.entry
        self.players = passed

    def _attempt_each(
        self,
        function: Callable[[_Candidate], _Result],
        candidates: Mapping[Hashable, _Candidate],
        rules: Rules | None,
    ) -> dict[Hashable, _Result]:
        """The function's result for each candidate that does not fail. The rest go to `errors`."""
        passed = {}
        with Workers(1) as this_thread:
            pool = self._timed_workers or this_thread
            results: Iterator[_Result | AgentFault] = pool.map(
                partial(_call_and_blame, function), candidates.values(), caught=AGENT_FAULTS
            )
            for (key, candidate), result in zip(candidates.items(), results, strict=True):
                if isinstance(result, WorkerStoppedError):
                    self._fail(key, _with_position(error_of_stop(result, candidate.name, rules)))
                elif isinstance(result, AgentError):
                    self._fail(key, result)
                else:
                    passed[key] = result
        return passed

    def _fail(self, key: Hashable, error: AgentError) -> None:
        if self._stops_at_error:
            raise error
        self.errors[key] = error


def _load_file(file: _AgentFile) -> Player:
    return as_player(file.typed, source=file.source).renamed(file.name)


def _load_file_in_worker(file: _AgentFile) -> Player:
    """Load an agent, and return a player that the parent can hold without running the file."""
    return load_proxy(file.typed, file.source, files_digest).renamed(file.name)


def _try_out(rules: Rules, deals: int, player: Player) -> _TryOut:
    player.check_rules(rules)
    entry = entry_for(player, rules)  # First, since screening may teach a bot something.
    return _TryOut(entry, remembers_deals(player, rules, deals))


def _call_and_blame(function: Callable[[_Candidate], _Result], candidate: _Candidate) -> _Result:
    """Call the function, and raise whatever goes wrong as the candidate's `AgentError`."""
    try:
        return function(candidate)
    except AgentError:
        raise
    except Exception as error:
        message = f"{candidate.name} cannot play: {error}"
        raise AgentError(message, candidate.name, lines=origin(error)) from error


def _with_position(error: AgentError) -> AgentError:
    """Add to an error's message what the agent was shown, if it was making a move."""
    if error.view is not None:
        error.args = (f"{error}\nPosition: {format_position(error.view)}\n{error.view}",)
    return error
