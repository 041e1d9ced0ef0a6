"""The settings that name agents: each holds one agent, a line-up, or a weighted mix."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from redpoint_agents.names import resolve
from redpoint_env.seats.lineup import BETWEEN_SEATS, is_agent_list
from redpoint_env.seats.lookup import shown_name
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.files import StrPath
from redpoint_training.results.entries import Entry

SELF = "self"  # The opponent that stands for recent frozen copies of the learner.


def with_names(agents: Any, change: Callable[[StrPath], object]) -> Any:
    """An agent, a line-up or a mix, with each name or path changed. Objects and SELF are kept."""
    if isinstance(agents, Mapping):
        mix: dict[object, float] = {}
        for lineup, weight in agents.items():
            changed = with_names(lineup, change)
            mix[changed] = mix[changed] + weight if changed in mix else weight
        return mix
    is_typed_lineup = (
        isinstance(agents, str) and BETWEEN_SEATS in agents and not os.path.exists(agents)
    )
    if is_typed_lineup:
        agents = agents.split(BETWEEN_SEATS)
    if is_agent_list(agents):
        return tuple(with_names(each, change) for each in agents)
    if isinstance(agents, str | os.PathLike) and agents != SELF:
        return change(agents)
    return agents


class AgentNames:
    """What a run's user called its agents.

    The settings keep each name's *source*, which means the same in any folder. Results show the
    name itself. `earlier` are the agents of a run that is being resumed.
    """

    def __init__(self, earlier: Iterable[Entry]) -> None:
        self._by_source = {entry.resolved: entry.name for entry in earlier}

    def resolve(self, name: StrPath) -> str:
        """The source that a name stands for. The name is remembered."""
        source = resolve(name)
        self._by_source[source] = shown_name(name)
        return source

    def player(self, source: StrPath) -> Player:
        """The player of a source, under the name that the user gave it."""
        text = os.fspath(source)
        player = as_player(text, source=text)
        return player.renamed(self._by_source.get(text, player.name))
