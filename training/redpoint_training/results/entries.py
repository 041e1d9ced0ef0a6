"""What a stored result or run notes of each agent, to find it again and tell if it has changed."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from redpoint_agents.names import NAMES

Text = Annotated[str, msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class Entry:
    """The stored form of a `Player`; or with `members`, of a group, a line-up or a mix."""

    name: Text
    spec: Text | None  # As it was typed; None for an object.
    cheats: bool
    fingerprint: Text | None  # Of its file, and of how it plays a few deals.
    version: int | None = None  # Which `expert` it is.
    resolved: Text | None = None  # Its player's `source`.
    files: Text | None = None  # Of its files alone, which can be checked before any is run.
    play: Text | None = None  # Of how it plays many deals. Only a training run takes this.
    members: tuple["Entry", ...] = ()
    tables: tuple[tuple[tuple[int, ...], float], ...] = ()  # Members and weights; none for a group.

    def __post_init__(self) -> None:
        if not all(0 <= member < len(self.members) for table, _ in self.tables for member in table):
            raise ValueError(f"a table of {self.name!r} seats a member that it lacks")

    @property
    def singles(self) -> list["Entry"]:
        """Each single agent in it."""
        return [single for member in self.members for single in member.singles] or [self]

    @property
    def has_object(self) -> bool:
        """Whether any of it is a Python object, which has no name to be known again by."""
        return any(single.spec is None for single in self.singles)

    @property
    def meaning(self) -> tuple[str, ...]:
        """What its name says, but for where a file lies: a built-in bot, a class, and options."""
        source = self.resolved or self.spec
        if source is None:
            return (self.name,)
        _, is_python, rest = source.partition(".py:")
        bot = ""
        if not is_python:
            last_part = re.split(r"[/\\]", source)[-1]
            bot, _, rest = last_part.strip().removeprefix("builtin:").partition(":")
        options = sorted(rest.replace(" ", "").split(","))
        return (bot.lower() if bot.lower() in NAMES else "a file", *options)

    def is_same_as(self, old: "Entry") -> bool:
        """Whether a stored one's results may be its own. Those of a cheat are counted otherwise."""
        cheats = [[single.cheats for single in entry.singles] for entry in (self, old)]
        return not (self.has_object or self.differs_from(old)) and cheats[0] == cheats[1]

    def differs_from(self, old: "Entry") -> bool:
        """Whether this is another agent than a stored one. A mark that it lacks is passed over."""
        if self.members or old.members:
            return (
                self.tables != old.tables
                or len(self.members) != len(old.members)
                or any(map(Entry.differs_from, self.members, old.members))
            )
        marks = (self.version, old.version), (self.files, old.files), (self.play, old.play)
        return (
            self.meaning != old.meaning
            or self.fingerprint != old.fingerprint
            or any(now and then and now != then for now, then in marks)
        )


def drop_contents(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Migrate entries that have `contents`: a digest of Python objects, or text like "expert 2"."""
    for entry in entries:
        contents = entry.pop("contents", None) or ""
        if contents.startswith("expert "):
            entry["version"] = int(contents.removeprefix("expert "))
        drop_contents(entry.get("members", []))
    return entries
