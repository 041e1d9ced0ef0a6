"""Playing in the terminal: asking for cards and commands, until the person stops."""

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
from redpoint_training.table.sittings.manager import DEFAULT_LEAD, DEFAULT_VS, SittingManager
from redpoint_training.table.sittings.score_sheets import PERSON, ScoreSheet
from redpoint_training.table.sittings.store import RecordOption
from redpoint_training.table.terminal.answers import (
    NO,
    YES,
    card_in,
    command_in,
    listed_choices,
    normalised,
)
from redpoint_training.table.terminal.screen import Screen
from redpoint_training.table.words import terminal_phrases

_QUEEN_RANK = 12


class _Quit(Exception):
    """The person asked to stop."""


def play(
    vs: OpponentsLike = DEFAULT_VS,
    *,
    deals: int | None = None,
    rules: RulesLike = None,
    lang: str | None = None,
    hints: AgentLike | None = None,
    record: RecordOption = None,
    name: str = "human",
    seed: Seed = None,
    lead: str = DEFAULT_LEAD,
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
    screen = Screen(terminal_phrases(lang))
    if sys.stdin is None:
        raise ValueError("play reads your cards from standard input, which is closed")
    manager = SittingManager(
        vs, deals=deals, rules=rules, hints=hints, record=record, name=name, seed=seed, lead=lead
    )
    prompt = _Prompt(manager, screen)
    try:
        prompt.welcome()
        while manager.has_deals_left:
            prompt.play_deal()
    except (_Quit, EOFError, KeyboardInterrupt):
        pass
    except AgentError:
        prompt.farewell()
        raise
    prompt.farewell()
    return manager.finished


class _Prompt:
    """The conversation with the person. A `key` names a phrase in words.toml."""

    def __init__(self, manager: SittingManager, screen: Screen) -> None:
        self._manager = manager
        self._screen = screen
        self._put_back: str | None = None  # An answer that was meant for the next question.

    # Before the first deal.

    def welcome(self) -> None:
        """Say where the deals are kept, offer an earlier sitting, and give the rules."""
        manager = self._manager
        screen = self._screen
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  (With it, input() can rub out a wide character.)
        screen.say("title")
        if manager.store.path:
            screen.say("keptIn", printable(manager.store.path))
        if manager.is_first_visit:
            screen.say("easierFlags")
        self._offer_earlier_sitting()
        if manager.sitting.rules != Rules():
            screen.say_list("houseRules", [str(manager.sitting.rules)])
        screen.show_help(manager.sitting.view)

    def _offer_earlier_sitting(self) -> None:
        """Offer to go on with a sitting that fits the options. The latest is named in any case."""
        manager = self._manager
        if not manager.other_sheets:
            return
        offered = manager.sheet_to_offer
        if offered is not None and not manager.fits_options(offered):
            offered = None
        latest = manager.other_sheets[0]
        if latest is not offered:
            self._screen.say("earlier", *latest.summary)
            self._screen.say(*latest.how_to_resume)
        if offered is not None:
            self._screen.say("earlier", *offered.summary)
            if self._wants_to_resume():
                self._resume(offered)

    def _wants_to_resume(self) -> bool:
        while True:
            answer = self._ask("askGoOn")
            if answer in YES:
                return True
            if answer in NO:
                return False
            if command_in(answer) == "quit":
                raise _Quit
            if not sys.stdin.isatty():  # A script of moves does not expect this question.
                self._put_back = answer
                return False

    def _resume(self, sheet: ScoreSheet) -> None:
        try:
            self._manager.resume(sheet)
        except (ValueError, AgentError) as error:  # Today's adviser may not know its rules.
            self._screen.say("cannotGoOn", printable(error))

    # A deal.

    def play_deal(self) -> None:
        """Play one deal, from its opening to its settlement."""
        manager = self._manager
        sitting = manager.sitting
        screen = self._screen
        if manager.finished:
            self._wait_for_next_deal()
        sitting.deal()
        screen.start_deal(sitting.number, sitting.names, sitting.lead_draw, sitting.view)
        while sitting.is_open:
            if sitting.awaits_bot:
                manager.play_bot()
            else:
                manager.move(self._ask_for_card(sitting.view))
            screen.show_new_turns(sitting.view)
        screen.show_settlement(sitting.number, sitting.view, sitting.totals)
        if sitting.end_fault:
            screen.say("endFault")
            screen.show(printable(sitting.end_fault))
        self._report_unkept_deals("notKeptYet")

    def _wait_for_next_deal(self) -> None:
        self._screen.show()
        while True:
            answer = self._ask("askNext")
            command = command_in(answer)
            if answer in YES:
                return
            if answer in NO or command == "quit":
                raise _Quit
            if command in ("help", "piles"):
                self._run_command(self._manager.sitting.view, answer)

    def _ask_for_card(self, view: View) -> Card:
        """Ask until the answer is a legal card, and carry out any commands on the way."""
        choices = listed_choices(view)
        if view.pending is not None:
            question = "askTarget"
        elif len(choices) == 1:
            question = "askLast"
        else:
            question = "askCard"
        self._screen.show_choices(view)
        while True:
            answer = self._ask(question)
            card = card_in(answer, choices)
            if card is None:
                if answer:
                    self._run_command(view, answer)
            elif card in choices:
                return card
            else:
                self._say_why_illegal(view, card)

    def _say_why_illegal(self, view: View, card: Card) -> None:
        if view.pending is not None:
            self._screen.say("notATarget", view.pending.symbol, card.symbol)
        elif card in view.hand:
            self._screen.say("mustCapture", card.symbol)
        else:
            self._screen.say("notInHand", card.symbol)

    def _run_command(self, view: View, answer: str) -> None:
        """Carry out an answer that is no card, or say that it is no command either."""
        screen = self._screen
        command = command_in(answer)
        queens = [card.name for card in view.legal_actions if card.rank == _QUEEN_RANK]
        if answer == "q" and queens:
            screen.say("queenOrQuit", screen.phrase("or").join(queens))
        elif command == "quit":
            raise _Quit
        elif command == "hint":
            self._give_hint()
        elif command == "piles":
            screen.show_piles(view)
        elif command == "help":
            screen.show_help(view)
        else:
            screen.say("notUnderstood", shown(answer))

    def _give_hint(self) -> None:
        sitting = self._manager.sitting
        try:
            hint = sitting.hint()
        except AgentError as error:
            self._screen.say("noHint", sitting.adviser.label, printable(error))
            return
        self._screen.show_hint(sitting.adviser.label, sitting.view, hint)
        if sitting.adviser_is_judge:
            self._screen.say("byJudge")
            self._screen.say("margins")

    # After the last deal.

    def farewell(self) -> None:
        """Give the totals, make sure of the file, and say how to review it."""
        manager = self._manager
        sitting = manager.sitting
        store = manager.store
        self._screen.show()
        if sitting.is_open:
            self._screen.say("dropped")
        if manager.finished:
            self._screen.show_totals(len(sitting.finished), sitting.totals)
        self._retry_unkept_deals()
        if manager.finished and store.path and not store.unkept:
            command = shlex.join(["redpoint", "review", str(store.path), "--seat", str(PERSON)])
            self._screen.say_list("toReview", [printable(command)])

    def _retry_unkept_deals(self) -> None:
        """Let the person put the file right before the deals that wait for it are lost."""
        store = self._manager.store
        store.flush()
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            while store.unkept and sys.stdin.isatty():
                self._report_unkept_deals("notKeptYet")
                if self._ask("askSave") not in YES:
                    break
                store.flush()
        self._report_unkept_deals("notKeptAtAll")

    def _report_unkept_deals(self, key: str) -> None:
        unkept = self._manager.store.unkept
        if unkept:
            cause = self._screen.phrase(unkept.cause, unkept.detail)
            self._screen.say(key, unkept.deals, unkept.file, cause)

    def _ask(self, key: str) -> str:
        """Put a question, and return the person's answer."""
        if self._put_back is not None:
            answer = self._put_back
            self._put_back = None
            return answer
        question = self._screen.phrase("labelled", self._screen.phrase(key), "")
        try:
            return normalised(input(question))
        except UnicodeDecodeError:  # Backspace can leave half a Chinese character behind.
            return "\N{REPLACEMENT CHARACTER}"
