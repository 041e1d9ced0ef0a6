"""A sitting's score sheet: who sat down, and the deals that they finished.

A sheet has its opponents' names and no agents, so that one can be loaded from a file.
"""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from redpoint_env import Rules
from redpoint_env.records import Record
from redpoint_env.seats.lineup import BETWEEN_SEATS
from redpoint_env.util.text import printable
from redpoint_training.table.commentary import signed

PERSON = 0  # The person's seat. The opponents have the others, and the lead decides who starts.
PRACTICE_SUFFIX = " (practice)"  # It follows the person's name in a deal with an undo.
LEADS = ("draw", "pass")  # Each deal draws for the lead, or the lead passes to the next seat.

_SittingId = Annotated[str, Meta(pattern=r"^[0-9a-f]{1,32}\Z")]
_Weight = Annotated[float, Meta(ge=0)]
_Lead = Annotated[str, Meta(pattern=rf"^({'|'.join(LEADS)})\Z")]


class Setup(Struct, frozen=True):
    """What it takes to go on with a sitting, besides its rules and its deals. It is stored."""

    id: _SittingId
    tables: list[list[str]]  # The opponents' names in each line-up of a mix.
    weights: list[_Weight]  # How likely each line-up is to be drawn for a deal.
    lead: _Lead
    has_objects: bool = False  # Whether an opponent was an object, which no command can name.


class Summary(NamedTuple):
    """A sitting in brief, in the order of the blanks of the phrases that describe one."""

    opponents: str
    deals: int
    total: str  # The person's.


@dataclass(eq=False)
class ScoreSheet:
    """One sitting, of this run of the program or of an earlier one."""

    setup: Setup
    rules: Rules
    deals: list[Record] = field(default_factory=list)

    @property
    def totals(self) -> list[float]:
        return totals_of(self.deals, self.rules)

    @property
    def summary(self) -> Summary:
        played_against = dict.fromkeys(name for deal in self.deals for name in opponents_in(deal))
        return Summary(
            opponents=printable(", ".join(played_against)),
            deals=len(self.deals),
            total=signed(self.totals[PERSON]),
        )

    @property
    def opponents(self) -> list[str]:
        """Every name in any line-up, once."""
        return list(dict.fromkeys(name for lineup in self.setup.tables for name in lineup))

    @property
    def how_to_resume(self) -> tuple[str, str]:
        """The key and the blank of the phrase that says how to start the program for it."""
        if self.setup.has_objects:
            return "bringAgain", printable(", ".join(self.opponents))
        return "startAgain", self.command_options

    @property
    def command_options(self) -> str:
        """The options of `redpoint play` that seat these opponents under these rules."""
        lineups = [_as_typed(lineup) for lineup in self.setup.tables]
        words = ["--vs"]
        if len(lineups) == 1:
            words += lineups[0]
        else:
            for names, weight in zip(lineups, self.setup.weights, strict=True):
                words.append(f"{BETWEEN_SEATS.join(names)}@{weight!r}")
        if self.rules != Rules():
            words += ["--rules", str(self.rules)]
        return printable(shlex.join(words))

    def has_opponents_of(self, other: "ScoreSheet") -> bool:
        return self.setup.tables == other.setup.tables and self.setup.weights == other.setup.weights

    def is_set_up_like(self, other: "ScoreSheet") -> bool:
        """Whether the two have the same opponents, rules and lead."""
        return (
            self.has_opponents_of(other)
            and self.rules == other.rules
            and self.setup.lead == other.setup.lead
        )


def _as_typed(lineup: list[str]) -> list[str]:
    """A line-up as a user would type it: an agent that fills every seat is named once."""
    return lineup[:1] if len(set(lineup)) == 1 else lineup


def totals_of(deals: Sequence[Record], rules: Rules) -> list[float]:
    """Each seat's total score, to which practice adds nothing."""
    counted = [deal.scores for deal in deals if not deal.practice]
    return [sum(scores[seat] for scores in counted) for seat in range(rules.players)]


def person_in(deal: Record) -> str:
    """The person's own name, even in a practice deal."""
    return deal.players[PERSON].removesuffix(PRACTICE_SUFFIX)


def opponents_in(deal: Record) -> tuple[str, ...]:
    return deal.players[PERSON + 1 :]
