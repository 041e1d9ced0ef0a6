"""Reading a person's sittings back from their file of records.

Each deal's line has a note that names its sitting. Version 1 had no notes: it described only the
latest sitting, in a file beside the records, which is still read and never changed.
"""

import hashlib
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from redpoint_env.records import Record, RecordError
from redpoint_env.records.lines import PADDING, is_unfinished, parse_line
from redpoint_env.records.reader import lines_in
from redpoint_env.util.checks import int_if_whole
from redpoint_env.util.formats import Format
from redpoint_env.util.text import printable
from redpoint_training.table.sheets import PERSON, PRACTICE, Setup, Sheet

NOTE = "redpoint_sitting"
_CHEATS = " (cheats)"
_FAULTS = (ValueError, TypeError, OSError, RecursionError, msgspec.MsgspecError)


def _name_by_deals(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 1 held its deals, and needed no name."""
    return fields | {"id": _id_of(map(parse_line, _lines_of(fields)))}


SITTINGS = Format("sittings", (_name_by_deals,))


class _Deal(NamedTuple):
    record: Record
    setup: Setup | None  # None if its line does not say.


def note_of(setup: Setup) -> dict[str, Any]:
    """What a deal's line carries besides the record."""
    return {NOTE: {"version": SITTINGS.version} | msgspec.structs.asdict(setup)}


def read_sheets(path: Path, person: str | None) -> list[Sheet]:
    """Every sitting in a file, with the one that was played last at the end.

    A line without a note counts if `person` has the person's seat. With None, every line counts.
    """
    old = _version_1_sheet(Path(f"{path}.sitting"))
    people = None if person is None else {person, *map(_person_in, old.deals if old else ())}
    deals = _deals_in(path, people)
    if old:
        deals = _with_version_1(deals, old)
    sheets: dict[str, Sheet] = {}
    for _, run in groupby(deals, _sitting_of):
        records, setups = zip(*run, strict=True)
        rules = records[0].rules
        setup = setups[0]
        if setup is None or (setup.id in sheets and sheets[setup.id].rules != rules):
            setup = Setup(_id_of(records), [], [], "draw")
        sheets[setup.id] = sheets.pop(setup.id, Sheet(setup, rules))
        sheets[setup.id].deals += records
    for sheet in sheets.values():
        if not _seats_everyone(sheet):
            sheet.setup = _setup_from_deals(sheet)
    return list(sheets.values())


def _sitting_of(deal: _Deal) -> tuple[object, ...]:
    """Deals in a row that have no note are one sitting while the players stay the same."""
    record = deal.record
    if deal.setup:
        return record.rules, deal.setup.id
    return record.rules, _person_in(record), record.players[1:]


def _deals_in(path: Path, people: set[str] | None) -> list[_Deal]:
    """A damaged line costs only its own deal."""
    deals = []
    faults = []
    try:
        for number, line in lines_in(path):
            if people is not None and not _may_be_of(people, line):
                continue
            try:
                record = parse_line(line)
            except RecordError as fault:
                if not is_unfinished(line):
                    faults.append(f"line {number}: {fault}")
                continue
            try:
                deals.append(_Deal(record, _setup_in(line)))
            except _FAULTS as fault:
                deals.append(_Deal(record, None))
                faults.append(f"line {number}, {NOTE}: {fault}")
    except RecordError as fault:
        faults.append(str(fault))
    if faults:
        _warn(f"some of {path} is missing from the scores (faults: {len(faults)}); {faults[0]}")
    return deals


class _Glance(msgspec.Struct, rename={"note": NOTE}):
    """The little of a line that says whose it is, which is quick to read."""

    players: list[str]
    note: Any = None


def _glance(line: str) -> _Glance:
    return msgspec.json.decode(line.strip(PADDING), type=_Glance)


def _may_be_of(people: set[str], line: str) -> bool:
    """A file may also hold many games between bots."""
    try:
        glance = _glance(line)
        return glance.note is not None or glance.players[PERSON].removesuffix(PRACTICE) in people
    except (*_FAULTS, IndexError):
        return True


def _setup_in(line: str) -> Setup | None:
    note = _glance(line).note
    return None if note is None else _as_setup(note)


def _as_setup(stored: object) -> Setup:
    fields = msgspec.convert(stored, dict)
    version = fields.get("version")
    if isinstance(version, float):  # Some tools write every number with a point.
        version = int_if_whole(version)
    return msgspec.convert(SITTINGS.upgraded(fields, version, "the sitting"), Setup)


def _seats_everyone(sheet: Sheet) -> bool:
    tables, weights = sheet.setup.tables, sheet.setup.weights
    sizes = {len(names) for names in tables}
    return sizes == {sheet.rules.players - 1} and len(tables) == len(weights) and any(weights)


def _setup_from_deals(sheet: Sheet) -> Setup:
    """The line-ups that played, each as likely as it was common."""
    met = Counter(deal.players[1:] for deal in sheet.deals)
    tables = [[name.removesuffix(_CHEATS) for name in names] for names in met]
    weights = [count / len(sheet.deals) for count in met.values()]
    return msgspec.structs.replace(sheet.setup, tables=tables, weights=weights)


def _version_1_sheet(file: Path) -> Sheet | None:
    if not file.is_file():
        return None
    try:
        fields = msgspec.json.decode(file.read_bytes(), type=dict)
        setup = _as_setup(fields)
        deals = [parse_line(line) for line in _lines_of(fields)]
        (rules,) = {deal.rules for deal in deals}
    except _FAULTS as error:
        _warn(f"{file} is passed over, and its deals are taken from the records: {error}")
        return None
    return Sheet(setup, rules, deals)


def _lines_of(fields: dict[str, Any]) -> list[str]:
    return msgspec.convert(fields.get("deals"), list[str])


def _with_version_1(deals: list[_Deal], old: Sheet) -> list[_Deal]:
    """Put that sitting where its last deal stands. If none does, its records were deleted."""
    wanted = Counter(old.deals)
    places = set()
    for place in reversed(range(len(deals))):
        record, setup = deals[place]
        if setup is None and wanted[record] > 0:
            wanted[record] -= 1
            places.add(place)
    if not places:
        return deals
    last = max(places)
    before = [deal for place, deal in enumerate(deals[:last]) if place not in places]
    return [*before, *(_Deal(record, old.setup) for record in old.deals), *deals[last + 1 :]]


def _id_of(records: Iterable[Record]) -> str:
    """A name that the same deals get at every start."""
    digest = hashlib.blake2b(digest_size=8)
    for record in records:
        digest.update(ascii(record.players).encode() + bytes(record.deck + record.actions))
    return digest.hexdigest()


def _person_in(record: Record) -> str:
    return record.players[PERSON].removesuffix(PRACTICE)


def _warn(message: str) -> None:
    warnings.warn(printable(message), stacklevel=2)
