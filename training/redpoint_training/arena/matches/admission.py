"""From what a user wrote, be it an agent, a group, a line-up or a mix, to who fills the seats."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from redpoint_env import Rules
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.labels import mix_name
from redpoint_env.seats.lineup import Lineup, agent_key, is_listed, listed
from redpoint_env.seats.lookup import YARDSTICK, resolve
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import shown
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.match import Member, Side
from redpoint_training.arena.matches.screening import remembers_deals, screened


@dataclass
class Admission:
    """Loads and screens each agent once, for a request of so many deals.

    Both dicts go by `agent_key`.
    """

    rules: Rules
    deals: int
    loaded: dict[Hashable, Player] = field(default_factory=dict)
    admitted: dict[Hashable, Player] = field(default_factory=dict)

    @classmethod
    def of(cls, rules: RulesLike, deals: int, *sides: Any) -> "Admission":
        """Under these rules; or if they are None, under those that the sides' agents learned."""
        if rules is not None:
            return cls(as_rules(rules), deals)
        agents = {agent_key(agent): agent for side in sides for agent in agents_in(side)}
        loaded = {key: as_player(agent) for key, agent in agents.items()}
        return cls(rules_learned_by(loaded.values()), deals, loaded)

    def scored(self, agent: Any) -> Side:
        """Whoever fills one seat."""
        refuse_line_up(agent)
        if agent == YARDSTICK:
            resolve(agent)  # It may be a run's name here, though never as an opponent.
        return Lineup(agent, self.rules, self._member, seats=1)

    def opponents(self, agents: Any) -> Side:
        """Whoever fills all the other seats."""
        return Lineup(agents, self.rules, self._member)

    def renamed(self, member: Member, name: str) -> Member:
        """A member under another name, which is not screened again."""
        if isinstance(member, Group):
            return Group(member, name)
        return self._admit(member.renamed(name))

    def _member(self, agent: Any) -> Member:
        return self._group(agent) if isinstance(agent, Group) else self._player(agent)

    def _player(self, agent: Any) -> Player:
        key = agent_key(agent)
        if key not in self.admitted:
            player = self.loaded.get(key) or as_player(agent)
            self.admitted[key] = screened(player, remembers_deals(player, self.rules, self.deals))
        return self._admit(self.admitted[key])

    def _admit(self, player: Player) -> Player:
        return self.admitted.setdefault(agent_key(player), player)

    def _group(self, group: Group) -> Group:
        runs = tuple(map(self._player, group))
        if len({run.identity for run in runs}) < len(runs):
            raise ValueError(f"{shown(group)} holds one of its runs twice; each counts only once")
        stem = os.path.commonprefix([run.name for run in runs])  # noqa: RUF071 (no paths)
        return Group(runs, group.name or (f"{stem}*" if stem else f"{len(runs)} runs"))


def refuse_line_up(agent: object) -> None:
    """Raise if what should fill one seat is a list of agents."""
    if is_listed(agent):
        advice = "for the mean of several runs, give Group([...])"
        raise TypeError(f"one seat takes one agent, not the line-up {shown(agent)}; {advice}")


def agents_in(side: Any) -> Iterator[Any]:
    """Each single agent in an agent, a group, a line-up or a mix."""
    for line_up in side if isinstance(side, Mapping) else [side]:
        for member in listed(line_up):
            yield from member if isinstance(member, Group) else [member]


def rules_learned_by(players: Iterable[Player]) -> Rules:
    """The rules of those players that know theirs, which must agree; or else the standard ones."""
    learners = {each.learned_rules: each for each in players if each.learned_rules is not None}
    if len(learners) > 1:
        told = " and ".join(f"{each.label} under {rules}" for rules, each in learners.items())
        example = next(iter(learners))
        raise ValueError(
            f"the agents learned under different rules: {told}. Say which to play, as in "
            f'--rules {example}, or rules="{example}" in Python'
        )
    return next(iter(learners), Rules())


def side_name(side: Side) -> str:
    """What results call a side."""
    tables = []
    for table in side.tables:
        names = [member.name for member in table]
        tables.append(names[0] if len(set(names)) == 1 else ", ".join(names))
    return mix_name(tables, side.weights)


def players_of(side: Side) -> list[Player]:
    """Each single player of a side, with the runs of its groups."""
    return [each for member in side.members for each in getattr(member, "runs", [member])]


def tables_of(side: Side) -> tuple[tuple[tuple[int, ...], float], ...]:
    """Each line-up, as numbers of members, with its weight. One member alone fills any table."""
    tables = (tuple(each if len(set(each)) > 1 else each[:1]) for each in side.choices.tolist())
    return tuple(zip(tables, map(float, side.weights), strict=True))
