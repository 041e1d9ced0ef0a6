"""A tournament's finished blocks, kept in SQLite so that a kill at any moment loses none."""

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from redpoint_env.util.formats import Format
from redpoint_training.arena.kernels import COLUMNS, MOVES_OF_A_GAME, moves_of, replay_rows
from redpoint_training.arena.match import Block, Match
from redpoint_training.arena.schedule import Task
from redpoint_training.arena.tournaments.plan import Plan

FILE = "blocks.sqlite"
# An exclusive lock keeps a second run out, and lets the write-ahead log work on a network disk.
_LOCK = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
"""
_TABLES = (
    "CREATE TABLE plan (json TEXT NOT NULL)",
    """CREATE TABLE blocks (
        pairing INTEGER, first_deal INTEGER, deals INTEGER,
        outcomes BLOB, seconds REAL, decisions INTEGER, moves BLOB,
        PRIMARY KEY (pairing, first_deal, deals)
    )""",
)
_WHERE = "WHERE pairing = ? AND first_deal = ? AND deals = ?"


def _keep_only_moves(database: sqlite3.Connection) -> sqlite3.Connection:
    """Version 1 kept whole records of 232 bytes, which ended with the moves."""
    fields: Any = {"plays": (MOVES_OF_A_GAME[0], 136), "targets": (MOVES_OF_A_GAME[1], 184)}
    old = np.dtype(fields)
    database.create_function("moves_of", 1, lambda games: _packed(moves_of(_unpacked(games, old))))
    database.execute("ALTER TABLE blocks RENAME COLUMN games TO moves")
    database.execute("UPDATE blocks SET moves = moves_of(moves) WHERE moves IS NOT NULL")
    return database


JOURNAL = Format("tournament blocks", (_keep_only_moves,))


def _packed(values: np.ndarray) -> bytes:
    return zlib.compress(values.tobytes(), 1)


def _unpacked(blob: bytes, dtype: DTypeLike) -> np.ndarray:
    return np.frombuffer(zlib.decompress(blob), dtype)


class Journal:
    def __init__(self, database: sqlite3.Connection, needs_games: bool) -> None:
        self._database, self._needs_games = database, needs_games

    def holds(self, task: Task) -> bool:
        query = f"SELECT moves IS NOT NULL FROM blocks {_WHERE}"
        row = self._database.execute(query, task).fetchone()
        return row is not None and (bool(row[0]) or not self._needs_games)

    def load(self, task: Task, match: Match) -> Block:
        query = f"SELECT outcomes, seconds, decisions, moves FROM blocks {_WHERE}"
        outcomes, seconds, decisions, moves = self._database.execute(query, task).fetchone()
        outcomes, games = _unpacked(outcomes, "<f8").reshape(task.deals, -1, COLUMNS), None
        if self._needs_games:
            games, moves = (
                match.set_up(task.first, task.deals)[0],
                _unpacked(moves, MOVES_OF_A_GAME),
            )
            if len(moves) != len(games) or not replay_rows(games.raw, moves):
                raise sqlite3.DataError("its games do not fit this tournament's deals")
        return Block(task.first, outcomes, seconds, decisions, games)

    def save(self, task: Task, block: Block) -> None:
        moves = None if block.games is None else _packed(moves_of(block.games.raw))
        row = (*task, _packed(block.outcomes.astype("<f8")), block.seconds, block.decisions, moves)
        self._database.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def refuse_another(plan: Plan, old: Plan, folder: Path) -> None:
    if changes := "; ".join(plan.changes_from(old)):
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
        # Where no block was finished there is nothing to lose, as after a bot's error.
        if database.execute("SELECT 1 FROM blocks").fetchone():
            (stored,) = database.execute("SELECT json FROM plan").fetchone()
            refuse_another(plan, Plan.parse(stored, str(path)), path.parent)
    else:
        for table in _TABLES:
            database.execute(table)
    text = json.dumps(plan.to_dict())
    database.execute("INSERT OR REPLACE INTO plan (rowid, json) VALUES (1, ?)", (text,))
    database.execute(f"PRAGMA user_version = {JOURNAL.version}")
    database.commit()


@contextlib.contextmanager
def open_journal(folder: Path, plan: Plan, needs_games: bool) -> Iterator[Journal]:
    """The folder's journal, if it is new or this plan's. It stays locked while it is open."""
    path = folder / FILE
    try:
        connection = sqlite3.connect(path, timeout=0.2, isolation_level=None)
        with contextlib.closing(connection) as database:
            _prepare(database, plan, path)
            yield Journal(database, needs_games)
    except (sqlite3.Error, zlib.error) as error:
        name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if name.startswith("SQLITE_BUSY"):
            raise ValueError(f"another tournament is running in {folder}") from None
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise ValueError(f"{path} is damaged ({error}); delete it to start again") from None
        raise OSError(f"cannot keep the finished blocks in {path}: {error}") from None
