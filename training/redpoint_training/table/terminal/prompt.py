"""The terminal's side of a sitting: asking, until the person stops."""

import contextlib
import shlex
import sys

from redpoint_env import AgentError, AgentLike, Card, Rules, View
from redpoint_env.game.rules import RulesLike
from redpoint_env.records import Record
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import Seed
from redpoint_env.util.text import printable
from redpoint_training.table.room import USUAL_LEAD, USUAL_VS, Room
from redpoint_training.table.sheets import PERSON, Sheet
from redpoint_training.table.store import RecordOption
from redpoint_training.table.terminal.answers import NO, YES, card_in, cleaned, command_in, listed
from redpoint_training.table.terminal.screen import Screen
from redpoint_training.table.words import terminal_words

_QUEEN = 12


class _Leaving(Exception):
    """The person asked to stop."""


def play(
    vs: OpponentsLike = USUAL_VS,
    *,
    deals: int | None = None,
    rules: RulesLike = None,
    lang: str | None = None,
    hints: AgentLike | None = None,
    record: RecordOption = None,
    name: str = "human",
    seed: Seed = None,
    lead: str = USUAL_LEAD,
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
        record: A file to add each deal to as it ends. By default it is `games.jsonl` in your
            data folder, and False keeps none.
        name: Your name in the records.
        seed: Which cards.
        lead: "draw" for it in each deal, or "pass" it on to the next seat.

    >>> finished = play("counter", lang="en", record=False)  # doctest: +ELLIPSIS
    Pick Red Points
    ...
    """
    screen = Screen(terminal_words(lang))
    if sys.stdin is None:
        raise ValueError("play reads your cards from standard input, which is closed")
    room = Room(
        vs, deals=deals, rules=rules, hints=hints, record=record, name=name, seed=seed, lead=lead
    )
    prompt = _Prompt(room, screen)
    try:
        prompt.welcome()
        while room.has_deals_left:
            prompt.play_deal()
    except (_Leaving, EOFError, KeyboardInterrupt):
        pass
    except AgentError:
        prompt.farewell()
        raise
    prompt.farewell()
    return room.finished


class _Prompt:
    def __init__(self, room: Room, screen: Screen) -> None:
        self._room, self._screen = room, screen
        self._typed_ahead: list[str] = []

    def welcome(self) -> None:
        room, screen = self._room, self._screen
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  (With it, input() can rub out a wide character.)
        screen.say("title")
        if room.store.path:
            screen.say("keptIn", printable(room.store.path))
        if room.is_first_visit:
            screen.say("easierFlags")
        self._offer_to_go_on()
        if room.sitting.rules != Rules():
            screen.say_listed("houseRules", [str(room.sitting.rules)])
        screen.help(room.sitting.view)

    def _offer_to_go_on(self) -> None:
        """Only a sitting that has what was just typed is offered. The latest is always named."""
        room, screen = self._room, self._screen
        offered = room.earlier if room.earlier and room.fits(room.earlier) else None
        for latest in room.others[:1]:
            if latest is not offered:
                screen.say("earlier", *latest.summary)
                screen.say(*latest.way_back)
        if offered:
            screen.say("earlier", *offered.summary)
            if self._goes_on():
                self._resume(offered)

    def _resume(self, sheet: Sheet) -> None:
        try:
            self._room.resume(sheet)
        except (ValueError, AgentError) as error:  # Today's adviser may not know its rules.
            self._screen.say("cannotGoOn", printable(error))

    def _goes_on(self) -> bool:
        while (answer := self._ask("askGoOn")) not in (*YES, *NO):
            if command_in(answer) == "quit":
                raise _Leaving
            if not sys.stdin.isatty():  # A script of moves does not expect this question.
                self._typed_ahead.append(answer)
                break
        return answer in YES

    def play_deal(self) -> None:
        room, sitting, screen = self._room, self._room.sitting, self._screen
        if room.finished:
            self._wait_for_next_deal()
        sitting.deal()
        screen.opening(sitting.number, sitting.names, sitting.lead_draw, sitting.view)
        while sitting.is_open:
            if sitting.awaits_bot:
                room.play_bot()
            else:
                room.move(self._choose(sitting.view))
            screen.moves(sitting.view)
        screen.settlement(sitting.number, sitting.view, sitting.totals)
        if sitting.end_fault:
            screen.say("endFault")
            screen.show(printable(sitting.end_fault))
        self._tell_of_unkept("notKeptYet")

    def farewell(self) -> None:
        room, sitting, screen = self._room, self._room.sitting, self._screen
        screen.show()
        if sitting.is_open:
            screen.say("dropped")
        if room.finished:
            screen.totals(len(sitting.finished), sitting.totals)
        self._keep_at_last()
        if room.finished and room.store.path and not room.store.unkept:
            command = ["redpoint", "review", str(room.store.path), "--seat", str(PERSON)]
            screen.say_listed("toReview", [printable(shlex.join(command))])

    def _keep_at_last(self) -> None:
        """Deals that are not kept by now would be lost, so a person may put things right first."""
        store = self._room.store
        store.catch_up()
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            while store.unkept and sys.stdin.isatty():
                self._tell_of_unkept("notKeptYet")
                if self._ask("askSave") not in YES:
                    break
                store.catch_up()
        self._tell_of_unkept("notKeptAtAll")

    def _tell_of_unkept(self, key: str) -> None:
        if unkept := self._room.store.unkept:
            cause = self._screen.words(unkept.cause, unkept.detail)
            self._screen.say(key, unkept.deals, unkept.file, cause)

    def _ask(self, key: str) -> str:
        if self._typed_ahead:
            return self._typed_ahead.pop()
        try:
            return cleaned(input(self._screen.words("labelled", self._screen.words(key), "")))
        except UnicodeDecodeError:  # Backspace can leave half a Chinese character behind.
            return "\ufffd"

    def _wait_for_next_deal(self) -> None:
        self._screen.show()
        while (answer := self._ask("askNext")) not in YES:
            if command_in(answer) == "quit" or answer in NO:
                raise _Leaving
            if command_in(answer) in ("help", "piles"):
                self._obey(self._room.sitting.view, answer)

    def _choose(self, view: View) -> Card:
        legal = listed(view)
        prompt = "askLast" if len(legal) == 1 else "askCard"
        self._screen.question(view)
        while True:
            answer = self._ask(prompt if view.pending is None else "askTarget")
            card = card_in(answer, legal)
            if card is not None and card in legal:
                return card
            if card is not None and view.pending is not None:
                self._screen.say("notATarget", view.pending.symbol, card.symbol)
            elif card is not None:
                self._screen.say("mustCapture" if card in view.hand else "notInHand", card.symbol)
            elif answer:
                self._obey(view, answer)

    def _obey(self, view: View, answer: str) -> None:
        command, screen = command_in(answer), self._screen
        queens = [card.name for card in view.legal_actions if card.rank == _QUEEN]
        if answer == "q" and queens:
            screen.say("queenOrQuit", screen.words("or").join(queens))
        elif command == "quit":
            raise _Leaving
        elif command == "hint":
            self._hint()
        elif command == "piles":
            screen.piles(view)
        elif command == "help":
            screen.help(view)
        else:
            screen.say("notUnderstood", shown(answer))

    def _hint(self) -> None:
        sitting = self._room.sitting
        try:
            hint = sitting.hint()
        except AgentError as error:
            self._screen.say("noHint", sitting.adviser.label, printable(error))
        else:
            self._screen.hint(sitting.adviser.label, sitting.view, hint)
            if self._room.hints is None:
                self._screen.say("byJudge")
                self._screen.say("margins")
