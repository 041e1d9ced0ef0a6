"""What a stored tournament or run keeps of each agent, to find it again and tell if it changed.

The fields of `Entry` are keys in users' files, so their names cannot change.
"""

import re
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import msgspec

from redpoint_agents.names import NAMES

Text = Annotated[str, msgspec.Meta(min_length=1)]  # msgspec refuses a stored one that is empty.
# A line-up of a mix, as indices into the mix's members, with its weight.
WeightedTable = tuple[tuple[int, ...], float]

_A_FILE = "a file"
# The end of a name such as "bots/mine.py:MyBot:depth=2".
_IN_PYTHON_FILE = re.compile(r"\.py(?::(?P<member>\w+))?(?::(?P<options>.*))?$", re.DOTALL)


class Meaning(NamedTuple):
    """The parts of an agent's name, without the place of its file, which need no longer exist."""

    bot: str  # A built-in bot, or "a file".
    options: tuple[str, ...] = ()
    member: str | None = None  # The class or the agent in a Python file.


def _sorted_options(options: str | None) -> tuple[str, ...]:
    """Options such as "b=2, a=1", in a form that ignores their order and spaces."""
    without_spaces = (options or "").replace(" ", "")
    return tuple(sorted(without_spaces.split(",")))


@dataclass(frozen=True)
class Entry:
    """The stored form of a `Player`; or with `members`, of a group, a line-up or a mix."""

    name: Text
    spec: Text | None  # The name or the path as it was typed; None for a Python object.
    cheats: bool
    fingerprint: Text | None  # A digest of its file, and of how it plays a few deals.
    version: int | None = None  # For `expert`, which one it is.
    resolved: Text | None = None  # What `spec` stood for: its player's `source`.
    files: Text | None = None  # A digest of its files, which can be checked before any is run.
    play: Text | None = None  # A digest of how it plays many deals. Only a training run takes it.
    members: tuple["Entry", ...] = ()
    tables: tuple[WeightedTable, ...] = ()  # A line-up has one, a mix several, and a group none.

    def __post_init__(self) -> None:
        seated = [member for table, _ in self.tables for member in table]
        if not all(0 <= member < len(self.members) for member in seated):
            raise ValueError(f"a table of {self.name!r} seats a member that it lacks")

    @property
    def singles(self) -> list["Entry"]:
        """Each single agent in it, however deep."""
        if not self.members:
            return [self]
        return [single for member in self.members for single in member.singles]

    @property
    def has_object(self) -> bool:
        """Whether any of it is a Python object, which has no name to be known again by."""
        return any(single.spec is None for single in self.singles)

    @property
    def meaning(self) -> Meaning:
        """The parts of its name. A Python object has only the name that it was shown by."""
        source = self.resolved or self.spec
        if source is None:
            return Meaning(self.name)
        in_file = _IN_PYTHON_FILE.search(source)
        if in_file:
            return Meaning(_A_FILE, _sorted_options(in_file["options"]), in_file["member"])
        without_folders = re.split(r"[/\\]", source)[-1]
        name, _, options = without_folders.strip().removeprefix("builtin:").partition(":")
        bot = name.lower() if name.lower() in NAMES else _A_FILE
        return Meaning(bot, _sorted_options(options))

    def is_same_as(self, old: "Entry") -> bool:
        """Whether the results of a stored entry can be used for this one."""
        if self.has_object or self.differs_from(old):
            return False
        # With a cheat at the table, scores are counted without the control variate.
        cheats_now = [single.cheats for single in self.singles]
        cheated_then = [single.cheats for single in old.singles]
        return cheats_now == cheated_then

    def differs_from(self, old: "Entry") -> bool:
        """Whether this is another agent than a stored one."""
        if self.members or old.members:
            return self._members_differ_from(old)
        if (
            self.meaning.bot != old.meaning.bot
            or self.meaning.options != old.meaning.options
            or self.fingerprint != old.fingerprint
        ):
            return True
        # These count only where both entries have them. Older releases stored fewer digests, and
        # a file's only class need not be named.
        optional = [
            (self.meaning.member, old.meaning.member),
            (self.version, old.version),
            (self.files, old.files),
            (self.play, old.play),
        ]
        return any(now != then for now, then in optional if now and then)

    def _members_differ_from(self, old: "Entry") -> bool:
        if self.tables != old.tables or len(self.members) != len(old.members):
            return True
        pairs = zip(self.members, old.members, strict=True)
        return any(now.differs_from(then) for now, then in pairs)


def drop_contents(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Migrate, in place, the JSON of entries that have the old key `contents`.

    It held text like "expert 2", which becomes `version`, or a digest that is no longer checked.
    """
    for entry in entries:
        contents = entry.pop("contents", None) or ""
        if contents.startswith("expert "):
            entry["version"] = int(contents.removeprefix("expert "))
        drop_contents(entry.get("members", []))
    return entries
