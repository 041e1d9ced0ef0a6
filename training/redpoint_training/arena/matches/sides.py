"""Sides: who fills some of a table's seats.

A *member* is one `Player`, or a `Group` of them. A *side* is a `Lineup` of members: one for all
its seats, one for each, or a mix from which a line-up is drawn for each deal.
"""

from collections.abc import Iterator, Mapping

from redpoint_env import AgentLike
from redpoint_env.seats.labels import mix_name
from redpoint_env.seats.lineup import Lineup, OpponentsLike, is_agent_list, listed
from redpoint_env.seats.players import Player
from redpoint_env.util.checks import shown
from redpoint_training.arena.group import Group
from redpoint_training.results.entries import WeightedTable

Member = Player | Group
Side = Lineup[Member]
SideLike = OpponentsLike | Member  # A side as a user writes it, before its agents are loaded.


def agents_in(side: SideLike) -> Iterator[AgentLike | Player]:
    """Each single agent in what a user wrote: an agent, a group, a line-up or a mix."""
    lineups = side.keys() if isinstance(side, Mapping) else [side]
    for lineup in lineups:
        for member in listed(lineup):
            if isinstance(member, Group):
                yield from member.runs
            else:
                yield member


def refuse_lineup(side: SideLike) -> None:
    """Raise if what should fill one seat is a list of agents."""
    if is_agent_list(side):
        raise TypeError(
            f"one seat takes one agent, not the line-up {shown(side)}; "
            "for the mean of several runs, give Group([...])"
        )


def players_in(*members: Member) -> list[Player]:
    """The single players among some members, with the runs of each group in its place."""
    players: list[Player] = []
    for member in members:
        if isinstance(member, Group):
            players.extend(member.runs)
        else:
            players.append(member)
    return players


def side_name(side: Side) -> str:
    """What results call a side."""
    lineup_names = []
    for lineup in side.tables:
        names = [member.name for member in lineup]
        is_one_member = len(set(names)) == 1
        lineup_names.append(names[0] if is_one_member else ", ".join(names))
    return mix_name(lineup_names, side.weights)


def weighted_tables(side: Side) -> tuple[WeightedTable, ...]:
    """Each line-up of a side, as indices into its members, with its weight.

    A member that fills every seat is listed once, so that the number of seats makes no difference.
    """
    tables = []
    for indices, weight in zip(side.choices.tolist(), side.weights, strict=True):
        is_one_member = len(set(indices)) == 1
        table = indices[:1] if is_one_member else indices
        tables.append((tuple(table), float(weight)))
    return tuple(tables)
