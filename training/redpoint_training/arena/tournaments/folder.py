"""A tournament's folder: what was begun there, and whether a new tournament may use it."""

from pathlib import Path

from redpoint_training.arena.tournaments.journal.opening import JOURNAL_FILE, plan_of_journal
from redpoint_training.arena.tournaments.plan import Plan, refuse_other_settings
from redpoint_training.arena.tournaments.standings import RESULTS_FILE, SAVED_FILES


def plan_in(folder: Path) -> Plan | None:
    """The plan of the tournament that was finished or begun in a folder, if there is one."""
    results = folder / RESULTS_FILE
    return Plan.read(results) if results.is_file() else plan_of_journal(folder)


def prepare_folder(folder: Path, plan: Plan) -> None:
    """Make a plan's folder. Raise if the tournament would overwrite what cannot be had again."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file; a tournament needs a folder")
    # A journal keeps every pairing that was played, so old results can be made from it again.
    has_journal = (folder / JOURNAL_FILE).exists()
    if (folder / RESULTS_FILE).exists():
        old = Plan.read(folder / RESULTS_FILE)
        refuse_other_settings(plan, old, folder)
        if not has_journal:
            _refuse_any_change(plan, old, folder)
    elif not has_journal:
        _refuse_foreign_files(folder)
    folder.mkdir(parents=True, exist_ok=True)


def _refuse_any_change(plan: Plan, old: Plan, folder: Path) -> None:
    changes = "; ".join(plan.changes_from(old))
    if changes:
        raise ValueError(
            f"{folder} holds only another tournament's results ({changes}); choose another folder"
        )


def _refuse_foreign_files(folder: Path) -> None:
    """Raise if a folder that no tournament has used has a file that one would write."""
    for name in SAVED_FILES:
        if (folder / name).exists():
            raise ValueError(f"{folder} already has a {name}; choose another folder")
