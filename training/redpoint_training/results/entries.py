"""What a stored result or run notes of each agent, to find it again and tell if it has changed."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import msgspec

from redpoint_agents.names import NAMES

Text = Annotated[str, msgspec.Meta(min_length=1)]
_IN_PYTHON_FILE = re.compile(r"\.py(?::(?P<member>\w+))?(?::(?P<options>.*))?$", re.DOTALL)


class Meaning(NamedTuple):
    """The parts of an agent's name. Its file need no longer exist."""

    bot: str  # A built-in bot, or "a file".
    options: tuple[str, ...] = ()
    member: str | None = None  # The class or the agent in a Python file.


def _listed(options: str | None) -> tuple[str, ...]:
    return tuple(sorted((options or "").replace(" ", "").split(",")))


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
    def meaning(self) -> Meaning:
        """What its name says, but for where a file lies. An object has only its own name."""
        source = self.resolved or self.spec
        if source is None:
            return Meaning(self.name)
        if in_file := _IN_PYTHON_FILE.search(source):
            return Meaning("a file", _listed(in_file["options"]), in_file["member"])
        last_part = re.split(r"[/\\]", source)[-1]
        bot, _, options = last_part.strip().removeprefix("builtin:").partition(":")
        return Meaning(bot.lower() if bot.lower() in NAMES else "a file", _listed(options))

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
        marks = [
            (self.meaning.member, old.meaning.member),  # A file's only class need not be named.
            (self.version, old.version),
            (self.files, old.files),
            (self.play, old.play),
        ]
        return (
            self.meaning.bot != old.meaning.bot
            or self.meaning.options != old.meaning.options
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
