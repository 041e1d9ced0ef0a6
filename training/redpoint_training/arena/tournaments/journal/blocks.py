"""Reading and writing the blocks of an open journal."""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

import msgspec

from redpoint_env import Games
from redpoint_training.arena.kernels import COLUMNS, MOVES_OF_A_GAME, moves_of, replay_rows
from redpoint_training.arena.matches.match import Block, Match
from redpoint_training.arena.matches.schedule import Task
from redpoint_training.arena.tournaments.journal.schema import (
    OUTCOME_DTYPE,
    add_pairing,
    from_blob,
    to_blob,
)
from redpoint_training.results.entries import Entry


class _StoredMatch(NamedTuple):
    """A row of the table `pairings`."""

    number: int
    agent: Entry
    vs: Entry


class Journal:
    """The blocks of every match that a folder has seen. `register` a match before any other use.

    With `needs_games`, as when the games are to be recorded, a block counts only with its moves.

    Attributes:
        known: The agents that it had when it was opened, by name. A name may have had several.
    """

    def __init__(self, database: sqlite3.Connection, needs_games: bool) -> None:
        self._database = database
        self._needs_games = needs_games
        self._numbers: dict[Match, int] = {}  # Each registered match's row of `pairings`.
        # By the agent's name, the opponent's name and the run; the newest first.
        self._stored: dict[tuple[str, str, int], list[_StoredMatch]] = defaultdict(list)
        self.known: dict[str, set[Entry]] = defaultdict(set)
        self._read_pairings()

    def _read_pairings(self) -> None:
        """Index the stored matches. Those of a Python object cannot be reused, and are deleted."""
        query = "SELECT number, agent, vs, run FROM pairings ORDER BY number DESC"
        for number, agent_json, vs_json, run in self._database.execute(query).fetchall():
            agent = msgspec.json.decode(agent_json, type=Entry)
            vs = msgspec.json.decode(vs_json, type=Entry)
            self.known[agent.name].add(agent)
            self.known[vs.name].add(vs)
            if agent.has_object or vs.has_object:
                self._database.execute("DELETE FROM blocks WHERE pairing = ?", (number,))
                self._database.execute("DELETE FROM pairings WHERE number = ?", (number,))
            else:
                self._stored[agent.name, vs.name, run].append(_StoredMatch(number, agent, vs))

    def register(self, match: Match, agent: Entry, vs: Entry, run: int) -> None:
        """Give a match the blocks that were stored for the same two entries, or else a new row.

        With a group at the table, a pairing has several matches, which `run` numbers.
        """
        for stored in self._stored[agent.name, vs.name, run]:
            if agent.is_same_as(stored.agent) and vs.is_same_as(stored.vs):
                self._numbers[match] = stored.number
                return
        self._numbers[match] = add_pairing(self._database, agent, vs, run)

    def first_task(self, match: Match) -> Task | None:
        """The task of the earliest block that it has of a match, if it has any."""
        query = "SELECT first_deal, deals FROM blocks WHERE pairing = ? ORDER BY first_deal LIMIT 1"
        row = self._database.execute(query, (self._numbers[match],)).fetchone()
        if row is None:
            return None
        first, deals = row
        return Task(match, first, deals)

    def forget(self, match: Match) -> None:
        """Delete all the blocks of a match."""
        self._database.execute("DELETE FROM blocks WHERE pairing = ?", (self._numbers[match],))

    def holds(self, task: Task) -> bool:
        """Whether it has a task's block, with its games if those are needed."""
        row = self._select("moves IS NOT NULL", task).fetchone()
        if row is None:
            return False
        has_games = bool(row[0])
        return has_games or not self._needs_games

    def load(self, task: Task) -> Block:
        """A block that it has."""
        blob, seconds, decisions = self._select("outcomes, seconds, decisions", task).fetchone()
        outcomes = from_blob(blob, OUTCOME_DTYPE).reshape(task.deals, -1, COLUMNS)
        games = self.games(task) if self._needs_games else None
        return Block(task.first, outcomes, seconds, decisions, games)

    def games(self, task: Task) -> Games | None:
        """The games of a block that it has, replayed from their moves; None if none were kept."""
        (blob,) = self._select("moves", task).fetchone()
        if blob is None:
            return None
        games = task.match.set_up(task.first, task.deals).games
        moves = from_blob(blob, MOVES_OF_A_GAME)
        if len(moves) != len(games) or not replay_rows(games.raw, moves):
            raise sqlite3.DataError("its games do not fit this tournament's deals")
        return games

    def save(self, task: Task, block: Block) -> None:
        """Store a task's block. It is committed at once."""
        outcomes = to_blob(block.outcomes.astype(OUTCOME_DTYPE))
        moves = None if block.games is None else to_blob(moves_of(block.games.raw))
        row = (*self._primary_key(task), outcomes, block.seconds, block.decisions, moves)
        self._database.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _select(self, columns: str, task: Task) -> sqlite3.Cursor:
        """Ask for some columns of a task's block."""
        query = f"SELECT {columns} FROM blocks WHERE pairing = ? AND first_deal = ? AND deals = ?"
        return self._database.execute(query, self._primary_key(task))

    def _primary_key(self, task: Task) -> tuple[int, int, int]:
        return self._numbers[task.match], task.first, task.deals
