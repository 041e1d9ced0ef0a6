"""One person's sitting: deal after deal, until they stop."""

import contextlib
import os
import shlex
import sys
from collections.abc import Sequence

import numpy as np

from redpoint_agents.reseeding import seeded_chance
from redpoint_env import AgentError, AgentLike, Card, Game, Rules, View
from redpoint_env.core.cards import MAX_PLAYERS
from redpoint_env.core.generator import branch
from redpoint_env.game.deal import next_game
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.records import Record, RecordWriter
from redpoint_env.records.record import checked_names
from redpoint_env.seats.agents import announce_rules, own_copy, reset_agent
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_env.util.text import printable
from redpoint_training.arena.entrants import Entrant, enter, marked
from redpoint_training.table.terminal.answers import NO, YES, card_in, cleaned, command_in, listed
from redpoint_training.table.terminal.phrases import Phrases, phrases_for
from redpoint_training.table.terminal.screen import Screen

PERSON = 0  # The person's seat. The draw for the lead decides the order of play.
_QUEEN = 12


class _Leaving(Exception):
    """The person asked to stop."""


def play(
    vs: OpponentsLike = "expert",
    *,
    deals: int | None = None,
    rules: RulesLike = None,
    lang: str | None = None,
    hints: AgentLike = "expert",
    record: StrPath | None = None,
    name: str = "human",
    seed: Seed = None,
) -> list[Record]:
    """Play against bots on standard input and output, and return the finished deals.

    Quitting, the end of input and Ctrl-C all drop only the deal in play.

    Args:
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: Stop after so many. By default it asks.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        lang: "en" or "zh-TW". By default, the locale's.
        hints: The agent that gives hints.
        record: A file to add each deal to as it ends.
        name: Your name in the records.
        seed: Which cards.

    >>> records = play("counter", deals=1)  # doctest: +SKIP
    """
    rules, phrases = as_rules(rules), phrases_for(lang)
    deals = None if deals is None else whole_number("deals", deals, 1)
    if sys.stdin is None:
        raise ValueError("play reads your cards from standard input, which is closed")
    opponents = Lineup(vs, rules, enter)
    # One agent in both roles gives its notice about other rules once.
    seated = [each for each in opponents.members if isinstance(hints, str) and each.spec == hints]
    adviser = seated[0] if seated else enter(hints)
    if adviser.cheats:
        raise ValueError(f"{adviser.name} cheats, so its hints would give hidden cards away")
    for table in opponents.tables:
        checked_names(_recorded_names(name, table), rules)
    sitting = _Sitting(rules, opponents, adviser, Screen(phrases, []), seed)
    finished: list[Record] = []
    with contextlib.nullcontext() if record is None else RecordWriter(record) as writer:
        sitting.welcome()
        try:
            while len(finished) != deals:
                game = sitting.play_deal(len(finished) + 1)
                kept = Record.from_game(game, _recorded_names(name, sitting.seated))
                if writer is not None:
                    writer.write(kept)
                finished.append(kept)
                sitting.settle(game, finished)
        except (_Leaving, EOFError, KeyboardInterrupt):
            pass
        except AgentError:
            sitting.farewell(finished, record)
            raise
    sitting.farewell(finished, record)
    return finished


def _recorded_names(name: str, opponents: Sequence[Entrant]) -> list[str]:
    return [name, *(marked(each.name, each.cheats) for each in opponents)]


def _labels(opponents: Sequence[Entrant], phrases: Phrases) -> list[str]:
    """What each seat is called on the screen. Namesakes get a letter each."""
    names = [phrases.you, *(printable(each.name) for each in opponents)]
    labels = [phrases.you]
    for seat, each in enumerate(opponents, 1):
        label = names[seat] + f"-{'ABC'[seat - 1]}" * (names.count(names[seat]) > 1)
        labels.append(phrases.cheats.format(label) if each.cheats else label)
    return labels


def _totals(finished: Sequence[Record]) -> list[float]:
    return [sum(scores) for scores in zip(*(record.scores for record in finished), strict=True)]


