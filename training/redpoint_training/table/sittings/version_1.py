"""Loading a sitting that was stored in version 1 of the format.

That version wrote nothing about sittings in the file of records. It described only the latest
sitting, with a copy of its deals, in a file beside the records. That file is never changed.
"""

import warnings
from collections import Counter
from pathlib import Path

import msgspec

from redpoint_env.util.text import printable
from redpoint_training.table.sittings.file_format import (
    LOADING_ERRORS,
    StoredDeal,
    parse_setup,
    version_1_deals,
)
from redpoint_training.table.sittings.score_sheets import ScoreSheet


def load_version_1_sheet(records_path: Path) -> ScoreSheet | None:
    """The sitting that lies beside a file of records, if there is one and it is whole."""
    file = Path(f"{records_path}.sitting")
    if not file.is_file():
        return None
    try:
        fields = msgspec.json.decode(file.read_bytes(), type=dict)
        setup = parse_setup(fields)
        deals = version_1_deals(fields)
        (rules,) = {deal.rules for deal in deals}  # Mixed rules, or no deals, are damage too.
    except LOADING_ERRORS as error:
        message = f"{file} is passed over, and its deals are taken from the records: {error}"
        warnings.warn(printable(message), stacklevel=2)
        return None
    return ScoreSheet(setup, rules, deals)


def merge_version_1_sheet(deals: list[StoredDeal], sheet: ScoreSheet) -> list[StoredDeal]:
    """The file's deals, with the whole of that sitting where the last of its deals stands.

    If the file has none of its deals, the person has deleted them, and the sitting is dropped.
    """
    indices = _find_deals_of(sheet, deals)
    if not indices:
        return deals
    last = max(indices)
    before = [deal for index, deal in enumerate(deals[:last]) if index not in indices]
    sitting = [StoredDeal(record, sheet.setup) for record in sheet.deals]
    after = deals[last + 1 :]
    return before + sitting + after


def _find_deals_of(sheet: ScoreSheet, deals: list[StoredDeal]) -> set[int]:
    """Where a sitting's deals stand in the file. Of deals that are alike, it has the latest."""
    still_wanted = Counter(sheet.deals)
    indices = set()
    for index in reversed(range(len(deals))):
        record, setup = deals[index]
        if setup is None and still_wanted[record] > 0:
            still_wanted[record] -= 1
            indices.add(index)
    return indices
