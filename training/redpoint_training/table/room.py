"""A person's sittings, one after another, behind the terminal, the server and the widget."""

import secrets
from collections.abc import Sequence
from typing import Any

from redpoint_agents.names import NAMES
from redpoint_env import AgentLike, Card
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.records import Record
from redpoint_env.seats.labels import numbered
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import unknown_name, whole_number
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_training.table.sheets import Setup, Sheet
from redpoint_training.table.sitting import Sitting
from redpoint_training.table.store import RecordOption, Store


class _Default(str):
    """An option that nobody typed, so that an earlier sitting need not agree with it."""


USUAL_VS = _Default("expert")
USUAL_LEAD = _Default("draw")


class Room:
    """`sitting` is in play, and `sheet` is its scores. `sheets` has every sitting with a deal.

    Moves go through the room, which keeps each deal as it ends. The arguments are `play`'s.
    """

    def __init__(
        self,
        vs: OpponentsLike = USUAL_VS,
        *,
        deals: int | None = None,
        rules: RulesLike = None,
        hints: AgentLike | None = None,
        record: RecordOption = None,
        name: str = "human",
        seed: Seed = None,
        lead: str = USUAL_LEAD,
    ) -> None:
        self._deals = None if deals is None else whole_number("deals", deals, 1)
        self.hints, self._seed, self._seeds = hints, seed, 0
        self._is_vs_given = vs is not USUAL_VS
        self._are_rules_given = rules is not None
        self._is_lead_given = lead is not USUAL_LEAD
        vs = vs if self._is_vs_given else str(vs)
        lead = lead if self._is_lead_given else str(lead)
        self.sitting = Sitting(vs, as_rules(rules), hints, name, seed, lead)
        self._guests: dict[str, Player] = {}
        for guest in self.sitting.opponents.members:
            self._guests[numbered(guest.name, self._guests)] = guest
        self.finished: list[Record] = []  # Those of this run.
        self.store = Store(record)
        self.sheets = {sheet.setup.id: sheet for sheet in self.store.sheets(name)}  # Latest last.
        self.sheet = self._started_with = self._blank_sheet()
        self._is_untouched = True  # The person has neither moved nor chosen a sitting.

    @property
    def others(self) -> list[Sheet]:
        """The sittings that are not in play, the latest first."""
        return [sheet for sheet in reversed(self.sheets.values()) if sheet is not self.sheet]

    @property
    def earlier(self) -> Sheet | None:
        """The sitting to offer, until this one has a deal.

        It is the latest whose opponents are here. At the start, one that `fits` comes first.
        """
        if self.sheet.deals:
            return None
        possible = [sheet for sheet in self.others if self.can_seat(sheet)]
        fitting = [sheet for sheet in possible if self._is_untouched and self.fits(sheet)]
        return next(iter(fitting or possible), None)

    @property
    def is_first_visit(self) -> bool:
        """Whether the person has no finished deal, and sits with opponents whom nobody chose."""
        return not self.sheets and not self._is_vs_given and self.sheet is self._started_with

    @property
    def start(self) -> str:
        """How the table was started, to tell a restart from a start with other options."""
        return f"{self._started_with.options} --lead {self._started_with.setup.lead}"

    def fits(self, sheet: Sheet) -> bool:
        """Whether a sitting has the opponents, the rules and the lead, as far as any were given."""
        asked = self._started_with
        if self._is_vs_given and not sheet.has_opponents_of(asked):
            return False
        if self._are_rules_given and sheet.rules != asked.rules:
            return False
        return not self._is_lead_given or sheet.setup.lead == asked.setup.lead

    def can_seat(self, sheet: Sheet) -> bool:
        """Whether a sitting's opponents are all built in, or were brought to this table."""
        return set(sheet.opponents) <= set(self.agents)

    @property
    def agents(self) -> list[str]:
        """Who may be seated by name. No name from a page or a file ever loads a file."""
        return list(dict.fromkeys([*NAMES, *self._guests]))

    @property
    def has_deals_left(self) -> bool:
        return len(self.sitting.finished) - self.sitting.carried != self._deals

    def players(self, names: Sequence[str]) -> list[Any]:
        for name in set(names) - set(self.agents):
            raise unknown_name("agent", name, self.agents)
        made = {name: self._guests.get(name) or as_player(name, source=name) for name in set(names)}
        return [made[name] for name in names]

    def name_of(self, player: Player) -> str:
        """Its place in `agents`."""
        return next((key for key, each in self._guests.items() if each is player), player.name)

    def next_seed(self) -> int:
        self._seeds += 1
        return int(stream_key(self._seed, f"sitting {self._seeds}"))

    def sit(self, agents: Sequence[str], rules: RulesLike, lead: str) -> None:
        """Begin a new sitting."""
        vs, name = self.players(agents), self.sitting.name
        self.sitting = Sitting(vs, as_rules(rules), self.hints, name, self.next_seed(), lead)
        self.sheet = self._blank_sheet()
        self._is_untouched = False

    def resume(self, sheet: Sheet) -> None:
        """Go on with a sitting, after its last finished deal."""
        setup = sheet.setup
        tables = (tuple(self.players(names)) for names in setup.tables)
        vs = dict(zip(tables, setup.weights, strict=True))
        # Once the person has seen the seed's cards, they are not dealt again.
        seed = self._seed if self._is_untouched else self.next_seed()
        sitting = Sitting(vs, sheet.rules, self.hints, self.sitting.name, seed, setup.lead)
        sitting.carry(sheet.deals)
        self.sitting = sitting
        self.sheet = sheet
        self._is_untouched = False

    def rejoin(self, blank: Sheet, start: str) -> bool:
        """Go on with the sitting of a page that is open from an earlier run, and say if it did.

        It does not after play in this run, nor if this start asks for something else.
        """
        sheet = self.sheets.get(blank.setup.id, blank)
        is_wanted = start == self.start or self.fits(sheet)
        is_in_place = not sheet.deals and _are_alike(sheet, self.sheet)
        if not self._is_untouched or not is_wanted or is_in_place or not self.can_seat(sheet):
            return False
        self.resume(sheet)
        return True

    def move(self, card: Card) -> None:
        self.sitting.move(card)
        self._is_untouched = False
        self._keep()

    def play_bot(self) -> None:
        self.sitting.play_bot()
        self._keep()

    def _keep(self) -> None:
        if self.sitting.is_open:
            return
        record, sheet = self.sitting.finished[-1], self.sheet
        self.finished.append(record)
        sheet.deals.append(record)
        self.sheets.pop(sheet.setup.id, None)
        self.sheets[sheet.setup.id] = sheet
        self.store.add(record, sheet.setup)
        self.sitting.show_end()

    def _blank_sheet(self) -> Sheet:
        lineup = self.sitting.opponents
        tables = [[self.name_of(each) for each in table] for table in lineup.tables]
        weights = [float(weight) for weight in lineup.weights]
        has_objects = any(each.typed is None for each in lineup.members)
        setup = Setup(secrets.token_hex(8), tables, weights, self.sitting.lead, has_objects)
        return Sheet(setup, self.sitting.rules)


def _are_alike(one: Sheet, other: Sheet) -> bool:
    has_same_lead = one.setup.lead == other.setup.lead
    return has_same_lead and one.rules == other.rules and one.has_opponents_of(other)
