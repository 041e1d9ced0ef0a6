"""The tables of a tournament's journal, and the way to them from those of earlier releases."""

import json
import math
import sqlite3
import zlib
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import DTypeLike

from redpoint_env.util.formats import Format
from redpoint_training.arena.kernels import MOVES_OF_A_GAME, moves_of
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.results.entries import Entry

_PAIRINGS = """CREATE TABLE pairings (
    number INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT, vs TEXT, run INTEGER
)"""
TABLES = (
    "CREATE TABLE plan (json TEXT NOT NULL)",
    _PAIRINGS,
    """CREATE TABLE blocks (
        pairing INTEGER, first_deal INTEGER, deals INTEGER,
        outcomes BLOB, seconds REAL, decisions INTEGER, moves BLOB,
        PRIMARY KEY (pairing, first_deal, deals)
    )""",
)


def packed(values: np.ndarray) -> bytes:
    """An array as a blob."""
    return zlib.compress(values.tobytes(), 1)


def unpacked(blob: bytes, dtype: DTypeLike) -> np.ndarray:
    """A blob as a flat array."""
    return np.frombuffer(zlib.decompress(blob), dtype)


def add_pairing(
    database: sqlite3.Connection, agent: Entry, vs: Entry, run: int, number: int | None = None
) -> int:
    """Write a row of `pairings`, and return its number."""
    texts = (json.dumps(msgspec.to_builtins(entry)) for entry in (agent, vs))
    cursor = database.execute("INSERT INTO pairings VALUES (?, ?, ?, ?)", (number, *texts, run))
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def _keep_only_moves(database: sqlite3.Connection) -> sqlite3.Connection:
    """Version 1 kept whole records of 232 bytes, which ended with the moves."""
    fields: Any = {"plays": (MOVES_OF_A_GAME[0], 136), "targets": (MOVES_OF_A_GAME[1], 184)}
    old = np.dtype(fields)
    database.create_function("moves_of", 1, lambda games: packed(moves_of(unpacked(games, old))))
    database.execute("ALTER TABLE blocks RENAME COLUMN games TO moves")
    database.execute("UPDATE blocks SET moves = moves_of(moves) WHERE moves IS NOT NULL")
    return database


def _list_pairings(database: sqlite3.Connection) -> sqlite3.Connection:
    """Version 2 knew a pairing only by its place in the plan: by row, by column, and by run."""
    database.execute(_PAIRINGS)
    (stored,) = database.execute("SELECT json FROM plan").fetchone()
    plan = Plan.parse(stored, "the plan of the stored blocks")
    number = 0
    for agent in plan.agents:
        for vs in plan.vs:
            if agent.name == vs.name and not agent.tables:
                continue
            groups = {*_groups_in(agent), *_groups_in(vs)}
            for run in range(math.prod(map(len, groups))):
                add_pairing(database, _provable(agent), _provable(vs), run, number)
                number += 1
    return database


def _groups_in(entry: Entry) -> list[tuple[Entry, ...]]:
    members = entry.members if entry.tables else (entry,)
    return [member.members for member in members if member.members]


def _provable(entry: Entry) -> Entry:
    """The first releases did not say which modules a bot's file had, so it counts as changed."""
    is_unknown = entry.files is None and ".py" in (entry.resolved or "")
    return replace(entry, files="unknown") if is_unknown else entry


JOURNAL = Format("tournament blocks", (_keep_only_moves, _list_pairings))
