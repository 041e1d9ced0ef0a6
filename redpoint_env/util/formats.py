"""The versions of what users store, and the migrations from an old version to the newest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from redpoint_env.util.checks import shown, whole_number

Content = TypeVar("Content")


@dataclass(frozen=True)
class Format:
    """A stored format.

    Attributes:
        name: What an error calls it, such as "records".
        migrations: Functions from stored content to the same in the next version. The first turns
            version 1 into 2, the second turns 2 into 3, and so on.
    """

    name: str
    migrations: tuple[Callable[[Any], Any], ...] = ()

    @property
    def version(self) -> int:
        """The version that this release writes."""
        return len(self.migrations) + 1

    def upgraded(self, content: Content, version: object, where: object = "it") -> Content:
        """Content that was stored in `version`, brought up to the newest.

        `where` is what an error calls the content, such as its file.
        """
        version = whole_number(f"the format version of {where}", version, 1)
        if version > self.version:
            raise ValueError(
                f"{where} is in a newer format (version {shown(version)}; this release reads "
                f"{self.name} up to {self.version}): upgrade redpoint-env"
            )
        for migrate in self.migrations[version - 1 :]:
            content = migrate(content)
        return content
