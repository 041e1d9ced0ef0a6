"""Loading a person's sittings from their file of records.

A deal's line names its sitting in a note. A line may lack one, because it is older than notes or
came from another tool. Such deals count as one sitting while the players and rules stay the same.
"""

import warnings
from collections import Counter
from itertools import groupby
from pathlib import Path

import msgspec

from redpoint_env.records import RecordError
from redpoint_env.records.lines import PADDING, is_unfinished, parse_line
from redpoint_env.records.reader import lines_in
from redpoint_env.util.text import printable
from redpoint_training.table.sittings.file_format import (
    LOADING_ERRORS,
    NOTE_KEY,
    StoredDeal,
    id_from_deals,
    parse_setup,
)
from redpoint_training.table.sittings.score_sheets import (
    PERSON,
    PRACTICE_SUFFIX,
    ScoreSheet,
    Setup,
    opponents_in,
    person_in,
)
from redpoint_training.table.sittings.version_1 import load_version_1_sheet, merge_version_1_sheet

_CHEAT_SUFFIX = " (cheats)"  # A record has it after a cheat's name, and a line-up does not.


def load_sheets(path: Path, person: str | None) -> list[ScoreSheet]:
    """Every sitting in a file, with the one that was played last at the end.

    A line without a note counts if `person` has the person's seat. With None, every line counts.
    """
    old_sheet = load_version_1_sheet(path)
    own_names = None
    if person is not None:
        own_names = {person}
        if old_sheet:
            own_names.update(person_in(deal) for deal in old_sheet.deals)
    deals = _load_deals(path, own_names)
    if old_sheet:
        deals = merge_version_1_sheet(deals, old_sheet)
    sheets = _group_into_sheets(deals)
    for sheet in sheets:
        if not _has_usable_lineups(sheet):
            sheet.setup = _setup_from_deals(sheet)
    return sheets


def _load_deals(path: Path, own_names: set[str] | None) -> list[StoredDeal]:
    """The person's deals, in order. A damaged line costs only its own deal, and a warning."""
    deals = []
    faults = []
    try:
        for number, line in lines_in(path):
            if own_names is not None and not _may_be_persons(line, own_names):
                continue
            try:
                record = parse_line(line)
            except RecordError as error:
                if not is_unfinished(line):
                    faults.append(f"line {number}: {error}")
                continue
            try:
                setup = _setup_in(line)
            except LOADING_ERRORS as error:
                setup = None
                faults.append(f"line {number}, {NOTE_KEY}: {error}")
            deals.append(StoredDeal(record, setup))
    except RecordError as error:
        faults.append(str(error))
    if faults:
        message = f"some of {path} is missing from the scores (faults: {len(faults)}); {faults[0]}"
        warnings.warn(printable(message), stacklevel=2)
    return deals


class _LineOwner(msgspec.Struct, rename={"note": NOTE_KEY}):
    """The part of a line that says whose deal it is. It is far quicker to parse than the record."""

    players: list[str]
    note: object = None


def _parse_owner(line: str) -> _LineOwner:
    return msgspec.json.decode(line.strip(PADDING), type=_LineOwner)


def _may_be_persons(line: str, own_names: set[str]) -> bool:
    """Whether a line is worth parsing in full. A file may also hold many games between bots."""
    try:
        owner = _parse_owner(line)
        if owner.note is not None:
            return True
        return owner.players[PERSON].removesuffix(PRACTICE_SUFFIX) in own_names
    except (*LOADING_ERRORS, IndexError):
        return True  # The full parse will say what is wrong with it.


def _setup_in(line: str) -> Setup | None:
    note = _parse_owner(line).note
    return None if note is None else parse_setup(note)


def _group_into_sheets(deals: list[StoredDeal]) -> list[ScoreSheet]:
    """A sheet for each sitting, in the order of their last deals."""
    sheets: dict[str, ScoreSheet] = {}
    for _, group in groupby(deals, key=_grouping_key):
        in_a_row = list(group)
        records = [deal.record for deal in in_a_row]
        rules = records[0].rules
        setup = in_a_row[0].setup
        if setup is not None and setup.id in sheets and sheets[setup.id].rules != rules:
            setup = None  # One sitting has one set of rules, so the note must be wrong.
        if setup is None:
            setup = Setup(id_from_deals(records), tables=[], weights=[], lead="draw")
        # A sitting that was resumed is taken out and put back, which moves it to the end.
        sheet = sheets.pop(setup.id, ScoreSheet(setup, rules))
        sheet.deals += records
        sheets[setup.id] = sheet
    return list(sheets.values())


def _grouping_key(deal: StoredDeal) -> tuple[object, ...]:
    """What deals in a row have in common if they are of one sitting."""
    record = deal.record
    if deal.setup is not None:
        return record.rules, deal.setup.id
    return record.rules, person_in(record), opponents_in(record)


def _has_usable_lineups(sheet: ScoreSheet) -> bool:
    """Whether a line-up can be drawn from the sheet's setup, and each fills the other seats."""
    setup = sheet.setup
    if len(setup.tables) != len(setup.weights) or not any(setup.weights):
        return False
    return all(len(lineup) == sheet.rules.players - 1 for lineup in setup.tables)


def _setup_from_deals(sheet: ScoreSheet) -> Setup:
    """The sheet's setup with the line-ups that played, each as likely as it was common."""
    deals_against = Counter(opponents_in(deal) for deal in sheet.deals)
    lineups = [[name.removesuffix(_CHEAT_SUFFIX) for name in names] for names in deals_against]
    weights = [count / len(sheet.deals) for count in deals_against.values()]
    return msgspec.structs.replace(sheet.setup, tables=lineups, weights=weights)
