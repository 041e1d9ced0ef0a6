"""One person's sitting: deal after deal against the same bots. It reads and prints nothing."""

from collections.abc import Iterable

import numpy as np

from redpoint_env import AgentError, AgentLike, Card, Game, Games, IllegalActionError, Rules, View
from redpoint_env.game.chance import branch
from redpoint_env.records import Record
from redpoint_env.records.record import MAX_NAME, checked_names
from redpoint_env.seats.labels import marked
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import as_player
from redpoint_env.seats.running import running
from redpoint_env.util.checks import one_of
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_training.analysis.judge import adviser_for
from redpoint_training.table.hints import Hint, priced_hint
from redpoint_training.table.sheets import LEADS, PERSON, PRACTICE, totals_of


class Sitting:
    """`deal`, and then `move` or `play_bot`, as the turn has it, until the deal is not open.

    A deal with an undo in it is practice: it is kept under a name that says so, and is left
    out of the totals.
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
        self.opponents = Lineup(vs, rules, as_player)
        members = self.opponents.members
        # One agent in both roles gives its notice about other rules once.
        seated = [each for each in members if isinstance(hints, str) and each.typed == hints]
        self.adviser = seated[0] if seated else adviser_for(hints)
        self._is_judged = hints is None
        if self.adviser.cheats:
            raise ValueError(
                f"{self.adviser.name} cheats, so its hints would give hidden cards away"
            )
        for each in dict.fromkeys([self.adviser, *members]):
            each.check_rules(rules)
        for table in self.opponents.tables:
            self.seated = table
            checked_names(self.names, rules)
        self._players = {each: each.fresh() for each in members}
        self._advising, self._chance = self.adviser.fresh(), stream_key(seed, "bots")
        self._game, self._rng_keys = Game.following(rules, None, seed), np.zeros(1, np.uint64)
        self._earlier: list[Game] = []
        self._dealt, self.is_practice, self.is_open = 0, False, False
        self.finished: list[Record] = []
        self.end_fault: AgentError | None = None  # Of a bot that was shown this deal's end.
        self.carried = 0  # How many of those were finished before it was taken up again.

    @property
    def view(self) -> View:
        return self._game.view(PERSON)

    @property
    def lead_draw(self) -> tuple[dict[int, Card], ...]:
        return self._game.lead_draw

    @property
    def names(self) -> list[str]:
        return [self.name, *(marked(each.name, each.cheats) for each in self.seated)]

    @property
    def number(self) -> int:
        return len(self.finished) + self.is_open

    @property
    def totals(self) -> list[float]:
        return totals_of(self.finished, self.rules)

    @property
    def can_undo(self) -> bool:
        return self.is_open and bool(self._earlier)

    @property
    def awaits_bot(self) -> bool:
        return self.is_open and self._game.player != PERSON

    def carry(self, records: Iterable[Record]) -> None:
        """Begin after these deals. A seed does not deal their cards again."""
        for record in records:
            self.deal()
            self.finished.append(record)
        self.carried, self.is_open = len(self.finished), False

    def deal(self) -> None:
        """Start the next deal, and drop any that is under way."""
        if self._dealt:
            last = self._game if self.is_open else self.finished[-1]
            leader = (last.leader + 1) % self.rules.players if self.lead == "pass" else None
            self._game = Game.following(self.rules, self._game, None, leader=leader)
        self._dealt += 1
        self.end_fault = None
        self._earlier, self.is_practice, self.is_open = [], False, True
        self._rng_keys[0] = branch(self._chance, self._dealt)
        self.seated = self.opponents.tables[self.opponents.drawn(self._rng_keys)[0]]

    def play_bot(self) -> None:
        """One choice of the bot that is to move. After an `AgentError`, it may be tried again."""
        player = self._players[self.seated[self._game.player - 1]]
        with running([player], self._seed()):
            card = player.choose(Games([self._game]), self._rng_keys)[0]
        self._step(Card(card))

    def move(self, card: Card) -> None:
        if card not in self.view.legal_actions:  # The game's own error could name another's cards.
            raise IllegalActionError(f"{card.symbol} is not one of your choices now")
        self._earlier.append(self._game.copy())
        self._step(card)

    def undo(self) -> None:
        """Go back to before the person's last choice."""
        if not self.can_undo:
            raise ValueError("there is no move to take back")
        self._game, self.is_practice = self._earlier.pop(), True

    def hint(self) -> Hint:
        """The adviser's card, and its values if it has any."""
        adviser = self._advising
        if not self.view.legal_actions:
            raise ValueError("there is no choice to give a hint on")
        with running([adviser], self._seed()):
            if adviser.has_values and (values := adviser.card_values(self._game)):
                best = max(values, key=values.__getitem__)
                return priced_hint(self.view, best) if self._is_judged else Hint(best, values, {})
            return Hint(Card(adviser.choose(Games([self._game]))[0]), {}, {})

    def show_end(self) -> None:
        """Let each bot see the finished deal. One that fails at it changes nothing."""
        for seat, member in enumerate(self.seated, 1):
            player = self._players[member]
            try:
                with running([player], self._seed()):
                    player.finish(Games([self._game]), 0, seat)
            except AgentError as error:
                self.end_fault = error

    def _step(self, card: Card) -> None:
        self._game.step(card)
        if self._game.is_over:
            self.is_open = False
            names = self.names
            if self.is_practice:
                names[PERSON] = self.name[: MAX_NAME - len(PRACTICE)] + PRACTICE
            self.finished.append(Record.from_game(self._game, names, practice=self.is_practice))

    def _seed(self) -> int:
        return int(branch(self._rng_keys[0], self._game.turn))
