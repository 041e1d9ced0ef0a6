"""Turning the agents that a user names into players that are loaded, screened and seated."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from redpoint_env import AgentLike, Rules
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import Lineup, agent_key
from redpoint_env.seats.lookup import DEFAULT_OPPONENT, resolve
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import shown
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.screening import mark_for_remembering, remembers_deals
from redpoint_training.arena.matches.sides import Member, Side, SideLike, agents_in, refuse_lineup


@dataclass
class Admission:
    """Makes sides of what a user wrote. It loads and screens each agent once, however often named.

    Attributes:
        rules: The rules that the sides will play.
        deals: How many deals they will play, which sets how long screening may take.
        loaded: By `agent_key`, players that were loaded early, to ask which rules they learned.
        admitted: By `agent_key`, players that have been screened.
    """

    rules: Rules
    deals: int
    loaded: dict[Hashable, Player] = field(default_factory=dict)
    admitted: dict[Hashable, Player] = field(default_factory=dict)

    @classmethod
    def of(cls, rules: RulesLike, deals: int, sides: Iterable[SideLike]) -> "Admission":
        """One for these rules; or if they are None, for those that the sides' agents learned."""
        if rules is not None:
            return cls(as_rules(rules), deals)
        agents = {agent_key(agent): agent for side in sides for agent in agents_in(side)}
        loaded = {key: as_player(agent) for key, agent in agents.items()}
        return cls(rules_learned_by(loaded.values()), deals, loaded)

    def scored(self, side: SideLike) -> Side:
        """The side that fills one seat: an agent, a group or a mix."""
        refuse_lineup(side)
        if side == DEFAULT_OPPONENT:
            # As an opponent, "greedy" is always the built-in bot. Here the user might mean a run's
            # folder of that name, and if there is one, this raises and asks which.
            resolve(DEFAULT_OPPONENT)
        return Lineup(side, self.rules, self._member, seats=1)

    def opponents(self, side: SideLike) -> Side:
        """The side that fills all the other seats."""
        return Lineup(side, self.rules, self._member)

    def renamed(self, member: Member, name: str) -> Member:
        """An admitted member under another name, which will not be screened again."""
        if isinstance(member, Group):
            return Group(member.runs, name)
        return self._keep_admitted(member.renamed(name))

    def _member(self, agent: AgentLike | Member) -> Member:
        return self._group(agent) if isinstance(agent, Group) else self._player(agent)

    def _player(self, agent: AgentLike | Player) -> Player:
        """The screened player of an agent."""
        key = agent_key(agent)
        if key not in self.admitted:
            player = self.loaded.get(key) or as_player(agent)
            if remembers_deals(player, self.rules, self.deals):
                player = mark_for_remembering(player)
            self.admitted[key] = player
        return self._keep_admitted(self.admitted[key])

    def _keep_admitted(self, player: Player) -> Player:
        """File a player under its own key too, since it may be handed back in place of an agent."""
        return self.admitted.setdefault(agent_key(player), player)

    def _group(self, group: Group) -> Group:
        """A group whose runs are screened players, and which has a name."""
        runs = [self._player(run) for run in group.runs]
        if len({run.identity for run in runs}) < len(runs):
            raise ValueError(f"{shown(group)} holds one of its runs twice; each counts only once")
        return Group(runs, group.name or _default_name(runs))


def _default_name(runs: list[Player]) -> str:
    """A name for a group, from what the names of its runs begin with."""
    prefix = os.path.commonprefix([run.name for run in runs])  # noqa: RUF071 (these are not paths)
    return f"{prefix}*" if prefix else f"{len(runs)} runs"


def rules_learned_by(players: Iterable[Player]) -> Rules:
    """The rules of those players that know theirs, which must agree; or else the standard ones."""
    player_by_rules = {
        player.learned_rules: player for player in players if player.learned_rules is not None
    }
    if not player_by_rules:
        return Rules()
    first_rules, *other_rules = player_by_rules
    if other_rules:
        clauses = [f"{player.label} under {rules}" for rules, player in player_by_rules.items()]
        raise ValueError(
            f"the agents learned under different rules: {' and '.join(clauses)}. Say which to "
            f'play, as in --rules {first_rules}, or rules="{first_rules}" in Python'
        )
    return first_rules
