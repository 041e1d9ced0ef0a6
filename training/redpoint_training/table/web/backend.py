"""Answering the front end's messages, for the server and the widget alike.

While a deal is open, every answer is made from the person's `View`, and from nothing hidden.
"""

import secrets
import threading
from collections.abc import Sequence

import msgspec

from redpoint_env import AgentError, Card, Games
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.records import Record
from redpoint_env.records.lines import format_line
from redpoint_env.seats.labels import marked
from redpoint_env.seats.playing import play_out
from redpoint_training.table.sittings.manager import SittingManager
from redpoint_training.table.sittings.score_sheets import PERSON, ScoreSheet
from redpoint_training.table.web import messages
from redpoint_training.table.web.replies import JsonObject
from redpoint_training.table.web.replies.advice import beliefs_data, hint_data
from redpoint_training.table.web.replies.deal_review import DealReviewer
from redpoint_training.table.web.replies.errors import REFUSALS, error_reply, traceback_text
from redpoint_training.table.web.replies.scores import all_records, scores_data
from redpoint_training.table.web.replies.state import state_data
from redpoint_training.table.web.shelves import Shelves
from redpoint_training.table.web.uploads import open_upload

_WATCHED_PREFIX = "watched-"  # It begins the key of a shelf that holds a game between bots.
_FIRST_GAME = 1


