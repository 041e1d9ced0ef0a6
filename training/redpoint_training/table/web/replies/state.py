"""The state: all that the front end shows of the deal in play, and of the sitting around it.

It is made from the person's `View`, so it holds no hidden card.
"""

import msgspec

from redpoint_env.game.rules import CHOICES, MAX_PLAYERS, MIN_PLAYERS, MOST_RED_FIVE_PAYMENT
from redpoint_env.util.text import printable
from redpoint_training.table.sittings.manager import SittingManager
from redpoint_training.table.sittings.score_sheets import LEADS, PERSON
from redpoint_training.table.sittings.sitting import Sitting
from redpoint_training.table.web import messages
from redpoint_training.table.web.replies import JsonObject
from redpoint_training.table.web.replies.advice import adviser_data
from redpoint_training.table.web.replies.errors import traceback_text
from redpoint_training.table.web.replies.frames import deal_data
from redpoint_training.table.words import easiest_first

# The values that a new game may give each rule. The page lists the rules in this order.
_RULE_CHOICES = {
    "players": list(range(MAX_PLAYERS, MIN_PLAYERS - 1, -1)),
    "capture": CHOICES["capture"],
    "double_red_five": CHOICES["double_red_five"],
    "red_five_payment": list(range(1, MOST_RED_FIVE_PAYMENT + 1)),
    "no_points_bonus": [True, False],
    "peek": [True, False],
} | CHOICES


def state_data(
    manager: SittingManager, *, version: int, run_id: str, is_stalled: bool, can_deal: bool
) -> JsonObject:
    """The whole state.

    Args:
        manager: The person's sittings.
        version: A number that changes whenever the state does.
        run_id: What tells this run of the program from an earlier one.
        is_stalled: Whether the bot that is to move has failed.
        can_deal: Whether the next deal may be started now.
    """
    sitting = manager.sitting
    return {
        **deal_data(sitting.view, sitting.names),
        **_sitting_data(sitting),
        **_history_data(manager),
        **_new_game_data(manager),
        "version": version,
        "stalled": is_stalled,
        "awaits_bot": sitting.awaits_bot and not is_stalled,
        "can_deal": can_deal,
        "rejoin": _rejoin_data(manager, run_id),
    }


def _sitting_data(sitting: Sitting) -> JsonObject:
    """What a deal in play has beyond its frames."""
    view = sitting.view
    end_fault = sitting.end_fault
    return {
        "number": sitting.number,
        "person": PERSON,
        "draw": [list(drawn.items()) for drawn in sitting.lead_draw],
        "choices": [
            {"card": card, "gain": view.gain(card), "targets": view.matches(card)}
            for card in view.legal_actions
        ],
        "unseen": view.unseen,
        "totals": sitting.totals,
        "practice": sitting.is_practice,
        "can_undo": sitting.can_undo,
        "end_fault": None if end_fault is None else traceback_text(end_fault),
        "adviser": adviser_data(sitting.adviser, sitting.adviser_is_judge),
    }


def _history_data(manager: SittingManager) -> JsonObject:
    """What the person has played so far, and where it is kept."""
    path = manager.store.path
    offered = manager.sheet_to_offer
    earlier = None
    if offered is not None:
        earlier = {"id": offered.setup.id, "summary": offered.summary}
    return {
        "sitting": manager.sheet.setup.id,
        "finished": sum(len(sheet.deals) for sheet in manager.sheets.values()),
        "first_visit": manager.is_first_visit,
        "file": None if path is None else printable(path),
        "earlier": earlier,
    }


def _new_game_data(manager: SittingManager) -> JsonObject:
    """What the dialogs start from, and what they may offer."""
    return {
        "seated": [manager.name_of(player) for player in manager.sitting.seated],
        "lead": manager.sitting.lead,
        "options": {
            "agents": easiest_first(manager.agent_names),
            "rules": _RULE_CHOICES,
            "leads": LEADS,
            "largest_file": messages.LARGEST_FILE,
        },
    }


def _rejoin_data(manager: SittingManager, run_id: str) -> JsonObject:
    """The fields of the `Rejoin` message that would bring this sitting back after a restart."""
    return {
        "run": run_id,
        "start": manager.start_options,
        "setup": msgspec.structs.asdict(manager.sheet.setup),
        "rules": str(manager.sheet.rules),
    }
