"""All of a person's sittings: the one in play, the earlier ones, and going between them."""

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
from redpoint_training.table.sittings.score_sheets import ScoreSheet, Setup
from redpoint_training.table.sittings.sitting import Sitting
from redpoint_training.table.sittings.store import RecordOption, Store


class _Default(str):
    """A default that `is` can tell from the same word typed by a user.

    An earlier sitting is offered only if it agrees with the options that were typed.
    """


DEFAULT_VS = _Default("expert")
DEFAULT_LEAD = _Default("draw")


class SittingManager:
    """A person's sittings, for one run of the terminal, the server or a notebook's table.

    Make moves through `move` and `play_bot` here, and not on the sitting itself: these keep each
    deal as it ends. The arguments are those of `play`.

    Attributes:
        sitting: The one in play.
        sheet: Its score sheet.
        sheets: The sheet of every sitting that has a finished deal, by its id, the latest last.
        finished: The deals that have ended in this run, whatever their sitting.
        hints: The agent that was named to give hints, or None for the judge.
        store: The file in which the deals are kept.
    """

    def __init__(
        self,
        vs: OpponentsLike = DEFAULT_VS,
        *,
        deals: int | None = None,
        rules: RulesLike = None,
        hints: AgentLike | None = None,
        record: RecordOption = None,
        name: str = "human",
        seed: Seed = None,
        lead: str = DEFAULT_LEAD,
    ) -> None:
        self._deal_limit = None if deals is None else whole_number("deals", deals, 1)
        self.hints = hints
        self._seed = seed
        self._seeds_drawn = 0
        self._is_vs_given = vs is not DEFAULT_VS
        self._are_rules_given = rules is not None
        self._is_lead_given = lead is not DEFAULT_LEAD
        self._is_untouched = True  # The person has neither moved nor chosen a sitting.

        # Only a plain `str` can be stored.
        if not self._is_vs_given:
            vs = str(vs)
        if not self._is_lead_given:
            lead = str(lead)
        self.sitting = Sitting(
            vs, rules=as_rules(rules), hints=hints, name=name, seed=seed, lead=lead
        )
        self._given_agents: dict[str, Player] = {}  # Those of `vs`, each under a name of its own.
        for member in self.sitting.opponents.members:
            self._given_agents[numbered(member.name, self._given_agents)] = member

        # The file is opened last, so that a bad option leaves it untouched.
        self.store = Store(record)
        self.sheets = {sheet.setup.id: sheet for sheet in self.store.load_sheets(name)}
        self.sheet = self._blank_sheet()
        self._first_sheet = self.sheet
        self.finished: list[Record] = []

    # Playing.

    @property
    def has_deals_left(self) -> bool:
        """Whether the sitting in play is still short of the `deals` that were asked for."""
        return len(self.sitting.new_deals) != self._deal_limit

    def move(self, card: Card) -> None:
        """Make one choice for the person."""
        self.sitting.move(card)
        self._is_untouched = False
        self._keep_deal_if_over()

    def play_bot(self) -> None:
        """Make one choice for the bot that is to move."""
        self.sitting.play_bot()
        self._keep_deal_if_over()

    def _keep_deal_if_over(self) -> None:
        if self.sitting.is_open:
            return
        record = self.sitting.finished[-1]
        setup = self.sheet.setup
        self.finished.append(record)
        self.sheet.deals.append(record)
        self.sheets.pop(setup.id, None)  # So that it goes back in at the end.
        self.sheets[setup.id] = self.sheet
        self.store.add(record, setup)
        self.sitting.show_bots_the_end()

    # Who may be seated.

    @property
    def agent_names(self) -> list[str]:
        """The built-in bots and those of `vs`. No name from a page or a file ever loads a file."""
        return list(dict.fromkeys([*NAMES, *self._given_agents]))

    def players_named(self, names: Sequence[str]) -> list[Any]:
        """A `Player` for each of some `agent_names`. A name that comes twice gets the same one.

        They are typed `Any` because they go where an `AgentLike` does, which leaves `Player` out.
        """
        for name in names:
            if name not in self.agent_names:
                raise unknown_name("agent", name, self.agent_names)
        players = dict(self._given_agents)
        for name in names:
            if name not in players:
                players[name] = as_player(name, source=name)
        return [players[name] for name in names]

    def name_of(self, player: Player) -> str:
        """A player's entry in `agent_names`."""
        for name, given in self._given_agents.items():
            if given is player:
                return name
        return player.name

    def can_seat(self, sheet: ScoreSheet) -> bool:
        """Whether all the opponents of a sitting are among `agent_names`."""
        return set(sheet.opponents) <= set(self.agent_names)

    # Earlier sittings.

    @property
    def other_sheets(self) -> list[ScoreSheet]:
        """The sittings that are not in play, the latest first."""
        return [sheet for sheet in reversed(self.sheets.values()) if sheet is not self.sheet]

    @property
    def sheet_to_offer(self) -> ScoreSheet | None:
        """An earlier sitting to offer to go on with, until the one in play has a finished deal.

        It is the latest whose opponents can be seated. Before the person has done anything, one
        that fits the options comes first.
        """
        if self.sheet.deals:
            return None
        possible = [sheet for sheet in self.other_sheets if self.can_seat(sheet)]
        if self._is_untouched:
            for sheet in possible:
                if self.fits_options(sheet):
                    return sheet
        return possible[0] if possible else None

    @property
    def is_first_visit(self) -> bool:
        """Whether the person has no finished deal, and sits with opponents whom nobody chose."""
        return not self.sheets and not self._is_vs_given and self.sheet is self._first_sheet

    @property
    def start_options(self) -> str:
        """How this run was started, to tell a restart from a start with other options."""
        return f"{self._first_sheet.command_options} --lead {self._first_sheet.setup.lead}"

    def fits_options(self, sheet: ScoreSheet) -> bool:
        """Whether a sitting has the opponents, the rules and the lead, as far as any were given."""
        wanted = self._first_sheet
        if self._is_vs_given and not sheet.has_opponents_of(wanted):
            return False
        if self._are_rules_given and sheet.rules != wanted.rules:
            return False
        return not self._is_lead_given or sheet.setup.lead == wanted.setup.lead

    # Changing to another sitting. The caller then starts its first deal.

    def new_sitting(self, agents: Sequence[str], rules: RulesLike, lead: str) -> None:
        """Begin a sitting against some of `agent_names`."""
        self.sitting = Sitting(
            self.players_named(agents),
            rules=as_rules(rules),
            hints=self.hints,
            name=self.sitting.name,
            seed=self.next_seed(),
            lead=lead,
        )
        self.sheet = self._blank_sheet()
        self._is_untouched = False

    def resume(self, sheet: ScoreSheet) -> None:
        """Go on with a sitting, after its last finished deal."""
        setup = sheet.setup
        lineups = [tuple(self.players_named(names)) for names in setup.tables]
        mix = dict(zip(lineups, setup.weights, strict=True))
        # Once the person has seen the seed's cards, they are not dealt again.
        seed = self._seed if self._is_untouched else self.next_seed()
        sitting = Sitting(
            mix,
            rules=sheet.rules,
            hints=self.hints,
            name=self.sitting.name,
            seed=seed,
            lead=setup.lead,
        )
        sitting.resume_after(sheet.deals)
        self.sitting = sitting
        self.sheet = sheet
        self._is_untouched = False

    def rejoin(self, remembered: ScoreSheet, start_options: str) -> bool:
        """Go on with the sitting of a page that was left open over a restart, and say if it did.

        Args:
            remembered: The page's sitting, without its deals.
            start_options: Those of the run that the page was opened in.
        """
        if not self._is_untouched:
            return False
        sheet = self.sheets.get(remembered.setup.id, remembered)
        is_wanted = start_options == self.start_options or self.fits_options(sheet)
        is_in_play_already = not sheet.deals and sheet.is_set_up_like(self.sheet)
        if not is_wanted or is_in_play_already or not self.can_seat(sheet):
            return False
        self.resume(sheet)
        return True

    def next_seed(self) -> int:
        """A new seed at each call, which follows from this run's `seed`."""
        self._seeds_drawn += 1
        return int(stream_key(self._seed, f"sitting {self._seeds_drawn}"))

    def _blank_sheet(self) -> ScoreSheet:
        """A sheet for the sitting in play, with a new id and no deals."""
        opponents = self.sitting.opponents
        setup = Setup(
            id=secrets.token_hex(8),
            tables=[[self.name_of(player) for player in lineup] for lineup in opponents.tables],
            weights=[float(weight) for weight in opponents.weights],
            lead=self.sitting.lead,
            has_objects=any(member.typed is None for member in opponents.members),
        )
        return ScoreSheet(setup, self.sitting.rules)
