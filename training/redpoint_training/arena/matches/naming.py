"""Giving each of a list of agents a name of its own, for a table with a row for each."""

from collections.abc import Iterable, Mapping
from typing import Any

from redpoint_env.seats.labels import numbered
from redpoint_env.util.checks import at_most, shown
from redpoint_training.arena.group import MOST_LISTED, Group
from redpoint_training.arena.matches.admission import Admission, side_name, tables_of
from redpoint_training.arena.matches.match import Side

Listing = list[tuple[str | None, Any]]  # Each agent, after the name that was given for it, if any.


def listing_of(agents: Any) -> Listing:
    """From a list of agents, or a dict from their names."""
    if isinstance(agents, str | bytes | Group) or not isinstance(agents, Iterable):
        example = "['greedy', 'counter']"
        raise TypeError(f"agents must be a list, such as {example}, not {shown(agents)}")
    listed = at_most(MOST_LISTED, "agents", agents)
    if not isinstance(agents, Mapping):
        return [(None, agent) for agent in listed]
    if not all(isinstance(name, str) and name for name in listed):
        raise TypeError(f"an agent's name must be some text, unlike one of {shown(listed)}")
    return list(agents.items())


def named_rows(admission: Admission, listing: Listing) -> dict[str, Any]:
    """By name, whoever is scored: a member under that name, or a mix as it was given."""
    rows: dict[str, Any] = {}
    for given_name, agent in listing:
        side = admission.scored(agent)
        name = numbered(given_name or side_name(side), rows)
        rows[name] = _under(name, agent, side, admission)
    return rows


def named_columns(admission: Admission, listing: Listing, rows: dict[str, Any]) -> dict[str, Any]:
    """By name, the opponents of those rows. One that is among them keeps its row's name."""
    makeups = {name: _makeup(admission.scored(agent)) for name, agent in rows.items()}
    columns: dict[str, Any] = {}
    for given_name, agent in listing:
        side = admission.opponents(agent)
        own_makeup = _makeup(side)
        twins = [
            name
            for name, makeup in makeups.items()
            if makeup == own_makeup and given_name in (None, name) and name not in columns
        ]
        if twins:
            columns[twins[0]] = rows[twins[0]]
        else:
            name = numbered(given_name or side_name(side), [*columns, *rows])
            columns[name] = _under(name, agent, side, admission)
    return columns


def _under(name: str, agent: Any, side: Side, admission: Admission) -> Any:
    return admission.renamed(side.members[0], name) if len(side.members) == 1 else agent


def _makeup(side: Side) -> object:
    """Equal for two sides that play as one."""
    members = [
        [run.identity for run in member] if isinstance(member, Group) else member.identity
        for member in side.members
    ]
    return members, tables_of(side)
