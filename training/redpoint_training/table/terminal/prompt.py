"""The terminal's side of a sitting: asking, until the person stops."""

import contextlib
import os
import shlex
import sys
from collections.abc import Sequence

from redpoint_env import AgentError, AgentLike, Card, Rules, View
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.records import Record, RecordWriter
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed
from redpoint_env.util.text import printable
from redpoint_training.analysis.judge import Judge
from redpoint_training.arena.entrants import Entrant
from redpoint_training.table.sitting import PERSON, Sitting
from redpoint_training.table.terminal.answers import NO, YES, card_in, cleaned, command_in, listed
from redpoint_training.table.terminal.phrases import Phrases, phrases_for
from redpoint_training.table.terminal.screen import Screen

_QUEEN = 12


class _Leaving(Exception):
    """The person asked to stop."""


def play(
    vs: OpponentsLike = "expert",
    *,
    deals: int | None = None,
    rules: RulesLike = None,
    lang: str | None = None,
    hints: AgentLike | None = None,
    record: StrPath | None = None,
    name: str = "human",
    seed: Seed = None,
    lead: str = "draw",
) -> list[Record]:
    """Play against bots on standard input and output, and return the finished deals.

    Quitting, the end of input and Ctrl-C all drop only the deal in play.

    Args:
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: Stop after so many. By default it asks.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        lang: "en" or "zh-TW". By default, the locale's.
        hints: An agent to give hints. By default `expert` judges, as in `review`.
        record: A file to add each deal to as it ends.
        name: Your name in the records.
        seed: Which cards.
        lead: "draw" for it in each deal, or "pass" it on to the next seat.

    >>> records = play("counter", deals=1)  # doctest: +SKIP
    """
    rules, phrases = as_rules(rules), phrases_for(lang)
    deals = None if deals is None else whole_number("deals", deals, 1)
    if sys.stdin is None:
        raise ValueError("play reads your cards from standard input, which is closed")
    sitting = Sitting(vs, rules, hints, name, seed, lead)
    prompt = _Prompt(sitting, Screen(phrases, []))
    with contextlib.nullcontext() if record is None else RecordWriter(record) as writer:
        if writer is not None:
            sitting.keep = writer.write
        prompt.welcome()
        try:
            while len(sitting.finished) != deals:
                prompt.play_deal()
        except (_Leaving, EOFError, KeyboardInterrupt):
            pass
        except AgentError:
            prompt.farewell(record)
            raise
    prompt.farewell(record)
    return sitting.finished


def _labels(opponents: Sequence[Entrant], phrases: Phrases) -> list[str]:
    """What each seat is called on the screen. Namesakes get a letter each."""
    names = [phrases.you, *(printable(each.name) for each in opponents)]
    labels = [phrases.you]
    for seat, each in enumerate(opponents, 1):
        label = names[seat] + f"-{'ABC'[seat - 1]}" * (names.count(names[seat]) > 1)
        labels.append(phrases.cheats.format(label) if each.cheats else label)
    return labels


class _Prompt:
    def __init__(self, sitting: Sitting, screen: Screen) -> None:
        self._sitting, self._rules = sitting, sitting.rules
        self._screen, self._phrases = screen, screen.phrases

    def welcome(self) -> None:
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  (With it, input() can rub out a wide character.)
        self._screen.say(self._phrases.welcome)
        if self._rules != Rules():
            self._screen.say(self._phrases.house_rules.format(self._rules))
        self._screen.help(self._rules)

    def play_deal(self) -> None:
        sitting, screen = self._sitting, self._screen
        if sitting.number:
            self._wait_for_next_deal()
        sitting.deal()
        screen.names = _labels(sitting.seated, self._phrases)
        screen.opening(sitting.number, sitting.lead_draw, sitting.view)
        while True:
            sitting.advance(lambda: screen.moves(sitting.view))
            if not sitting.is_open:
                break
            sitting.move(self._choose(sitting.view))
            screen.moves(sitting.view)
        screen.settlement(sitting.number, sitting.view, sitting.totals)

    def farewell(self, path: StrPath | None) -> None:
        screen, phrases, finished = self._screen, self._phrases, self._sitting.finished
        screen.say()
        if self._sitting.is_open:
            screen.say(phrases.dropped)
        if finished:
            screen.totals(len(finished), self._sitting.totals)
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
                self._screen.piles(self._sitting.view)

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
            self._hint()
        elif command == "piles":
            self._screen.piles(view)
        elif command == "help":
            self._screen.help(self._rules)
        else:
            self._screen.say(self._phrases.not_understood.format(shown(answer)))

    def _hint(self) -> None:
        adviser = self._sitting.adviser
        try:
            best, values = self._sitting.hint()
        except AgentError as error:
            fault = printable(error)
            self._screen.say(self._phrases.no_hint.format(agent=adviser.label, fault=fault))
        else:
            self._screen.hint(adviser.label, best, values)
            if isinstance(adviser.agent, Judge):
                self._screen.say(self._phrases.judged)
