"""Agents as the arena knows them: by name, kind and cost."""

import os
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import redpoint_agents
from redpoint_env import AgentError, BatchAgent, Rules
from redpoint_env.players import name_of
from redpoint_env.seating import own_copy, runs_compiled
from redpoint_env.text import printable
from redpoint_training.arena.chance import is_users, seeded_chance

# What an agent costs is judged by its kind, never timed: results depend on it.
_INSTANT = ("random", "greedy", "counter")


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    agent: Any
    spec: str | None  # What `make` was given, if it was text.

    @property
    def cheats(self) -> bool:
        return bool(getattr(self.agent, "cheats", False))

    @property
    def is_compiled(self) -> bool:
        return runs_compiled(self.agent)

    @property
    def is_batched(self) -> bool:
        return isinstance(self.agent, BatchAgent)

    @property
    def is_plain(self) -> bool:
        return not (self.is_compiled or self.is_batched)

    @property
    def is_instant(self) -> bool:
        """Whether its move costs about as little as greedy's."""
        return self.is_compiled and name_of(self.agent).partition(":")[0] in _INSTANT

    @property
    def searches(self) -> bool:
        return bool(getattr(self.agent, "searches", False))

    @property
    def label(self) -> str:
        return label(self.name, self.cheats)

    def fresh_agent(self) -> Any:
        """The agent as it was entered, whatever earlier blocks did to their copies."""
        if self.is_compiled:
            return self.agent
        try:
            return own_copy(self.agent)
        except TypeError:
            if self.is_plain:
                raise
            return self.agent  # Torch cannot copy a network in training; all seats share it anyway.


def marked(name: str, cheats: bool) -> str:
    return f"{name} (cheats)" if cheats else name


def label(name: str, cheats: bool) -> str:
    """A name as it is shown: without control characters, and marked if the agent cheats."""
    return marked(printable(name), cheats)


def enter(agent: Any) -> Entrant:
    """An entrant from an agent, its class or its name."""
    spec = os.fspath(agent) if isinstance(agent, str | os.PathLike) else None
    if spec is not None and spec.partition(":")[0] in redpoint_agents.NAMES:
        made = redpoint_agents.make(agent)
    else:
        try:
            with seeded_chance(0):  # A constructor may use chance too.
                made = redpoint_agents.make(agent)
        except (Exception, SystemExit) as error:
            if not (where := origin(error)):
                raise
            name = spec or getattr(agent, "__name__", type(agent).__name__)
            fault = f"{name} could not be made: {type(error).__name__}: {error}"
            raise AgentError("\n".join([fault, *where]), name) from error
    return Entrant(name_of(made) if spec is None else spec, made, spec)


def origin(error: BaseException | None) -> list[str]:
    """The lines of a user's code that led to an error, since the command prints no traceback."""
    lines = []
    for frame, line in traceback.walk_tb(error.__traceback__) if error else ():
        if is_users(frame.f_globals.get("__name__")):
            # Code that was sent to a worker by value has lost its own file name.
            file = frame.f_globals.get("__file__") or frame.f_code.co_filename
            lines.append(f"  in {frame.f_code.co_name}, {file}, line {line}")
    return lines[:3] + lines[3:][-1:]  # The middle of a recursion says nothing new.


def is_group(agents: object) -> bool:
    return isinstance(agents, list | tuple) and not hasattr(agents, "act")


def line_up(vs: Any, rules: Rules) -> tuple[Entrant, ...]:
    """An entrant for each seat after the scored agent's, from one opponent or a list of them."""
    given: Sequence[Any] = vs if is_group(vs) else [vs]
    needed = rules.players - 1
    if len(given) not in (1, needed):
        raise ValueError(
            f"with {rules.players} players, vs is one opponent or a line-up of {needed}, "
            f"not of {len(given)}"
        )
    return tuple(map(enter, given)) * (needed // len(given))
