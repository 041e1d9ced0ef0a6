"""The field of a tournament: who meets whom, and who has been put out."""

import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from redpoint_env import AgentError
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import agent_key, is_agent_list
from redpoint_env.seats.players import Player
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.admission import Admission, rules_learned_by
from redpoint_training.arena.matches.naming import Entrant, entrants_of, named_columns, named_rows
from redpoint_training.arena.matches.pairing import refuse_too_many
from redpoint_training.arena.matches.sides import (
    Member,
    Side,
    agents_in,
    players_in,
    refuse_lineup,
    weighted_tables,
)
from redpoint_training.arena.tournaments.failures import Failure, failure_of
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.arena.tournaments.trials import Trials
from redpoint_training.results.entries import Entry

Cell = tuple[str, str]  # A cell of the cross table: the names of its row and its column.


class Field:
    """The rows and the columns of a cross table. Each row is scored against each column.

    `agents` and `vs` are as `tournament` takes them. Making a field puts them through `trials`.
    Each row and column is a *side*: an agent, a group of runs, a line-up or a mix.

    Attributes:
        rules: The rules that are given, or else those that the agents learned under.
        rows: By name, the sides that are scored.
        columns: By name, the sides that they play against.
        failures: One for each side that has failed, and has left the rows and the columns.
    """

    def __init__(
        self, agents: object, vs: object, rules: RulesLike, deals: int, trials: Trials
    ) -> None:
        self._deals = deals
        self._trials = trials
        self.failures: list[Failure] = []

        row_entrants = _row_entrants(agents)
        column_entrants = row_entrants if vs is None else _column_entrants(vs)
        refuse_too_many(tables=len(row_entrants) * len(column_entrants))

        everyone = row_entrants + column_entrants
        trials.load(agent for entrant in everyone for agent in agents_in(entrant.side))
        self.rules = rules_learned_by(trials.players.values()) if rules is None else as_rules(rules)
        trials.try_out(self.rules, deals)

        # The trials have loaded and screened the players, so here they are only named and seated.
        admission = Admission(self.rules, deals, admitted=dict(trials.players))
        rows = named_rows(admission, self._drop_failed(row_entrants))
        if vs is None:
            columns = rows
        else:
            columns = named_columns(admission, self._drop_failed(column_entrants), rows)
        self.rows = {name: admission.scored(side) for name, side in rows.items()}
        self.columns = {name: admission.opponents(side) for name, side in columns.items()}
        self._refuse_too_few()

    def _drop_failed(self, entrants: list[Entrant]) -> list[Entrant]:
        """The entrants whose agents all passed their trials. The others go to `failures`."""
        passed = []
        for entrant in entrants:
            error = self._first_error(entrant)
            if error is None:
                passed.append(entrant)
            else:
                own_name = getattr(entrant.side, "name", None)  # A group or an object may have one.
                self._add_failure(entrant.given_name or own_name or error.agent, error)
        return passed

    def _first_error(self, entrant: Entrant) -> AgentError | None:
        for agent in agents_in(entrant.side):
            if agent_key(agent) in self._trials.errors:
                return self._trials.errors[agent_key(agent)]
        return None

    def _add_failure(self, name: str, error: AgentError) -> None:
        failure = failure_of(name, error)
        if failure not in self.failures:  # A side may be both a row and a column.
            self.failures.append(failure)

    def names_with(self, player: Player) -> list[str]:
        """The rows and the columns in which a player's agent sits."""
        return [
            name
            for name, side in (self.rows | self.columns).items()
            if any(seated.identity == player.identity for seated in players_in(*side.members))
        ]

    def put_out(self, player: Player, error: AgentError) -> None:
        """Take a player out, with every group, line-up and mix that it is in."""
        for name in self.names_with(player):
            self.rows.pop(name, None)
            self.columns.pop(name, None)
            self._add_failure(name, error)
        self._refuse_too_few()

    def _refuse_too_few(self) -> None:
        different_sides = len(self.rows | self.columns)
        if self.rows and self.columns and different_sides > 1:
            return
        if not self.failures:
            raise ValueError("a tournament needs at least two agents, or one and a field in vs")
        failures = "\n".join(str(failure) for failure in self.failures)
        raise AgentError(f"too few agents are left to rank, after these failed:\n{failures}")

    def has_cell(self, cell: Cell) -> bool:
        """Whether neither its row nor its column has been put out."""
        row, column = cell
        return row in self.rows and column in self.columns

    def cells_to_play(self) -> Iterator[Cell]:
        """Every cell but those of an agent against itself, where it would score zero."""
        for row, scored in self.rows.items():
            is_mix = len(scored.members) > 1  # Against itself, its members meet one another.
            for column in self.columns:
                if column != row or is_mix:
                    yield row, column

    def plan(self, deal_source: Deals, control_variate: bool) -> Plan:
        """The stored form of the tournament between those who are still in."""
        return Plan(
            agents=tuple(self._entry_of_side(name, side) for name, side in self.rows.items()),
            vs=tuple(self._entry_of_side(name, side) for name, side in self.columns.items()),
            rules=self.rules,
            seed=deal_source.seed,
            stream=deal_source.stream,
            deals=self._deals,
            control_variate=control_variate,
        )

    def _entry_of_side(self, name: str, side: Side) -> Entry:
        if len(side.members) == 1:
            return self._entry_of_member(side.members[0])
        return replace(self._entry_of_several(name, side.members), tables=weighted_tables(side))

    def _entry_of_member(self, member: Member) -> Entry:
        if isinstance(member, Group):
            return self._entry_of_several(member.name, member.runs)
        # One agent may be entered under several names, and screening may have marked it since.
        entry = self._trials.entries[member.identity]
        return replace(entry, name=member.name, spec=member.typed, cheats=member.cheats)

    def _entry_of_several(self, name: str, members: Iterable[Member]) -> Entry:
        entries = tuple(self._entry_of_member(member) for member in members)
        cheats = any(entry.cheats for entry in entries)
        return Entry(name=name, spec=None, cheats=cheats, fingerprint=None, members=entries)


def _row_entrants(agents: object) -> list[Entrant]:
    entrants = entrants_of(agents)
    for entrant in entrants:
        refuse_lineup(entrant.side)
    return entrants


def _column_entrants(vs: object) -> list[Entrant]:
    entrants = entrants_of(vs if _holds_several_columns(vs) else [vs])
    if not entrants:
        raise ValueError("vs is empty; list the opponents, or leave it out")
    return entrants


def _holds_several_columns(vs: object) -> bool:
    """Whether `vs` is a list of opponents or a dict from their names, and not one opponent."""
    if isinstance(vs, Mapping):
        is_mix = any(isinstance(value, numbers.Real) for value in vs.values())
        return not is_mix
    return is_agent_list(vs)
