"""How sittings are stored in a file of records.

Each deal's line has a note beside the record: one more key, whose value is the `Setup` of the
deal's sitting and the version of this format. Version 1 had no notes; see version_1.py.
"""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from redpoint_env.records import Record
from redpoint_env.records.lines import format_line, parse_line
from redpoint_env.util.checks import int_if_whole
from redpoint_env.util.formats import Format
from redpoint_training.table.sittings.score_sheets import Setup

NOTE_KEY = "redpoint_sitting"
# What a damaged file can raise.
LOADING_ERRORS = (ValueError, TypeError, OSError, RecursionError, msgspec.MsgspecError)


class StoredDeal(NamedTuple):
    """One line of the file."""

    record: Record
    setup: Setup | None  # None if the line does not say which sitting it is of.


def id_from_deals(records: Iterable[Record]) -> str:
    """An id for a sitting that has none stored. The same deals get the same one at every start."""
    digest = hashlib.blake2b(digest_size=8)
    for record in records:
        digest.update(ascii(record.players).encode())
        digest.update(bytes(record.deck + record.actions))
    return digest.hexdigest()


def version_1_deals(fields: dict[str, Any]) -> list[Record]:
    """The deals that a sitting of version 1 held within itself, as lines of text."""
    lines = msgspec.convert(fields.get("deals"), list[str])
    return [parse_line(line) for line in lines]


def _add_id(fields: dict[str, Any]) -> dict[str, Any]:
    """From version 1 to 2. A sitting that held its own deals needed no id."""
    return fields | {"id": id_from_deals(version_1_deals(fields))}


SITTING_FORMAT = Format("sittings", migrations=(_add_id,))


def parse_setup(stored: object) -> Setup:
    """A `Setup` from its decoded JSON, of any version."""
    fields = msgspec.convert(stored, dict)
    version = fields.get("version")
    if isinstance(version, float):  # Some tools write every number with a point.
        version = int_if_whole(version)
    return msgspec.convert(SITTING_FORMAT.upgraded(fields, version, "the sitting"), Setup)


def notes_for(record: Record, setup: Setup) -> dict[str, Any]:
    """What a deal's line carries besides the record. A mix too long for a line is left out."""
    notes = _notes_of(setup)
    try:
        format_line(record, notes)
    except ValueError:
        return _notes_of(msgspec.structs.replace(setup, tables=[], weights=[]))
    return notes


def _notes_of(setup: Setup) -> dict[str, Any]:
    return {NOTE_KEY: {"version": SITTING_FORMAT.version, **msgspec.structs.asdict(setup)}}
