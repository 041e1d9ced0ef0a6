"""A tournament's finished blocks, kept in SQLite so that a kill at any moment loses none."""

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from redpoint_env.core.state import DEAL
from redpoint_training.arena.match import Block
from redpoint_training.arena.plan import Plan
from redpoint_training.arena.schedule import Task

FILE = "blocks.sqlite"
# An exclusive lock keeps a second run out, and lets the write-ahead log work on a network disk.
_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS plan (json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS blocks (
    pairing INTEGER, first_deal INTEGER, deals INTEGER,
    outcomes BLOB, seconds REAL, decisions INTEGER, games BLOB,
    PRIMARY KEY (pairing, first_deal, deals)
);
COMMIT;
"""
_WHERE = "WHERE pairing = ? AND first_deal = ? AND deals = ?"


class Journal:
    def __init__(self, database: sqlite3.Connection, needs_games: bool) -> None:
        self._database, self._needs_games = database, needs_games

    def holds(self, task: Task) -> bool:
        query = f"SELECT games IS NOT NULL FROM blocks {_WHERE}"
        row = self._database.execute(query, task).fetchone()
        return row is not None and (bool(row[0]) or not self._needs_games)

    def load(self, task: Task) -> Block:
        query = f"SELECT outcomes, seconds, decisions, games FROM blocks {_WHERE}"
        outcomes, seconds, decisions, games = self._database.execute(query, task).fetchone()
        outcomes = np.frombuffer(zlib.decompress(outcomes), "<f8").reshape(task.deals, -1)
        games = np.frombuffer(zlib.decompress(games), DEAL) if self._needs_games else None
        return Block(outcomes, seconds, decisions, games)

    def save(self, task: Task, block: Block) -> None:
        outcomes = zlib.compress(block.outcomes.astype("<f8").tobytes(), 1)
        games = None if block.games is None else zlib.compress(block.games.tobytes(), 1)
        row = (*task, outcomes, block.seconds, block.decisions, games)
        self._database.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def refuse_another(plan: Plan, old: Plan, folder: Path) -> None:
    if changes := "; ".join(plan.changes_from(old)):
        raise ValueError(f"{folder} holds another tournament ({changes}); choose another folder")


@contextlib.contextmanager
def open_journal(folder: Path, plan: Plan, needs_games: bool) -> Iterator[Journal]:
    """The folder's journal, if it is new or this plan's. It stays locked while it is open."""
    path = folder / FILE
    try:
        connection = sqlite3.connect(path, timeout=0.2, isolation_level=None)
        with contextlib.closing(connection) as database:
            database.executescript(_SET_UP)
            stored = database.execute("SELECT json FROM plan").fetchone()
            if stored is not None:
                old = Plan.parse(stored[0], str(path))
                # Where no block was finished there is nothing to lose, as after a bot's error.
                if database.execute("SELECT 1 FROM blocks").fetchone():
                    refuse_another(plan, old, folder)
            text = json.dumps(plan.to_dict())
            database.execute("INSERT OR REPLACE INTO plan (rowid, json) VALUES (1, ?)", (text,))
            yield Journal(database, needs_games)
    except (sqlite3.Error, zlib.error) as error:
        name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if name.startswith("SQLITE_BUSY"):
            raise ValueError(f"another tournament is running in {folder}") from None
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise ValueError(f"{path} is damaged ({error}); delete it to start again") from None
        raise OSError(f"cannot keep the finished blocks in {path}: {error}") from None
