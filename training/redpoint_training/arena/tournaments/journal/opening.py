"""Opening a journal: making, locking and upgrading its file, and saying what is wrong with one."""

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from redpoint_training.arena.tournaments.journal.blocks import Journal
from redpoint_training.arena.tournaments.journal.schema import JOURNAL, create_tables
from redpoint_training.arena.tournaments.plan import Plan, refuse_other_settings

JOURNAL_FILE = "blocks.sqlite"

_SECONDS_TO_WAIT_FOR_LOCK = 0.2
# An exclusive lock keeps a second run out, and lets the write-ahead log work on a network disk.
_LOCK = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
"""


@contextlib.contextmanager
def open_journal(folder: Path, plan: Plan, needs_games: bool) -> Iterator[Journal]:
    """The folder's journal, if it is new or has this plan's settings. It is locked while open."""
    path = folder / JOURNAL_FILE
    try:
        connection = sqlite3.connect(path, timeout=_SECONDS_TO_WAIT_FOR_LOCK, isolation_level=None)
        with contextlib.closing(connection) as database:
            _prepare(database, plan, path)
            yield Journal(database, needs_games)
    except (sqlite3.Error, zlib.error, msgspec.DecodeError) as error:
        raise _error_for_user(error, path) from None


@contextlib.contextmanager
def temporary_journal(needs_games: bool) -> Iterator[Journal]:
    """A journal for a tournament without a folder."""
    # For an empty name, SQLite makes a file that it deletes, even after a kill.
    with contextlib.closing(sqlite3.connect("", isolation_level=None)) as database:
        create_tables(database)
        yield Journal(database, needs_games)


def plan_of_journal(folder: Path) -> Plan | None:
    """The plan in a folder's journal, if one can be read. If not, `open_journal` will say why."""
    path = folder / JOURNAL_FILE
    if not path.is_file():
        return None
    try:
        connection = sqlite3.connect(path, timeout=_SECONDS_TO_WAIT_FOR_LOCK)
        with contextlib.closing(connection) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            row = database.execute("SELECT json FROM plan").fetchone()
        return None if row is None else Plan.parse(row[0], str(path))
    except (sqlite3.Error, ValueError):
        return None


def _prepare(database: sqlite3.Connection, plan: Plan, path: Path) -> None:
    """Lock a journal, bring it to the newest version, and store this plan in it.

    It is all one transaction, so a journal that is refused is left as it was.
    """
    database.executescript(_LOCK)
    if _has_rows(database, "sqlite_master"):
        (version,) = database.execute("PRAGMA user_version").fetchone()
        JOURNAL.upgraded(database, version or 1, path)  # Version 1 left the number unset.
        if _has_rows(database, "blocks"):  # If not, there is nothing to lose.
            (old_json,) = database.execute("SELECT json FROM plan").fetchone()
            refuse_other_settings(plan, Plan.parse(old_json, str(path)), path.parent)
    else:
        create_tables(database)
    plan_json = json.dumps(plan.to_dict())
    database.execute("INSERT OR REPLACE INTO plan (rowid, json) VALUES (1, ?)", (plan_json,))
    database.execute(f"PRAGMA user_version = {JOURNAL.version}")
    database.commit()


def _has_rows(database: sqlite3.Connection, table: str) -> bool:
    return database.execute(f"SELECT 1 FROM {table}").fetchone() is not None


def _error_for_user(error: Exception, path: Path) -> Exception:
    """What to raise for an error in reading or writing a journal."""
    # An error without SQLite's code comes from a stored value that makes no sense.
    code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if code.startswith("SQLITE_BUSY"):
        return ValueError(f"another tournament is running in {path.parent}")
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return ValueError(f"{path} is damaged ({error}); delete it to start again")
    return OSError(f"cannot keep the finished blocks in {path}: {error}")
