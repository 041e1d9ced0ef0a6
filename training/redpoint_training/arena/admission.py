"""From what a user wrote, be it an agent, a group, a line-up or a mix, to who fills the seats."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from redpoint_agents.names import resolve
from redpoint_env import Rules
from redpoint_env.seats.lineup import Lineup, is_listed
from redpoint_env.util.checks import at_most, shown
from redpoint_training.arena.entrants import MOST_LISTED, Entrant, Group, enter, mix_name, numbered
from redpoint_training.arena.match import Member, Side
from redpoint_training.arena.screening import screened

Meanings = Mapping[Any, str | None]  # From a name as it was typed to what it stood for.


class Contestant(NamedTuple):
    name: str
    agent: Any  # A member under that name, or a line-up or a mix as it was given.
    makeup: object  # Equal for two that play as one.


@dataclass
class Admission:
    """Enters and screens each agent once, for a request of so many deals."""

    rules: Rules
    deals: int
    meanings: Meanings = field(default_factory=dict)
    known: dict[object, Any] = field(default_factory=dict)

    def scored(self, agent: Any) -> Side:
        """Whoever fills one seat."""
        if is_listed(agent):
            advice = "for the mean of several runs, give Group([...])"
            raise TypeError(f"one seat takes one agent, not the line-up {shown(agent)}; {advice}")
        if agent == "greedy" and agent not in self.meanings:
            resolve(agent)  # It may be a run's name here, though never as an opponent.
        return Lineup(agent, self.rules, self._member, seats=1)

    def opponents(self, agents: Any) -> Side:
        """Whoever fills all the other seats."""
        return Lineup(agents, self.rules, self._member)

    def contestants(self, agents: Any, others: Sequence[Contestant] = ()) -> list[Contestant]:
        """Each of a list, or of a dict from names, under a name of its own.

        With `others` they are opponents, and one that is among those is that contestant again.
        """
        if isinstance(agents, str | bytes | Group) or not isinstance(agents, Iterable):
            example = "['greedy', 'counter']"
            raise TypeError(f"agents must be a list, such as {example}, not {shown(agents)}")
        has_names, listed = isinstance(agents, Mapping), at_most(MOST_LISTED, "agents", agents)
        if has_names and not all(isinstance(name, str) and name for name in listed):
            raise TypeError(f"an agent's name must be some text, unlike one of {shown(listed)}")
        found: list[Contestant] = []
        given: Any = agents
        for name, agent in given.items() if has_names else ((None, each) for each in listed):
            side = self.opponents(agent) if others else self.scored(agent)
            makeup = [getattr(m, "runs", m) for m in side.members], tables_of(side)
            taken = [each.name for each in found]
            twins = (o for o in others if o.makeup == makeup and name in (None, o.name))
            if (contestant := next((o for o in twins if o.name not in taken), None)) is None:
                name = numbered(name or side_name(side), taken + [each.name for each in others])
                agent = _renamed(side.members[0], name) if len(side.members) == 1 else agent
                contestant = Contestant(name, agent, makeup)
            found.append(contestant)
        return found

    def entered(self, agent: Any) -> Entrant:
        typed = os.fspath(agent) if isinstance(agent, str | os.PathLike) else None
        return enter(agent, self.meanings.get(typed))

    def _member(self, agent: Any) -> Member:
        return self._group(agent) if isinstance(agent, Group) else self._entrant(agent)

    def _entrant(self, agent: Any) -> Entrant:
        if isinstance(agent, Entrant) and agent.player in self.known:
            return agent
        key = agent if isinstance(agent, str | os.PathLike) else id(agent)
        if key not in self.known:
            entrant = self.known[key] = screened(self.entered(agent), self.rules, self.deals)
            self.known[entrant.player] = agent  # While it lives, no other object gets its id.
        return self.known[key]

    def _group(self, group: Group) -> Group:
        runs = tuple(map(self._entrant, group))
        if len({run.resolved or run for run in runs}) < len(runs):
            raise ValueError(f"{shown(group)} holds one of its runs twice; each counts only once")
        stem = os.path.commonprefix([run.name for run in runs])  # noqa: RUF071 (no paths)
        return Group(runs, group.name or (f"{stem}*" if stem else f"{len(runs)} runs"))


def side_name(side: Side) -> str:
    names = ([member.name for member in table] for table in side.tables)
    tables = [each[0] if len(set(each)) == 1 else ", ".join(each) for each in names]
    return mix_name(tables, side.weights)


def tables_of(side: Side) -> tuple[tuple[tuple[int, ...], float], ...]:
    """Each line-up, as numbers of members, with its weight. One member alone fills any table."""
    tables = (tuple(each if len(set(each)) > 1 else each[:1]) for each in side.choices.tolist())
    return tuple(zip(tables, map(float, side.weights), strict=True))


def _renamed(member: Member, name: str) -> Member:
    return Group(member, name) if isinstance(member, Group) else replace(member, name=name)
