"""A sitting's score sheet: who sat down, and the deals that they finished. It holds no agent."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta, Struct

from redpoint_env import Rules
from redpoint_env.records import Record
from redpoint_env.seats.lineup import BETWEEN_SEATS
from redpoint_env.util.text import printable
from redpoint_training.table.telling import signed

PERSON = 0  # The person's seat. The lead decides the order of play.
PRACTICE = " (practice)"  # It follows the person's name in a deal with an undo.
LEADS = ("draw", "pass")
SittingId = Annotated[str, Meta(pattern=r"^[0-9a-f]{1,32}\Z")]


class Setup(Struct, frozen=True):
    """What it takes to go on with a sitting, besides its rules and its deals."""

    id: SittingId
    tables: list[list[str]]  # The opponents' names in each line-up of a mix.
    weights: list[Annotated[float, Meta(ge=0)]]
    lead: Annotated[str, Meta(pattern=rf"^({'|'.join(LEADS)})\Z")]
    has_objects: bool = False  # Whether an opponent was an object, which no command can name.


@dataclass(eq=False)
class Sheet:
    """One sitting, of this run or of an earlier one."""

    setup: Setup
    rules: Rules
    deals: list[Record] = field(default_factory=list)

    @property
    def totals(self) -> list[float]:
        return totals_of(self.deals, self.rules)

    @property
    def summary(self) -> tuple[str, int, str]:
        """Against whom, how many deals, and the person's total."""
        met = dict.fromkeys(name for deal in self.deals for name in deal.players[1:])
        return printable(", ".join(met)), len(self.deals), signed(self.totals[PERSON])

    @property
    def opponents(self) -> list[str]:
        return list(dict.fromkeys(name for table in self.setup.tables for name in table))

    @property
    def way_back(self) -> tuple[str, str]:
        """The key and the blank of the phrase that says how to go on with it at another start."""
        if self.setup.has_objects:
            return "bringAgain", printable(", ".join(self.opponents))
        return "startAgain", self.options

    @property
    def options(self) -> str:
        """The options of `redpoint play` that seat these opponents under these rules."""
        tables = [names[:1] if len(set(names)) == 1 else names for names in self.setup.tables]
        words = tables[0]
        if len(tables) > 1:
            mix = zip(tables, self.setup.weights, strict=True)
            words = [f"{BETWEEN_SEATS.join(names)}@{weight!r}" for names, weight in mix]
        if self.rules != Rules():
            words = [*words, "--rules", str(self.rules)]
        return printable(shlex.join(["--vs", *words]))

    def has_opponents_of(self, other: "Sheet") -> bool:
        return (self.setup.tables, self.setup.weights) == (other.setup.tables, other.setup.weights)


def totals_of(deals: Sequence[Record], rules: Rules) -> list[float]:
    """Each seat's total, to which practice adds nothing."""
    counted = [deal.scores for deal in deals if not deal.practice]
    return [sum(scores[seat] for scores in counted) for seat in range(rules.players)]
