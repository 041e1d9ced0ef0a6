"""Who meets whom in a tournament, and what their names meant in a stored one."""

import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from redpoint_agents.names import file_of, resolve
from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_env import Rules
from redpoint_env.seats.lineup import is_listed
from redpoint_env.seats.players import Player
from redpoint_training.arena.admission import Admission, Contestant, Meanings, tables_of
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.entrants import Entrant, Group
from redpoint_training.arena.fingerprints import Entry, entry_for
from redpoint_training.arena.match import Member, Side
from redpoint_training.arena.tournaments.plan import Plan


class Field(Admission):
    """The `rows` are scored against the `columns`."""

    def __init__(self, rules: Rules, deals: int, agents: Any, vs: Any, meanings: Meanings) -> None:
        super().__init__(rules, deals, meanings)
        self._entries: dict[Player, Entry] = {}
        self.rows = self.columns = self.contestants(agents)
        if vs is not None:
            self.columns = self.contestants(vs if _is_a_field(vs) else [vs], self.rows)
            if not self.columns:
                raise ValueError("vs is empty; list the opponents, or leave it out")
        if not self.rows or len({each.name for each in self.rows + self.columns}) < 2:
            raise ValueError("a tournament needs at least two agents, or one and a field in vs")

    def entered(self, agent: Any) -> Entrant:
        """The fingerprint is taken first, since screening may leave a bot with other contents."""
        entrant = super().entered(agent)
        self._entries[entrant.player] = entry_for(entrant, self.rules)
        return entrant

    def meetings(self) -> Iterator[tuple[tuple[str, str], tuple[Side, Side]]]:
        """Each pair's names and sides. An agent is not played against itself: it scores zero."""
        columns = [self.opponents(column.agent) for column in self.columns]
        for row in self.rows:
            scored = self.scored(row.agent)
            for column, opponents in zip(self.columns, columns, strict=True):
                if column is not row or len(scored.members) > 1:
                    yield (row.name, column.name), (scored, opponents)

    def plan(self, source: Deals, control_variate: bool) -> Plan:
        agents, vs = (tuple(map(self._entry, each)) for each in (self.rows, self.columns))
        return Plan(agents, vs, self.rules, source.seed, source.stream, self.deals, control_variate)

    def _entry(self, contestant: Contestant) -> Entry:
        side = self.opponents(contestant.agent)
        if len(side.members) == 1:
            return self._members_entry(side.members[0])
        return replace(self._whole(contestant.name, side.members), tables=tables_of(side))

    def _members_entry(self, member: Member) -> Entry:
        if isinstance(member, Group):
            return self._whole(member.name, member)
        return replace(self._entries[member.player], name=member.name, cheats=member.cheats)

    def _whole(self, name: str, members: Iterable[Member]) -> Entry:
        entries = tuple(map(self._members_entry, members))
        return Entry(name, None, any(each.cheats for each in entries), None, members=entries)


def _is_a_field(vs: Any) -> bool:
    """A dict of weights is one mix."""
    if isinstance(vs, Mapping):
        return not any(isinstance(value, numbers.Real) for value in vs.values())
    return is_listed(vs)


def as_given(entries: Iterable[Entry]) -> dict[str, Any]:
    """What `tournament` was given, as near as text can say."""
    return {entry.name: _given(entry) for entry in entries}


def _given(entry: Entry) -> Any:
    members, mix = [_given(member) for member in entry.members], {}
    for table, weight in entry.tables:
        mix[tuple(members[index] for index in table)] = weight
    return mix or (Group(members, entry.name) if members else entry.spec)


def for_resuming(plan: Plan | None) -> Meanings:
    """A name that is no file from here means what it meant when the tournament began."""
    entries = plan.agents_within if plan else ()
    return {e.spec: e.resolved for e in entries if e.spec and not _is_a_file(e.spec)}


def unchanged_files(plan: Plan, path: Path) -> Meanings:
    """Where each agent's files are, as they were or as its name now leads. None of them is run."""
    meanings = {}
    for entry in plan.agents_within:
        if entry.spec is None:
            advice = "call tournament() with it, and this file's seed, deals and rules"
            raise ValueError(f"{path}: {entry.name!r} was a Python object; {advice}")
        found = [name for name in (entry.resolved, entry.spec) if name and _is_a_file(name)]
        same = [name for name in found if entry.files in (None, files_digest(name))]
        if found and not same:
            raise ValueError(f"{path} cannot be played again: the agent {found[0]!r} has changed")
        meanings[entry.spec] = resolve(same[0]) if same else entry.resolved
    return meanings


def _is_a_file(name: str) -> bool:
    try:
        return file_of(name) is not None
    except ValueError:
        return False