class Backend:
    """Carries out messages on a person's sittings, one at a time. Making one starts a deal.

    Several pages may show the same table. Each change raises `version`, and a page sends back the
    last one that it saw, so a page that is behind cannot move.
    """

    def __init__(self, manager: SittingManager) -> None:
        self.manager = manager
        # Both are random, so that a page that was left open cannot take this run for its own.
        self.version = secrets.randbits(40)
        self._run_id = secrets.token_hex(4)
        self._lock = threading.Lock()
        self._reviewer = DealReviewer()
        # A replay needs values, so the judge takes the place of an adviser that has none.
        self._shelves = Shelves(manager.hints if manager.sitting.adviser.has_values else None)
        self._bot_traceback: str | None = None  # Of a bot that is to move, and has failed.

        manager.sitting.deal()
        try:
            self._play_bots(most_choices=None)
        except AgentError as error:
            self._bot_traceback = traceback_text(error)

    def answer(self, message: bytes) -> JsonObject:
        """The reply to a message in JSON. One that is refused gets an `error`, and changes nothing.

        Each message is a chance to write any deals that could not be written before. For as long
        as there are some, the reply has `unkept`.
        """
        with self._lock:
            store = self.manager.store
            store.flush()
            try:
                reply = self._dispatch(message)
            except REFUSALS as error:
                reply = error_reply(error) | {"state": self.state()}
            if store.unkept:
                reply["unkept"] = store.unkept._asdict()
            return reply

    def state(self) -> JsonObject:
        """All that the front end shows of the deal in play."""
        return state_data(
            self.manager,
            version=self.version,
            run_id=self._run_id,
            is_stalled=self._is_stalled(),
            can_deal=self._can_deal(),
        )

    def _dispatch(self, encoded: bytes) -> JsonObject:
        message = msgspec.json.decode(encoded, type=messages.AnyChange | messages.AnyQuestion)
        if not isinstance(message, messages.Change):
            return self._answer_question(message)
        if message.version == self.version or isinstance(message, messages.ChangeOfSitting):
            self._carry_out(message)
        return {"state": self.state()}

    # Changes.

    def _carry_out(self, change: messages.Change) -> None:
        """Make a change, and then let the bots play on."""
        match change:
            case messages.Move():
                self.manager.move(Card(change.card))
            case messages.Undo():
                self.manager.sitting.undo()
            case messages.Go():
                pass
            case messages.Deal():
                if not self._can_deal():
                    raise ValueError("there is no next deal now")
                self.manager.sitting.deal()
            case messages.ChangeOfSitting():
                has_changed = self._change_sitting(change)
                if not has_changed:
                    return
                self.manager.sitting.deal()
        self.version += 1
        self._bot_traceback = None
        try:
            self._play_bots(most_choices=change.bots)
        except (AgentError, KeyboardInterrupt) as error:  # A notebook can interrupt a slow bot.
            self._bot_traceback = traceback_text(error)

    def _change_sitting(self, change: messages.ChangeOfSitting) -> bool:
        """Put another sitting in play, and say whether there is one now."""
        manager = self.manager
        if self._has_played_most_deals():
            raise ValueError(f"a table plays at most {messages.MOST_DEALS:,} deals a run")
        match change:
            case messages.Sit():
                manager.new_sitting(change.agents, change.rules, change.lead)
            case messages.Resume():
                sheet = manager.sheets.get(change.sitting)
                if sheet is None:
                    raise ValueError("there is no such sitting to go on with")
                if sheet is manager.sheet:  # Another page asked first.
                    return False
                manager.resume(sheet)
            case messages.Rejoin():
                remembered = ScoreSheet(change.setup, as_rules(change.rules))
                return manager.rejoin(remembered, change.start)
        return True

    def _play_bots(self, most_choices: int | None) -> None:
        """Let the bots play up to the person's move or the deal's end, or for so many choices."""
        choices_made = 0
        while self.manager.sitting.awaits_bot:
            if most_choices is not None and choices_made >= most_choices:
                break
            self.manager.play_bot()
            choices_made += 1

    def _is_stalled(self) -> bool:
        return self._bot_traceback is not None

    def _has_played_most_deals(self) -> bool:
        return len(self.manager.finished) >= messages.MOST_DEALS

    def _can_deal(self) -> bool:
        """Whether the next deal may start. One that a bot has stalled may be given up."""
        if self.manager.sitting.is_open and not self._is_stalled():
            return False
        return self.manager.has_deals_left and not self._has_played_most_deals()

    # Questions. An answer about the position has the `version` that it is true of.

    def _answer_question(self, question: messages.AnyQuestion) -> JsonObject:
        sitting = self.manager.sitting
        match question:
            case messages.State():
                if question.version == self.version:
                    return {}
                return {"state": self.state()}
            case messages.Hint():
                return {"hint": hint_data(sitting.hint(), sitting.view), "version": self.version}
            case messages.Beliefs():
                return {"beliefs": beliefs_data(sitting.view), "version": self.version}
            case messages.Review():
                return self._review_reply()
            case messages.Fault():
                return {"fault": self._bot_traceback, "version": self.version}
            case messages.Scores():
                return {"scores": scores_data(self.manager)}
            case messages.Download():
                return {"records": self._records_to_download(question.shelf)}
            case messages.Replay():
                return self._replay_reply(question.shelf, question.game)
            case messages.Watch():
                record = self._play_watched_game(question.agents, question.rules)
                shelf = _WATCHED_PREFIX + secrets.token_hex(4)
                self._shelves.put({_FIRST_GAME: record}, shelf)
                return self._replay_reply(shelf, _FIRST_GAME)
            case messages.Open():
                upload = open_upload(question.file)
                shelf = self._shelves.put(dict(enumerate(upload.games, _FIRST_GAME)))
                return self._replay_reply(shelf, _FIRST_GAME) | {"notice": upload.notice}

    def _review_reply(self) -> JsonObject:
        sitting = self.manager.sitting
        if sitting.is_open:  # The next deal has overtaken the question.
            return {"review": None}
        review = self._reviewer.review(sitting.new_deals)
        if review is None:
            return {"later": True}
        return {"review": review, "version": self.version}

    def _records_to_download(self, shelf: str | None) -> str:
        if shelf is None:
            return all_records(self.manager)
        return format_line(self._shelves.record(shelf, _FIRST_GAME)).decode()

    def _replay_reply(self, shelf: str, number: int) -> JsonObject:
        """A game to step through. A sitting's id is a shelf too, with its deals in their order."""
        about: JsonObject = {"watched": shelf.startswith(_WATCHED_PREFIX)}
        sheet = self.manager.sheets.get(shelf)
        if sheet is not None:
            self._shelves.put(dict(enumerate(sheet.deals, _FIRST_GAME)), shelf)
            about["person"] = PERSON
        return {"replay": self._shelves.replay_data(shelf, number) | about}

    def _play_watched_game(self, agents: Sequence[str], house_rules: RulesLike) -> Record:
        rules = as_rules(house_rules)
        players = self.manager.players_named(agents)
        if len(players) != rules.players:
            raise ValueError(f"{rules.players} players need as many agents, not {len(players)}")
        seed = self.manager.next_seed()
        games = Games.dealt(1, seed, rules)
        game = play_out(games, [player.fresh() for player in players], seed, first=0)[0]
        return Record.from_game(game, [marked(player.name, player.cheats) for player in players])