class _Sitting:
    def __init__(
        self,
        rules: Rules,
        opponents: Lineup[Entrant],
        adviser: Entrant,
        screen: Screen,
        seed: Seed,
    ) -> None:
        self._rules, self._screen, self._phrases = rules, screen, screen.phrases
        announce_rules(adviser.agent, rules)
        self._adviser_name, self._adviser = printable(adviser.name), own_copy(adviser.agent)
        self._chance = stream_key(seed, "bots")
        self._game = next_game(rules, None, seed)
        self._in_play = False
        self._opponents, self.seated = opponents, opponents.tables[0]
        lineups, dice = np.zeros((1, MAX_PLAYERS), np.int8), np.zeros(1, np.uint64)
        agents = [each.fresh_agent() for each in opponents.members]
        # Asked plainly, a slow bot's turn is shown as soon as it is made.
        self._driver = Driver(rules, self._game._deal, lineups, dice, agents, plainly=True)

    def welcome(self) -> None:
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  (With it, input() can rub out a wide character.)
        self._screen.say(self._phrases.welcome)
        if self._rules != Rules():
            self._screen.say(self._phrases.house_rules.format(self._rules))
        self._screen.help(self._rules)

    def play_deal(self, number: int) -> Game:
        if number > 1:
            self._wait_for_next_deal()
            self._game = next_game(self._rules, self._game, None)
        game, self._in_play = self._game, True
        driver, screen = self._driver, self._screen
        driver.deals, driver.dice[0] = game._deal, branch(self._chance, number)
        driver.lineups = self._opponents.draw(driver.deals, driver.dice, [PERSON])
        driver.begin_games(0)
        self.seated = tuple(
            self._opponents.members[index] for index in driver.lineups[0, 1 : self._rules.players]
        )
        screen.names = _labels(self.seated, self._phrases)
        screen.opening(number, game.lead_draw, game.view(PERSON))
        with seeded_chance(int(driver.dice[0]), [*driver.agents, self._adviser]):
            reset_agent(self._adviser, number)
            while not game.is_over:
                screen.moves(game.view(PERSON))
                if game.player == PERSON:
                    game.step(self._choose(game.view(PERSON)))
                else:
                    driver.run(watch=lambda: screen.moves(game.view(PERSON)))
        self._in_play = False
        return game

    def settle(self, game: Game, finished: Sequence[Record]) -> None:
        self._screen.moves(game.view(PERSON))
        self._screen.settlement(len(finished), game.view(PERSON), _totals(finished))

    def farewell(self, finished: Sequence[Record], path: StrPath | None) -> None:
        screen, phrases = self._screen, self._phrases
        screen.say()
        if self._in_play:
            screen.say(phrases.dropped)
        if finished:
            screen.totals(len(finished), _totals(finished))
        if finished and path is not None:
            screen.say(phrases.saved.format(printable(os.fspath(path))))
            command = shlex.join(["redpoint", "review", os.fspath(path), "--seat", str(PERSON)])
            screen.say_listed(phrases.review, [printable(command)])
        elif finished:
            screen.say(phrases.not_saved)

    def _ask(self, prompt: str) -> str:
        try:
            return cleaned(input(prompt + self._phrases.colon))
        except UnicodeDecodeError:  # Backspace can leave half a Chinese character behind.
            return "\ufffd"

    def _wait_for_next_deal(self) -> None:
        self._screen.say()
        while (answer := self._ask(self._phrases.ask_next)) not in YES:
            if command_in(answer) == "quit" or answer in NO:
                raise _Leaving
            if command_in(answer) == "help":
                self._screen.help(self._rules)
            if command_in(answer) == "piles":
                self._screen.piles(self._game.view(PERSON))

    def _choose(self, view: View) -> Card:
        phrases, legal = self._phrases, listed(view)
        prompt = phrases.ask_last if len(legal) == 1 else phrases.ask_play
        self._screen.question(view)
        while True:
            answer = self._ask(prompt if view.pending is None else phrases.ask_target)
            card = card_in(answer, legal)
            if card is not None and card in legal:
                return card
            if card is not None:
                self._screen.say(self._objection(view, card))
            elif answer:
                self._obey(view, answer)

    def _objection(self, view: View, card: Card) -> str:
        if view.pending is not None:
            return self._phrases.not_a_target.format(pending=view.pending.symbol, card=card.symbol)
        phrase = self._phrases.must_capture if card in view.hand else self._phrases.not_in_hand
        return phrase.format(card.symbol)

    def _obey(self, view: View, answer: str) -> None:
        command = command_in(answer)
        queens = [card.name for card in view.legal_actions if card.rank == _QUEEN]
        if answer == "q" and queens:
            self._screen.say(self._phrases.queen_or_quit.format(self._phrases.either.join(queens)))
        elif command == "quit":
            raise _Leaving
        elif command == "hint":
            self._hint(view)
        elif command == "piles":
            self._screen.piles(view)
        elif command == "help":
            self._screen.help(self._rules)
        else:
            self._screen.say(self._phrases.not_understood.format(shown(answer)))

    def _hint(self, view: View) -> None:
        try:
            asked = self._adviser.values(view) if hasattr(self._adviser, "values") else {}
            values = {Card(card): float(value) for card, value in asked.items()}
            best = max(values, key=values.__getitem__) if values else Card(self._adviser.act(view))
        except Exception as error:  # A user's adviser must not cost the person their deal.
            fault = printable(f"{type(error).__name__}: {error}")
            self._screen.say(self._phrases.no_hint.format(agent=self._adviser_name, fault=fault))
        else:
            self._screen.hint(self._adviser_name, best, values)
