"""The tables of a journal, and the migrations from those of earlier releases.

- `plan` has one row: the JSON of the tournament that last used the journal.
- `pairings` has a row for each match, with the JSON of its two entries. A pairing with groups at
  its table has several matches, which `run` numbers.
- `blocks` has a row for each block of a match. Its `moves` are NULL unless its games were kept.
"""

import json
import math
import sqlite3
import zlib
from dataclasses import replace

import msgspec
import numpy as np
from numpy.typing import DTypeLike

from redpoint_env.util.formats import Format
from redpoint_training.arena.kernels import MOVES_OF_A_GAME, moves_of
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.results.entries import Entry

OUTCOME_DTYPE = "<f8"  # Little-endian, whichever machine wrote it.

_CREATE_PLAN = "CREATE TABLE plan (json TEXT NOT NULL)"
_CREATE_PAIRINGS = """CREATE TABLE pairings (
    number INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT, vs TEXT, run INTEGER
)"""
_CREATE_BLOCKS = """CREATE TABLE blocks (
        pairing INTEGER, first_deal INTEGER, deals INTEGER,
        outcomes BLOB, seconds REAL, decisions INTEGER, moves BLOB,
        PRIMARY KEY (pairing, first_deal, deals)
    )"""
# Version 1 stored each game as a whole record of 232 bytes, which ended with these fields.
_GAME_IN_VERSION_1 = np.dtype(
    {
        "names": ["plays", "targets"],
        "formats": [MOVES_OF_A_GAME["plays"], MOVES_OF_A_GAME["targets"]],
        "offsets": [136, 184],
    }
)


def create_tables(database: sqlite3.Connection) -> None:
    for statement in (_CREATE_PLAN, _CREATE_PAIRINGS, _CREATE_BLOCKS):
        database.execute(statement)


def to_blob(values: np.ndarray) -> bytes:
    """An array's bytes, compressed. Its shape and dtype are not kept."""
    return zlib.compress(values.tobytes(), zlib.Z_BEST_SPEED)


def from_blob(blob: bytes, dtype: DTypeLike) -> np.ndarray:
    """What `to_blob` was given, as a flat array."""
    return np.frombuffer(zlib.decompress(blob), dtype)


def add_pairing(
    database: sqlite3.Connection, agent: Entry, vs: Entry, run: int, number: int | None = None
) -> int:
    """Write a row of `pairings`, and return its number, which by default is a new one."""
    agent_json = json.dumps(msgspec.to_builtins(agent))
    vs_json = json.dumps(msgspec.to_builtins(vs))
    row = (number, agent_json, vs_json, run)
    cursor = database.execute("INSERT INTO pairings VALUES (?, ?, ?, ?)", row)
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def _keep_only_moves(database: sqlite3.Connection) -> sqlite3.Connection:
    """From version 1 to 2: store a game's moves in place of its whole record."""

    def moves_only(games: bytes) -> bytes:
        return to_blob(moves_of(from_blob(games, _GAME_IN_VERSION_1)))

    database.create_function("moves_only", 1, moves_only)
    database.execute("ALTER TABLE blocks RENAME COLUMN games TO moves")
    database.execute("UPDATE blocks SET moves = moves_only(moves) WHERE moves IS NOT NULL")
    return database


def _list_pairings(database: sqlite3.Connection) -> sqlite3.Connection:
    """From version 2 to 3: add the table `pairings`.

    Version 2 numbered the matches by their order in the plan: by row, by column, and by run.
    """
    database.execute(_CREATE_PAIRINGS)
    (plan_json,) = database.execute("SELECT json FROM plan").fetchone()
    plan = Plan.parse(plan_json, "the plan of the stored blocks")
    number = 0
    for agent in plan.agents:
        for vs in plan.vs:
            is_against_itself = agent.name == vs.name and not agent.tables
            if is_against_itself:
                continue
            groups = {*_groups_in(agent), *_groups_in(vs)}
            combinations_of_runs = math.prod(len(group) for group in groups)
            for run in range(combinations_of_runs):
                add_pairing(
                    database, _with_files_marked(agent), _with_files_marked(vs), run, number
                )
                number += 1
    return database


def _groups_in(entry: Entry) -> list[tuple[Entry, ...]]:
    """The runs of each group that an entry is, or that its line-up or mix holds."""
    members = entry.members if entry.tables else (entry,)
    return [member.members for member in members if member.members]


def _with_files_marked(entry: Entry) -> Entry:
    """Give a Python bot that has no digest of its files one that matches nothing.

    The first releases did not note a bot's imports, so nothing shows that they are unchanged.
    """
    is_python_file = ".py" in (entry.resolved or "")
    if is_python_file and entry.files is None:
        return replace(entry, files="unknown")
    return entry


JOURNAL = Format("tournament blocks", (_keep_only_moves, _list_pairings))
