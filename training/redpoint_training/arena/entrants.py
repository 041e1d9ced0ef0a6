"""Who takes part: a player under the name that its user gave it, or a group of runs."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from redpoint_agents import make
from redpoint_agents.names import resolve
from redpoint_env import AgentError, AgentLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import at_most, shown
from redpoint_env.util.text import printable
from redpoint_training.arena.supervision import origin, supervised

MOST_LISTED = 1000
_YARDSTICK = "greedy"  # Everyone's default opponent, even beside a run of that name.
_LONGEST_MIX = 4  # A longer one is not spelled out.


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    player: Player
    spec: str | None  # Its name as it was typed, or None for an object.
    resolved: str | None  # What that stood for.
    remembers: bool = False  # Whether it was caught knowing a deal from another seating.

    @property
    def cheats(self) -> bool:
        return self.remembers or self.player.cheats

    @property
    def label(self) -> str:
        return label(self.name, self.cheats)


class Group:
    """Runs of one training method, each with its own seed, to stand where an agent would.

    The result is their mean, with an interval that covers the seeds as well as the deals.

    Args:
        runs: The agents, or their names or paths.
        name: What to call them. By default, what their names begin with.

    >>> from redpoint_training import evaluate
    >>> evaluate(Group(["greedy:epsilon=0.1", "greedy:epsilon=0.2"]), deals=100).agent
    'greedy:epsilon=0.*'
    """

    def __init__(self, runs: Iterable[Any], name: str | None = None) -> None:
        if isinstance(runs, str | bytes | Mapping) or not isinstance(runs, Iterable):
            raise TypeError(f"a Group takes a list of runs, not {shown(runs)}")
        if not isinstance(name, str | None):
            raise TypeError(f"a Group takes a list of runs and then a name, not {shown(name)}")
        self.runs, self.name = tuple(at_most(MOST_LISTED, "the group", runs)), name or ""
        if not self.runs:
            raise ValueError("a group of runs is empty; give it at least one")

    def __iter__(self) -> Iterator[Any]:
        return iter(self.runs)

    def __repr__(self) -> str:
        return f"Group({shown(list(self.runs))})"


def enter(agent: AgentLike | Entrant, resolved: str | None = None) -> Entrant:
    """An entrant from an agent, its class or its name, unless that is already `resolved`."""
    if isinstance(agent, Entrant):
        return agent
    spec = os.fspath(agent) if isinstance(agent, str | os.PathLike) else None
    if resolved is None and isinstance(agent, str | os.PathLike):
        resolved = spec if agent == _YARDSTICK else resolve(agent)
    try:
        with supervised(0):  # A constructor may use chance too.
            player = as_player(make(resolved or agent))
    except (Exception, SystemExit) as error:
        if not (where := origin(error)):
            raise
        name = spec or getattr(agent, "__name__", type(agent).__name__)
        fault = f"{name} could not be made: {type(error).__name__}: {error}"
        raise AgentError("\n".join([fault, *where]), name) from error
    return Entrant(spec.removeprefix("builtin:") if spec else player.name, player, spec, resolved)


def marked(name: str, cheats: bool) -> str:
    return f"{name} (cheats)" if cheats else name


def label(name: str, cheats: bool) -> str:
    """A name as it is shown: without control characters, and marked if the agent cheats."""
    return marked(printable(name), cheats)


def numbered(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    names = (name if number == 1 else f"{name} #{number}" for number in count(1))
    return next(each for each in names if each not in taken)


def mix_name(entries: Sequence[str], weights: Sequence[float], cheats: bool = False) -> str:
    """The name of a mix. One that is too long to spell out still says whether any of it cheats."""
    if len(entries) > _LONGEST_MIX:
        return marked(f"a mix of {len(entries)}", cheats)
    shares = (f"{e} ({w / sum(weights):.0%})" for e, w in zip(entries, weights, strict=True))
    return " or ".join(shares) if len(entries) > 1 else entries[0]
