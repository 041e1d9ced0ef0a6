"""Agents as the arena knows them: by name, kind and cost."""

import os
from dataclasses import dataclass
from functools import cached_property

import redpoint_agents
from redpoint_env import Agent, AgentError, AgentLike
from redpoint_env.seats.agents import name_of
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.text import printable
from redpoint_training.arena.supervision import origin, supervised

# What an agent costs is judged by its kind, never timed: results depend on it.
_INSTANT = ("random", "greedy", "counter")


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    agent: Agent
    spec: str | None  # What `make` was given, if it was text.
    remembers: bool = False  # Whether it was caught knowing a deal from another seating.

    @cached_property
    def player(self) -> Player:
        return as_player(self.agent)

    @property
    def cheats(self) -> bool:
        return self.remembers or self.player.cheats

    @property
    def is_compiled(self) -> bool:
        return self.player.is_compiled

    @property
    def is_batched(self) -> bool:
        return self.player.is_batched

    @property
    def is_plain(self) -> bool:
        return not (self.is_compiled or self.is_batched)

    @property
    def is_instant(self) -> bool:
        """Whether its move costs about as little as greedy's."""
        return self.is_compiled and name_of(self.agent).partition(":")[0] in _INSTANT

    @property
    def searches(self) -> bool:
        return self.player.searches

    @property
    def label(self) -> str:
        return label(self.name, self.cheats)


def marked(name: str, cheats: bool) -> str:
    return f"{name} (cheats)" if cheats else name


def label(name: str, cheats: bool) -> str:
    """A name as it is shown: without control characters, and marked if the agent cheats."""
    return marked(printable(name), cheats)


def enter(agent: AgentLike | Entrant) -> Entrant:
    """An entrant from an agent, its class or its name."""
    if isinstance(agent, Entrant):
        return agent
    spec = os.fspath(agent) if isinstance(agent, str | os.PathLike) else None
    if spec is not None and spec.partition(":")[0] in redpoint_agents.NAMES:
        made = redpoint_agents.make(agent)
    else:
        try:
            with supervised(0):  # A constructor may use chance too.
                made = redpoint_agents.make(agent)
        except (Exception, SystemExit) as error:
            if not (where := origin(error)):
                raise
            name = spec or getattr(agent, "__name__", type(agent).__name__)
            fault = f"{name} could not be made: {type(error).__name__}: {error}"
            raise AgentError("\n".join([fault, *where]), name) from error
    return Entrant(name_of(made) if spec is None else spec, made, spec)
