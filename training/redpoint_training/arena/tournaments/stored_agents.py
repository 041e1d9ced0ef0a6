"""Finding the agents of a stored tournament again, to resume it or to repeat it."""

from collections.abc import Iterable
from pathlib import Path

from redpoint_agents.names import file_of, resolve
from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.sides import SideLike
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.arena.tournaments.trials import KnownSources
from redpoint_training.results.entries import Entry


def as_given(entries: Iterable[Entry]) -> dict[str, SideLike]:
    """Stored entries as an argument for `tournament`. None may be a Python object."""
    return {entry.name: _side_of(entry) for entry in entries}


def _side_of(entry: Entry) -> SideLike:
    if not entry.members:
        assert entry.spec is not None
        return entry.spec
    members = [_side_of(member) for member in entry.members]
    if not entry.tables:
        return Group(members, entry.name)
    # A line-up is a mix of one.
    return {tuple(members[index] for index in table): weight for table, weight in entry.tables}


def sources_to_resume(plan: Plan | None) -> KnownSources:
    """What the names of a tournament that was begun stood for.

    A name that leads to a file from here is left out, and so means that file.
    """
    if plan is None:
        return {}
    return {
        entry.spec: entry.resolved
        for entry in plan.single_agents
        if entry.spec and not _leads_to_file(entry.spec)
    }


def sources_to_repeat(plan: Plan, plan_path: Path) -> KnownSources:
    """What each name of a saved tournament stands for. It raises if an agent's files have changed.

    No agent's file is run.
    """
    sources = {}
    for entry in plan.single_agents:
        if entry.spec is None:
            advice = "call tournament() with it, and this file's seed, deals and rules"
            raise ValueError(f"{plan_path}: {entry.name!r} was a Python object; {advice}")
        sources[entry.spec] = _unchanged_source(entry, plan_path)
    return sources


def _unchanged_source(entry: Entry, plan_path: Path) -> str | None:
    """Where an agent's files are: where they were, or else where its name now leads."""
    found = [name for name in (entry.resolved, entry.spec) if name and _leads_to_file(name)]
    if not found:  # It is a built-in bot; or its file is gone, which loading it will report.
        return entry.resolved
    for name in found:
        if entry.files in (None, files_digest(name)):  # The first releases stored no digest.
            return resolve(name)
    raise ValueError(f"{plan_path} cannot be played again: the agent {found[0]!r} has changed")


def _leads_to_file(name: str) -> bool:
    try:
        return file_of(name) is not None
    except ValueError:
        return False
