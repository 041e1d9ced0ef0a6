"""A person's sittings, one after another, behind the terminal, the server and the widget."""

import contextlib
from collections.abc import Sequence
from typing import Any

from redpoint_agents.names import NAMES
from redpoint_env import AgentLike, Card
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.records import Record
from redpoint_env.records.lines import format_line, parse_line
from redpoint_env.seats.labels import numbered
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import unknown_name, whole_number
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_training.table.sitting import Sitting
from redpoint_training.table.store import Kept, RecordOption, Store


class Room:
    """The last of `sittings` is in play. Before them stands the one that the store had, if any.

    Moves go through the room, which keeps each deal as it ends. The arguments are `play`'s.
    """

    def __init__(
        self,
        vs: OpponentsLike = "expert",
        *,
        deals: int | None = None,
        rules: RulesLike = None,
        hints: AgentLike | None = None,
        record: RecordOption = None,
        name: str = "human",
        seed: Seed = None,
        lead: str = "draw",
    ) -> None:
        self._deals = None if deals is None else whole_number("deals", deals, 1)
        self.hints, self._seed, self._seeds = hints, seed, 0
        self.sittings = [Sitting(vs, as_rules(rules), hints, name, seed, lead)]
        self._guests: dict[str, Player] = {}
        for guest in self.sitting.opponents.members:
            self._guests[numbered(guest.name, self._guests)] = guest
        self.finished: list[Record] = []  # Those of this run.
        self.store = Store(record)
        if kept := self.store.last():
            with contextlib.suppress(ValueError):  # Its opponents may not be here today.
                self.sittings.insert(0, self._restored(kept))

    @property
    def sitting(self) -> Sitting:
        return self.sittings[-1]

    @property
    def earlier(self) -> Sitting | None:
        """The sitting to go on with, until this one has a deal of its own."""
        return self.sittings[-2] if self.sittings[1:] and not self.sitting.finished else None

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
        vs, name = self.players(agents), self.sitting.name
        sitting = Sitting(vs, as_rules(rules), self.hints, name, self.next_seed(), lead)
        self.sittings = [*(each for each in self.sittings if each.finished), sitting]

    def resume(self) -> None:
        if self.earlier is None:
            raise ValueError("there is no sitting to go on with")
        self.sittings.pop()

    def move(self, card: Card) -> None:
        self.sitting.move(card)
        self._keep()

    def play_bot(self) -> None:
        self.sitting.play_bot()
        self._keep()

    def _keep(self) -> None:
        sitting, lineup = self.sitting, self.sitting.opponents
        if not sitting.is_open:
            self.finished.append(sitting.finished[-1])
            tables = [[self.name_of(each) for each in table] for table in lineup.tables]
            weights = [float(weight) for weight in lineup.weights]
            deals = [format_line(record).decode() for record in sitting.finished]
            self.store.add(self.finished[-1], Kept(tables, weights, sitting.lead, deals))

    def _restored(self, kept: Kept) -> Sitting:
        tables = (tuple(self.players(names)) for names in kept.tables)
        vs, deals = dict(zip(tables, kept.weights, strict=True)), list(map(parse_line, kept.deals))
        (rules,) = {record.rules for record in deals}
        sitting = Sitting(vs, rules, self.hints, self.sitting.name, self._seed, kept.lead)
        sitting.carry(deals)
        return sitting
