"""One sitting in play: a person's deals, one after another, against the same bots."""

from collections.abc import Iterable

import numpy as np

from redpoint_env import AgentError, AgentLike, Card, Game, Games, IllegalActionError, Rules, View
from redpoint_env.game.chance import branch
from redpoint_env.records import Record
from redpoint_env.records.record import MAX_NAME, checked_names
from redpoint_env.seats.labels import marked
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.running import running
from redpoint_env.util.checks import one_of
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_training.analysis.judge import adviser_for
from redpoint_training.table.sittings.hints import Hint, hint_with_margins
from redpoint_training.table.sittings.score_sheets import (
    LEADS,
    PERSON,
    PRACTICE_SUFFIX,
    totals_of,
)

_FIRST_BOT_SEAT = PERSON + 1


class Sitting:
    """The deal in play, the bots that play it, and the deals that are finished.

    Call `deal`. Then, while `is_open`, call `play_bot` if `awaits_bot`, and otherwise `move`.
    The arguments are those of `play`.

    A deal with an undo in it is practice: it is kept under a name that says so, and is left
    out of the totals.

    Attributes:
        opponents: Every line-up that a deal may draw.
        seated: The line-up of this deal, from the seat after the person's.
        adviser: Who gives the hints.
        is_open: Whether a deal is under way.
        finished: Every deal that has ended, with those from before the sitting was resumed.
        end_fault: The error of a bot that failed when it was shown this deal's end.
    """

    def __init__(
        self,
        vs: OpponentsLike,
        *,
        rules: Rules,
        hints: AgentLike | None,
        name: str,
        seed: Seed,
        lead: str,
    ) -> None:
        self.rules = rules
        self.name = name
        self.lead = one_of("lead", lead, LEADS)
        self.opponents = Lineup(vs, rules, as_player)
        self.adviser = self._choose_adviser(hints)
        self.adviser_is_judge = hints is None
        self._check_players()
        self.seated = self.opponents.tables[-1]  # Until the first deal draws its own.

        # Copies do the playing, so that what a bot remembers stays within this sitting.
        self._bot_copies = {member: member.fresh() for member in self.opponents.members}
        self._adviser_copy = self.adviser.fresh()
        self._sitting_rng_key = stream_key(seed, "bots")
        self._deal_rng_keys = np.zeros(1, np.uint64)  # A deal is a batch of one game.

        self._game = Game.following(rules, None, seed)
        self._undo_stack: list[Game] = []  # The game before each of the person's choices.
        self._deals_started = 0
        self._deals_before_resuming = 0
        self.is_open = False
        self.is_practice = False
        self.finished: list[Record] = []
        self.end_fault: AgentError | None = None

    def _choose_adviser(self, hints: AgentLike | None) -> Player:
        # An agent in both roles is made once, so that it warns only once of rules it does not know.
        if isinstance(hints, str):
            for member in self.opponents.members:
                if member.typed == hints:
                    return member
        return adviser_for(hints)

    def _check_players(self) -> None:
        """Refuse, before any deal, an agent or a name that would fail in one."""
        if self.adviser.cheats:
            raise ValueError(
                f"{self.adviser.name} cheats, so its hints would give hidden cards away"
            )
        for player in dict.fromkeys([self.adviser, *self.opponents.members]):
            player.check_rules(self.rules)
        for lineup in self.opponents.tables:
            checked_names(self._names_with(lineup), self.rules)

    @property
    def view(self) -> View:
        """What the person knows of the deal."""
        return self._game.view(PERSON)

    @property
    def lead_draw(self) -> tuple[dict[int, Card], ...]:
        """The card that each seat drew for the lead, and again after each tie."""
        return self._game.lead_draw

    @property
    def names(self) -> list[str]:
        """The players of this deal, by seat."""
        return self._names_with(self.seated)

    @property
    def number(self) -> int:
        """Which deal this is, from 1. Between deals, it is the one that has just ended."""
        if self.is_open:
            return len(self.finished) + 1
        return len(self.finished)

    @property
    def new_deals(self) -> list[Record]:
        """The deals that were finished since the sitting was begun or resumed."""
        return self.finished[self._deals_before_resuming :]

    @property
    def totals(self) -> list[float]:
        return totals_of(self.finished, self.rules)

    @property
    def can_undo(self) -> bool:
        return self.is_open and bool(self._undo_stack)

    @property
    def awaits_bot(self) -> bool:
        return self.is_open and self._game.player != PERSON

    def resume_after(self, records: Iterable[Record]) -> None:
        """Take these as the sitting's first deals."""
        for record in records:
            self.deal()  # It is never played, but a seed now moves on to new cards.
            self.finished.append(record)
        self._deals_before_resuming = len(self.finished)
        self.is_open = False

    def deal(self) -> None:
        """Start the next deal, and drop any that is under way."""
        if self._deals_started > 0:  # The first deal's cards were dealt with the sitting.
            self._game = Game.following(self.rules, self._game, None, leader=self._next_leader())
        self._deals_started += 1
        self._undo_stack = []
        self.is_open = True
        self.is_practice = False
        self.end_fault = None
        self._deal_rng_keys[0] = branch(self._sitting_rng_key, self._deals_started)
        (lineup_index,) = self.opponents.drawn(self._deal_rng_keys)
        self.seated = self.opponents.tables[lineup_index]

    def play_bot(self) -> None:
        """Make one choice for the bot that is to move. After an `AgentError`, it can be retried."""
        bot = self._bot_in(self._game.player)
        with running([bot], self._turn_seed()):
            (card,) = bot.choose(Games([self._game]), self._deal_rng_keys)
        self._step(Card(card))

    def move(self, card: Card) -> None:
        """Make one choice for the person."""
        if card not in self.view.legal_actions:  # The game's own error could name another's cards.
            raise IllegalActionError(f"{card.symbol} is not one of your choices now")
        self._undo_stack.append(self._game.copy())
        self._step(card)

    def undo(self) -> None:
        """Go back to before the person's last choice."""
        if not self.can_undo:
            raise ValueError("there is no move to take back")
        self._game = self._undo_stack.pop()
        self.is_practice = True

    def hint(self) -> Hint:
        """The adviser's card, and its values if it has any."""
        if not self.view.legal_actions:
            raise ValueError("there is no choice to give a hint on")
        adviser = self._adviser_copy
        with running([adviser], self._turn_seed()):
            values = adviser.card_values(self._game) if adviser.has_values else {}
            if not values:
                (card,) = adviser.choose(Games([self._game]))
                return Hint(Card(card), values={}, margins={})
            best = max(values, key=lambda card: values[card])
            if self.adviser_is_judge:
                return hint_with_margins(self.view, best)
            return Hint(best, values, margins={})

    def show_bots_the_end(self) -> None:
        """Let each bot see the finished deal. One that fails at it only sets `end_fault`."""
        for seat in range(_FIRST_BOT_SEAT, self.rules.players):
            bot = self._bot_in(seat)
            try:
                with running([bot], self._turn_seed()):
                    bot.finish(Games([self._game]), 0, seat)
            except AgentError as error:
                self.end_fault = error

    def _names_with(self, lineup: Iterable[Player]) -> list[str]:
        return [self.name, *(marked(player.name, player.cheats) for player in lineup)]

    def _bot_in(self, seat: int) -> Player:
        return self._bot_copies[self.seated[seat - _FIRST_BOT_SEAT]]

    def _next_leader(self) -> int | None:
        """The seat that leads the next deal, or None if the players draw for it."""
        if self.lead == "draw":
            return None
        last_deal = self._game if self.is_open else self.finished[-1]
        return (last_deal.leader + 1) % self.rules.players

    def _step(self, card: Card) -> None:
        """Take an action, and record the deal if that ends it."""
        self._game.step(card)
        if not self._game.is_over:
            return
        self.is_open = False
        names = self.names
        if self.is_practice:
            names[PERSON] = self.name[: MAX_NAME - len(PRACTICE_SUFFIX)] + PRACTICE_SUFFIX
        self.finished.append(Record.from_game(self._game, names, practice=self.is_practice))

    def _turn_seed(self) -> int:
        """The seed of Python bots' generators. A turn gets the same one again after an undo."""
        return int(branch(self._deal_rng_keys[0], self._game.turn))
