"""Finding the agents of a stored tournament again."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from redpoint_agents.names import file_of, resolve
from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_training.arena.group import Group
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.arena.tournaments.trials import Meanings
from redpoint_training.results.entries import Entry


def as_given(entries: Iterable[Entry]) -> dict[str, Any]:
    """What `tournament` was given, as near as text can say."""
    return {entry.name: _given(entry) for entry in entries}


def _given(entry: Entry) -> Any:
    members, mix = [_given(member) for member in entry.members], {}
    for table, weight in entry.tables:
        mix[tuple(members[index] for index in table)] = weight
    return mix or (Group(members, entry.name) if members else entry.spec)


def for_resuming(plan: Plan | None) -> Meanings:
    """A name that is no file from here means what it meant when the tournament began."""
    entries = plan.agents_within if plan else ()
    return {e.spec: e.resolved for e in entries if e.spec and not _is_a_file(e.spec)}


def unchanged_files(plan: Plan, path: Path) -> Meanings:
    """Where each agent's files are, as they were or as its name now leads. None of them is run."""
    meanings = {}
    for entry in plan.agents_within:
        if entry.spec is None:
            advice = "call tournament() with it, and this file's seed, deals and rules"
            raise ValueError(f"{path}: {entry.name!r} was a Python object; {advice}")
        found = [name for name in (entry.resolved, entry.spec) if name and _is_a_file(name)]
        same = [name for name in found if entry.files in (None, files_digest(name))]
        if found and not same:
            raise ValueError(f"{path} cannot be played again: the agent {found[0]!r} has changed")
        meanings[entry.spec] = resolve(same[0]) if same else entry.resolved
    return meanings


def _is_a_file(name: str) -> bool:
    try:
        return file_of(name) is not None
    except ValueError:
        return False
