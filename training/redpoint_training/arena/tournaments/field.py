"""Who meets whom in a tournament, and who has been put out of it."""

import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from redpoint_env import AgentError
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import agent_key, is_listed
from redpoint_env.seats.players import Player
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.admission import (
    Admission,
    agents_in,
    players_of,
    refuse_line_up,
    rules_learned_by,
    tables_of,
)
from redpoint_training.arena.matches.match import Member, Side
from redpoint_training.arena.matches.naming import Listing, listing_of, named_columns, named_rows
from redpoint_training.arena.matches.pairing import refuse_too_many
from redpoint_training.arena.tournaments.failures import Failure, failure_of
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.arena.tournaments.trials import Meanings, Trials
from redpoint_training.results.entries import Entry

Names = tuple[str, str]  # Of a row and a column.


class Field:
    """The `rows` are scored against the `columns`. Each is a side, by its name.

    One that fails leaves both, for `failures`.
    """

    def __init__(
        self, agents: Any, vs: Any, rules: RulesLike, deals: int, meanings: Meanings, trials: Trials
    ) -> None:
        row_listing, column_listing = _listings(agents, vs)
        everyone = row_listing + (column_listing or [])
        trials.load((each for _, side in everyone for each in agents_in(side)), meanings)
        self.rules = rules_learned_by(trials.players.values()) if rules is None else as_rules(rules)
        trials.try_out(self.rules, deals)
        self._deals = deals
        self._trials = trials
        self.failures: list[Failure] = []

        admission = Admission(self.rules, deals, admitted=dict(trials.players))
        rows = named_rows(admission, self._passed(row_listing))
        columns = rows
        if column_listing is not None:
            columns = named_columns(admission, self._passed(column_listing), rows)
        self.rows = {name: admission.scored(agent) for name, agent in rows.items()}
        self.columns = {name: admission.opponents(agent) for name, agent in columns.items()}
        self._refuse_too_few()

    def _passed(self, listing: Listing) -> Listing:
        """Those whose agents all passed their trials. The others are noted as failures."""
        passed = []
        for name, side in listing:
            errors = [self._trials.errors.get(agent_key(agent)) for agent in agents_in(side)]
            error = next(filter(None, errors), None)
            if error is None:
                passed.append((name, side))
            else:
                self._note(name or getattr(side, "name", None) or error.agent, error)
        return passed

    def _note(self, name: str, error: AgentError) -> None:
        if (failure := failure_of(name, error)) not in self.failures:
            self.failures.append(failure)

    def names_with(self, player: Player) -> list[str]:
        """The rows and the columns in which a player's agent sits."""
        return [
            name
            for name, side in (self.rows | self.columns).items()
            if any(each.identity == player.identity for each in players_of(side))
        ]

    def put_out(self, player: Player, error: AgentError) -> None:
        """Take a player out, with every group, line-up and mix that it is in."""
        for name in self.names_with(player):
            self.rows.pop(name, None)
            self.columns.pop(name, None)
            self._note(name, error)
        self._refuse_too_few()

    def _refuse_too_few(self) -> None:
        if self.rows and self.columns and len(self.rows | self.columns) > 1:
            return
        if not self.failures:
            raise ValueError("a tournament needs at least two agents, or one and a field in vs")
        told = "\n".join(map(str, self.failures))
        raise AgentError(f"too few agents are left to rank, after these failed:\n{told}")

    def still_meet(self, names: Names) -> bool:
        """Whether neither of a row and a column has been put out."""
        return names[0] in self.rows and names[1] in self.columns

    def meetings(self) -> Iterator[tuple[Names, tuple[Side, Side]]]:
        """Each pair's names and sides. An agent is not played against itself: it scores zero."""
        for row, scored in self.rows.items():
            for column, opponents in self.columns.items():
                if column != row or len(scored.members) > 1:
                    yield (row, column), (scored, opponents)

    def plan(self, source: Deals, control_variate: bool) -> Plan:
        """The tournament of those who are still in."""
        return Plan(
            agents=tuple(self._entry(name, side) for name, side in self.rows.items()),
            vs=tuple(self._entry(name, side) for name, side in self.columns.items()),
            rules=self.rules,
            seed=source.seed,
            stream=source.stream,
            deals=self._deals,
            control_variate=control_variate,
        )

    def _entry(self, name: str, side: Side) -> Entry:
        if len(side.members) == 1:
            return self._members_entry(side.members[0])
        return replace(self._whole(name, side.members), tables=tables_of(side))

    def _members_entry(self, member: Member) -> Entry:
        if isinstance(member, Group):
            return self._whole(member.name, member)
        entry = self._trials.entries[member.identity]
        return replace(entry, name=member.name, spec=member.typed, cheats=member.cheats)

    def _whole(self, name: str, members: Iterable[Member]) -> Entry:
        entries = tuple(map(self._members_entry, members))
        return Entry(name, None, any(each.cheats for each in entries), None, members=entries)


def _listings(agents: Any, vs: Any) -> tuple[Listing, Listing | None]:
    """The rows, and the columns unless they are the rows again."""
    rows = listing_of(agents)
    for _, agent in rows:
        refuse_line_up(agent)
    columns = None if vs is None else listing_of(vs if _is_a_field(vs) else [vs])
    if columns == []:
        raise ValueError("vs is empty; list the opponents, or leave it out")
    refuse_too_many(len(rows) * len(columns or rows))
    return rows, columns


def _is_a_field(vs: Any) -> bool:
    """A dict of weights is one mix."""
    if isinstance(vs, Mapping):
        return not any(isinstance(value, numbers.Real) for value in vs.values())
    return is_listed(vs)
