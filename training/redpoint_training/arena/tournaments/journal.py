"""Each pairing's finished blocks, kept in SQLite so that a kill at any moment loses none."""

import contextlib
import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from redpoint_env import Games
from redpoint_training.arena.kernels import COLUMNS, MOVES_OF_A_GAME, moves_of, replay_rows
from redpoint_training.arena.matches.match import Block, Match
from redpoint_training.arena.matches.schedule import Task
from redpoint_training.arena.tournaments.journal_format import (
    JOURNAL,
    TABLES,
    add_pairing,
    packed,
    unpacked,
)
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.results.entries import Entry

FILE = "blocks.sqlite"
# An exclusive lock keeps a second run out, and lets the write-ahead log work on a network disk.
_LOCK = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
"""
_WHERE = "WHERE pairing = ? AND first_deal = ? AND deals = ?"


class Journal:
    """The blocks of every pairing that a folder has seen. A match is `enrol`led before use.

    Attributes:
        known: The agents that it had when it was opened, by name. A name may have had several.
    """

    def __init__(self, database: sqlite3.Connection, needs_games: bool) -> None:
        self._database = database
        self._needs_games = needs_games
        self._numbers: dict[Match, int] = {}
        self._stored: dict[tuple[str, str, int], list[tuple[int, Entry, Entry]]] = defaultdict(list)
        self.known: dict[str, set[Entry]] = defaultdict(set)
        query = "SELECT number, agent, vs, run FROM pairings ORDER BY number DESC"
        for number, agent_text, vs_text, run in database.execute(query).fetchall():
            agent = msgspec.json.decode(agent_text, type=Entry)
            vs = msgspec.json.decode(vs_text, type=Entry)
            self.known[agent.name].add(agent)
            self.known[vs.name].add(vs)
            if agent.has_object or vs.has_object:
                database.execute("DELETE FROM blocks WHERE pairing = ?", (number,))
                database.execute("DELETE FROM pairings WHERE number = ?", (number,))
            else:
                self._stored[agent.name, vs.name, run].append((number, agent, vs))

    def enrol(self, match: Match, agent: Entry, vs: Entry, run: int) -> None:
        """Give a match the blocks of the same two entries, if there are any.

        With a group at the table, a pairing has several matches, which `run` numbers.
        """
        for number, old_agent, old_vs in self._stored[agent.name, vs.name, run]:
            if agent.is_same_as(old_agent) and vs.is_same_as(old_vs):
                self._numbers[match] = number
                return
        self._numbers[match] = add_pairing(self._database, agent, vs, run)

    def first_task(self, match: Match) -> Task | None:
        """The earliest block that it has of a match."""
        query = "SELECT first_deal, deals FROM blocks WHERE pairing = ? ORDER BY 1 LIMIT 1"
        row = self._database.execute(query, (self._numbers[match],)).fetchone()
        return None if row is None else Task(match, *row)

    def forget(self, match: Match) -> None:
        """Drop all the blocks of a match."""
        self._database.execute("DELETE FROM blocks WHERE pairing = ?", (self._numbers[match],))

    def holds(self, task: Task) -> bool:
        """Whether it has a block, with its games if those are needed."""
        row = self._select("moves IS NOT NULL", task)
        return row is not None and (bool(row[0]) or not self._needs_games)

    def load(self, task: Task) -> Block:
        """A block that it has."""
        outcomes, seconds, decisions = self._select("outcomes, seconds, decisions", task)
        outcomes = unpacked(outcomes, "<f8").reshape(task.deals, -1, COLUMNS)
        games = self.games(task) if self._needs_games else None
        return Block(task.first, outcomes, seconds, decisions, games)

    def games(self, task: Task) -> Games | None:
        """The finished games of a block that it has, if their moves were kept."""
        (blob,) = self._select("moves", task)
        if blob is None:
            return None
        games, _, _ = task.match.set_up(task.first, task.deals)
        moves = unpacked(blob, MOVES_OF_A_GAME)
        if len(moves) != len(games) or not replay_rows(games.raw, moves):
            raise sqlite3.DataError("its games do not fit this tournament's deals")
        return games

    def save(self, task: Task, block: Block) -> None:
        """Keep a block."""
        outcomes = packed(block.outcomes.astype("<f8"))
        moves = None if block.games is None else packed(moves_of(block.games.raw))
        row = (*self._key(task), outcomes, block.seconds, block.decisions, moves)
        self._database.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _select(self, columns: str, task: Task) -> tuple:
        query = f"SELECT {columns} FROM blocks {_WHERE}"
        return self._database.execute(query, self._key(task)).fetchone()

    def _key(self, task: Task) -> tuple[int, int, int]:
        return self._numbers[task.match], task.first, task.deals


def refuse_other_terms(plan: Plan, old: Plan, folder: Path) -> None:
    """Raise unless a folder's tournament is on the same deals, under the same rules."""
    if changes := "; ".join(plan.terms_changed_from(old)):
        raise ValueError(f"{folder} holds another tournament ({changes}); choose another folder")


def plan_in(folder: Path) -> Plan | None:
    """The plan of a folder's journal. Whatever is wrong with that, `open_journal` reports."""
    path = folder / FILE
    if not path.is_file():
        return None
    with (
        contextlib.suppress(sqlite3.Error, ValueError),
        contextlib.closing(sqlite3.connect(path, timeout=0.2)) as database,
    ):
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        for (stored,) in database.execute("SELECT json FROM plan").fetchall():
            return Plan.parse(stored, str(path))
    return None


def _prepare(database: sqlite3.Connection, plan: Plan, path: Path) -> None:
    """Lock the journal and make it this plan's, in the newest version, or else change nothing."""
    database.executescript(_LOCK)
    if database.execute("SELECT 1 FROM sqlite_master").fetchone():
        (version,) = database.execute("PRAGMA user_version").fetchone()
        JOURNAL.upgraded(database, version or 1, path)  # Version 1 left the number unset.
        # Where no block was finished there is nothing to lose.
        if database.execute("SELECT 1 FROM blocks").fetchone():
            (stored,) = database.execute("SELECT json FROM plan").fetchone()
            refuse_other_terms(plan, Plan.parse(stored, str(path)), path.parent)
    else:
        for table in TABLES:
            database.execute(table)
    text = json.dumps(plan.to_dict())
    database.execute("INSERT OR REPLACE INTO plan (rowid, json) VALUES (1, ?)", (text,))
    database.execute(f"PRAGMA user_version = {JOURNAL.version}")
    database.commit()


@contextlib.contextmanager
def open_journal(folder: Path, plan: Plan, needs_games: bool) -> Iterator[Journal]:
    """The folder's journal, if it is new or on this plan's terms. It is locked while it is open."""
    path = folder / FILE
    try:
        connection = sqlite3.connect(path, timeout=0.2, isolation_level=None)
        with contextlib.closing(connection) as database:
            _prepare(database, plan, path)
            yield Journal(database, needs_games)
    except (sqlite3.Error, zlib.error, msgspec.DecodeError) as error:
        name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if name.startswith("SQLITE_BUSY"):
            raise ValueError(f"another tournament is running in {folder}") from None
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise ValueError(f"{path} is damaged ({error}); delete it to start again") from None
        raise OSError(f"cannot keep the finished blocks in {path}: {error}") from None


@contextlib.contextmanager
def temporary_journal(needs_games: bool) -> Iterator[Journal]:
    """A journal for a tournament without a folder. SQLite deletes it, even after a kill."""
    with contextlib.closing(sqlite3.connect("", isolation_level=None)) as database:
        for table in TABLES:
            database.execute(table)
        yield Journal(database, needs_games)
