"""Every sitting's finished deals: as score sheets to show, and as records to download."""

from redpoint_env.records.lines import format_line
from redpoint_training.table.sittings.file_format import notes_for
from redpoint_training.table.sittings.manager import SittingManager
from redpoint_training.table.sittings.score_sheets import PERSON, ScoreSheet
from redpoint_training.table.web.replies import JsonObject
from redpoint_training.table.web.replies.frames import seats_data


def scores_data(manager: SittingManager) -> list[JsonObject]:
    """The sheet of each sitting that has a deal: the one in play, and then the latest first."""
    sheets = [manager.sheet, *manager.other_sheets]
    return [_sheet_data(manager, sheet) for sheet in sheets if sheet.deals]


def _sheet_data(manager: SittingManager, sheet: ScoreSheet) -> JsonObject:
    # A mix seats other agents in each deal, so the columns have the last deal's names.
    return seats_data(sheet.deals[-1].players) | {
        "id": sheet.setup.id,
        "person": PERSON,
        "summary": sheet.summary,
        "deals": [{"scores": deal.scores, "practice": deal.practice} for deal in sheet.deals],
        "totals": sheet.totals,
        "in_play": sheet is manager.sheet,
        # The page shows this advice if it cannot resume the sitting itself.
        "way_back": None if manager.can_seat(sheet) else sheet.how_to_resume,
    }


def all_records(manager: SittingManager) -> str:
    """The person's deals as a file of records, in which a table finds the sittings again."""
    lines = []
    for sheet in manager.sheets.values():
        for deal in sheet.deals:
            lines.append(format_line(deal, notes_for(deal, sheet.setup)))
    return b"".join(lines).decode()
