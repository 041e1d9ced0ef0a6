"""Giving each agent of a list a name of its own, for the rows and columns of a table."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from redpoint_env.seats.labels import numbered
from redpoint_env.util.checks import at_most, shown
from redpoint_training.arena.group import MOST_LISTED, Group
from redpoint_training.arena.matches.admission import Admission
from redpoint_training.arena.matches.sides import Side, SideLike, side_name, weighted_tables


class Entrant(NamedTuple):
    """One item of a user's list of agents."""

    given_name: str | None  # Its key, if the list was a dict.
    side: SideLike


def entrants_of(agents: object) -> list[Entrant]:
    """Check and read a user's list of agents, or dict from their names."""
    if isinstance(agents, str | bytes | Group) or not isinstance(agents, Iterable):
        example = "['greedy', 'counter']"
        raise TypeError(f"agents must be a list, such as {example}, not {shown(agents)}")
    if not isinstance(agents, Mapping):
        return [Entrant(None, side) for side in at_most(MOST_LISTED, "agents", agents)]
    names = at_most(MOST_LISTED, "agents", agents.keys())
    if not all(isinstance(name, str) and name for name in names):
        raise TypeError(f"an agent's name must be some text, unlike one of {shown(names)}")
    return [Entrant(name, side) for name, side in agents.items()]


def named_rows(admission: Admission, entrants: list[Entrant]) -> dict[str, SideLike]:
    """The entrants that are scored, by name. One whose name is taken gets a number after it."""
    rows: dict[str, SideLike] = {}
    for entrant in entrants:
        side = admission.scored(entrant.side)
        name = numbered(entrant.given_name or side_name(side), rows)
        rows[name] = _renamed(admission, entrant, side, name)
    return rows


def named_columns(
    admission: Admission, entrants: list[Entrant], rows: dict[str, SideLike]
) -> dict[str, SideLike]:
    """The opponents of some rows, by name. One that is among the rows keeps its row's name."""
    row_identities = {name: _identity(admission.scored(row)) for name, row in rows.items()}
    columns: dict[str, SideLike] = {}
    for entrant in entrants:
        side = admission.opponents(entrant.side)
        identity = _identity(side)
        same_rows = [name for name in rows if row_identities[name] == identity]
        usable_names = [
            name for name in same_rows if name not in columns and entrant.given_name in (None, name)
        ]
        if usable_names:
            name = usable_names[0]
            columns[name] = rows[name]
        else:
            name = numbered(entrant.given_name or side_name(side), [*columns, *rows])
            columns[name] = _renamed(admission, entrant, side, name)
    return columns


def _renamed(admission: Admission, entrant: Entrant, side: Side, name: str) -> SideLike:
    """An entrant's only member, under a name. In a line-up or a mix, the members keep theirs."""
    if len(side.members) > 1:
        return entrant.side
    return admission.renamed(side.members[0], name)


def _identity(side: Side) -> Hashable:
    """A value that is equal for two sides that seat the same agents, whatever their names."""
    members: list[Hashable] = []
    for member in side.members:
        if isinstance(member, Group):
            members.append(tuple(run.identity for run in member.runs))
        else:
            members.append(member.identity)
    return tuple(members), weighted_tables(side)
