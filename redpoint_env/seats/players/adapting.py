"""From whatever a user gives as an agent to the `Player` of its kind."""

import os

from redpoint_env.seats.agents import Agent, AgentLike, CompiledAgent, name_of
from redpoint_env.seats.batch_agent import BatchAgent
from redpoint_env.seats.lookup import find_agent, shown_name, source_of
from redpoint_env.seats.players.base import Player
from redpoint_env.seats.players.batched import BatchPlayer
from redpoint_env.seats.players.compiled import CompiledPlayer
from redpoint_env.seats.players.python_bot import BotPlayer


def as_player(
    agent: AgentLike | Player, copies: int | None = None, *, source: str | None = None
) -> Player:
    """A player of an agent, of its class, or of whatever names one.

    Args:
        agent: A `Player` is returned as it is.
        copies: How many rows a Python bot keeps memories for. By default, all of them.
        source: What a name stood for when it was first looked up. It is then not looked up again.
    """
    if isinstance(agent, Player):
        return agent
    if isinstance(agent, str | os.PathLike):
        return _player_named(agent, copies, source)
    name = agent.__name__ if isinstance(agent, type) else name_of(agent)
    return _player_of(find_agent(agent, name), copies)


def _player_named(typed: str | os.PathLike[str], copies: int | None, source: str | None) -> Player:
    meaning = source or source_of(typed)
    name = shown_name(typed)
    player = _player_of(find_agent(source or typed, name), copies)
    player.name = name
    player.typed = os.fspath(typed)
    player.source = meaning
    return player


def _player_of(agent: Agent, copies: int | None) -> Player:
    # A subclass with an `act` of its own must be asked in Python, or that would never run.
    if isinstance(agent, CompiledAgent) and type(agent).act is CompiledAgent.act:
        return CompiledPlayer(agent)
    if isinstance(agent, BatchAgent):
        return BatchPlayer(agent)
    return BotPlayer(agent, copies)
