"""One person's sitting: deal after deal against bots. It reads and prints nothing."""

import copy
from collections.abc import Callable, Sequence

import numpy as np

from redpoint_agents.user_bots.reseeding import seeded_chance
from redpoint_env import AgentLike, Card, Game, IllegalActionError, Rules, View
from redpoint_env.core.rules.cards import MAX_PLAYERS
from redpoint_env.core.rules.generator import branch
from redpoint_env.game.games import Games
from redpoint_env.records import Record
from redpoint_env.records.record import MAX_NAME, checked_names
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.util.checks import one_of
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_training.analysis.judge import adviser_for
from redpoint_training.arena.entrants import Entrant, enter, marked

PERSON = 0  # The person's seat. The lead decides the order of play.
LEADS = ("draw", "pass")
_PRACTICE = "{} (practice)"
_LONGEST_NAME = MAX_NAME - len(_PRACTICE)


class Sitting:
    """`deal`, and then in turn `advance` and `move`, until the view says that the deal is over.

    A finished deal goes into `finished` and then to `keep`. One with an undo in it is practice: it
    is kept under a name that says so, and is left out of `counted` and the totals.
    """

    def __init__(
        self,
        vs: OpponentsLike,
        rules: Rules,
        hints: AgentLike | None,
        name: str,
        seed: Seed,
        lead: str,
    ) -> None:
        self.rules, self.name, self.lead = rules, name, one_of("lead", lead, LEADS)
        self._opponents = Lineup(vs, rules, enter)
        # One agent in both roles gives its notice about other rules once.
        seated = [e for e in self._opponents.members if isinstance(hints, str) and e.spec == hints]
        self.adviser = seated[0] if seated else adviser_for(hints)
        if self.adviser.cheats:
            raise ValueError(
                f"{self.adviser.name} cheats, so its hints would give hidden cards away"
            )
        self.adviser.player.check_rules(rules)
        for table in self._opponents.tables:
            self.seated = table
            checked_names(self._names(name), rules)
        self._advising, self._chance = self.adviser.player.fresh(), stream_key(seed, "bots")
        self._game = Game.following(rules, None, seed)
        lineups, dice = np.zeros((1, MAX_PLAYERS), np.int8), np.zeros(1, np.uint64)
        agents = [each.player.fresh() for each in self._opponents.members]
        # Watched, a slow bot's turn can be shown as soon as it is made.
        self._driver = Driver(
            Games.of(rules, self._game.raw), lineups, dice, agents, range(len(agents))
        )
        self._earlier: list[tuple[Game, Driver]] = []
        self.number, self.is_practice, self.is_open = 0, False, False
        self.finished: list[Record] = []
        self.counted: list[Record] = []
        self.keep: Callable[[Record], object] = lambda record: None

    @property
    def view(self) -> View:
        return self._game.view(PERSON)

    @property
    def lead_draw(self) -> tuple[dict[int, Card], ...]:
        return self._game.lead_draw

    @property
    def members(self) -> Sequence[Entrant]:
        return self._opponents.members

    @property
    def totals(self) -> list[float]:
        seats = range(self.rules.players)
        return [sum(record.scores[seat] for record in self.counted) for seat in seats]

    @property
    def can_undo(self) -> bool:
        return self.is_open and bool(self._earlier)

    def deal(self) -> None:
        """Start the next deal, and drop any that is under way."""
        if self.number:
            passed_on = (self._game.leader + 1) % self.rules.players
            leader = passed_on if self.lead == "pass" else None
            self._game = Game.following(self.rules, self._game, None, leader=leader)
        self.number, self.is_practice, self.is_open = self.number + 1, False, True
        driver, self._earlier = self._driver, []
        driver.games.raw, driver.dice[0] = self._game.raw, branch(self._chance, self.number)
        driver.lineups = self._opponents.draw(driver.games, driver.dice, [PERSON])
        others = driver.lineups[0, 1 : self.rules.players]
        self.seated = tuple(self._opponents.members[index] for index in others)

    def advance(self, watch: Callable[[], object] | None = None) -> None:
        """Let the bots play up to the person's move. After an `AgentError`, try it again."""
        with seeded_chance(self._seed(), self._driver.players):
            self._driver.run(watch=watch)
        if self.is_open and self._game.is_over:
            self.is_open = False
            name = _PRACTICE.format(self.name[:_LONGEST_NAME]) if self.is_practice else self.name
            self.finished.append(record := Record.from_game(self._game, self._names(name)))
            self.counted += [record] * (not self.is_practice)
            self.keep(record)

    def move(self, card: Card) -> None:
        if card not in self.view.legal_actions:  # The game's own error could name another's cards.
            raise IllegalActionError(f"{card.symbol} is not one of your choices now")
        shared = {id(each.agent): each.agent for each in self._driver.players}
        self._earlier.append((self._game.copy(), copy.deepcopy(self._driver, shared)))
        self._game.step(card)

    def undo(self) -> None:
        """Go back to before the person's last choice, with the bots as they were then."""
        if not self.can_undo:
            raise ValueError("there is no move to take back")
        self._game, self._driver = self._earlier.pop()
        self._driver.games.raw, self.is_practice = self._game.raw, True

    def hint(self) -> tuple[Card, dict[Card, float]]:
        """The adviser's card, and its values if it has any."""
        adviser = self._advising
        if not self.view.legal_actions:
            raise ValueError("there is no choice to give a hint on")
        games = Games([self._game])
        with seeded_chance(self._seed(), [adviser]):
            values = adviser.card_values(self._game) if adviser.has_values else {}
            best = max(values, key=values.__getitem__) if values else adviser.choose(games)[0]
        return Card(best), values

    def _seed(self) -> int:
        return int(branch(self._driver.dice[0], self._game.turn))

    def _names(self, own: str) -> list[str]:
        return [own, *(marked(each.name, each.cheats) for each in self.seated)]
