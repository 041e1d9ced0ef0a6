"""What a stored result or run notes of each agent, to find it again and tell if it has changed."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from redpoint_agents import expert
from redpoint_agents.names import Name
from redpoint_agents.user_bots.fingerprint import contents_digest, files_digest
from redpoint_agents.user_bots.sources import source_of
from redpoint_env import Rules
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.entrants import Entrant
from redpoint_training.arena.kernels import moves_of
from redpoint_training.arena.match import against_greedy

Text = Annotated[str, msgspec.Meta(min_length=1)]
_PROBE_DEALS = 4


@dataclass(frozen=True)
class Entry:
    """An agent as a result names it, or with `members`, a group, a line-up or a mix."""

    name: Text
    spec: Text | None  # As it was typed; None for an object.
    cheats: bool
    fingerprint: Text | None  # Of its file and of how it plays.
    contents: Text | None = None  # Of a Python agent's code and weights, or which `expert` it is.
    resolved: Text | None = None
    files: Text | None = None  # Of its files alone, which can be checked before any is run.
    members: tuple["Entry", ...] = ()
    tables: tuple[tuple[tuple[int, ...], float], ...] = ()  # Members and weights; none for a group.

    def __post_init__(self) -> None:
        if not all(0 <= member < len(self.members) for table, _ in self.tables for member in table):
            raise ValueError(f"a table of {self.name!r} seats a member that it lacks")

    @property
    def singles(self) -> list["Entry"]:
        return [single for member in self.members for single in member.singles] or [self]

    def differs_from(self, old: "Entry") -> bool:
        """A digest that an older file lacks is passed over."""
        digests = (self.contents, old.contents), (self.files, old.files)
        return (
            (self.fingerprint, self.tables) != (old.fingerprint, old.tables)
            or any(now and then and now != then for now, then in digests)
            or len(self.members) != len(old.members)
            or any(map(Entry.differs_from, self.members, old.members))
        )


def entry_for(entrant: Entrant, rules: Rules) -> Entry:
    """Stored folders hold these digests, so no recipe may change. A new check is a new key."""
    source = entrant.resolved and Name.parse(entrant.resolved).source
    digest, contents = hashlib.blake2b(digest_size=8), None
    if source is None or (isinstance(source, Path) and source.suffix == ".py"):
        contents = contents_digest(entrant.player.agent)
    elif source == "expert":
        contents = f"expert {expert.VERSION}"
    if isinstance(source, Path):
        digest.update(source_of(source) if source.suffix == ".py" else source.read_bytes())
    probe = against_greedy(entrant, rules, Deals(0, "fingerprint"))
    tries = (probe.play(0, _PROBE_DEALS).games for _ in range(1 if probe.is_compiled else 2))
    plays = {moves_of(games.raw)["plays"].tobytes() for games in tries if games is not None}
    if len(plays) == 1:  # A bot that never repeats itself can be known only by its name.
        digest.update(plays.pop())
    known = digest.hexdigest(), contents, entrant.resolved
    files = entrant.resolved and files_digest(entrant.resolved)
    return Entry(entrant.name, entrant.spec, entrant.cheats, *known, files)
