"""What the front end may ask for.

A message is a JSON object whose "do" is the name of a class here, in lower case:
{"do": "move", "version": 7, "card": 12}. It names agents only from the list that the state offers.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct

from redpoint_env.game.cards import DECK_SIZE
from redpoint_env.game.rules import MAX_PLAYERS
from redpoint_training.table.sittings.score_sheets import Setup

LARGEST_FILE = 2_000_000  # In bytes, of records to open.
LARGEST_MESSAGE = 3_000_000  # It holds such a file in base 64.
MOST_DEALS = 1000  # That one run plays, and that are opened from a file.

_AgentNames = Annotated[list[str], Meta(min_length=1, max_length=MAX_PLAYERS)]


class Message(Struct, tag=str.lower, tag_field="do", forbid_unknown_fields=True):
    """The base of all messages."""


# Changes. The reply to each has the `state`.


class Change(Message, kw_only=True):
    """A message that changes the state.

    It is carried out only if `version` is still the state's, so never twice. The bots then play
    on before the reply: up to the person's move, or for at most `bots` choices.
    """

    version: int
    bots: Annotated[int, Meta(ge=0, le=DECK_SIZE)] | None = None


class Move(Change):
    """Make the person's choice: a card to play, or a target."""

    card: Annotated[int, Meta(ge=0, lt=DECK_SIZE)]


class Undo(Change):
    """Take back the person's last choice."""


class Go(Change):
    """Let the bots play on, or ask one that failed once more."""


class Deal(Change):
    """Start the next deal."""


class ChangeOfSitting(Change):
    """A change to another sitting. It does not depend on the position, so any `version` will do."""


class Sit(ChangeOfSitting):
    """Begin a new sitting against these agents."""

    agents: _AgentNames
    rules: dict[str, Any]
    lead: str


class Resume(ChangeOfSitting):
    """Go on with the earlier sitting that has this id."""

    sitting: str


class Rejoin(ChangeOfSitting):
    """Go on with the sitting of a page that finds that the program was started again.

    The fields are the `rejoin` of the last state that the page had from the earlier run.
    """

    run: str
    start: str
    setup: Setup
    rules: str


AnyChange = Move | Undo | Go | Deal | Sit | Resume | Rejoin


# Questions, which leave the state as it is.


class State(Message):
    """Ask for the state. The reply is empty if `version` is still the state's."""

    version: int | None = None


class Hint(Message):
    """Ask for the adviser's card and values."""


class Beliefs(Message):
    """Ask where each unseen card is likely to be."""


class Review(Message):
    """Ask how the person played the last deal. The reply has `later` until it has been judged."""


class Fault(Message):
    """Ask for the traceback of a bot that failed. It may name hidden cards, so no state has it."""


class Scores(Message):
    """Ask for the score sheet of every sitting."""


class Download(Message):
    """Ask for records: the watched game that is on this shelf, or else all the person's own."""

    shelf: str | None = None


class Replay(Message):
    """Ask for a game to step through, by the key of its list in `Shelves` and its number there."""

    shelf: str
    game: Annotated[int, Meta(ge=1)]


class Watch(Message):
    """Have these agents play a game, and ask for it to step through."""

    agents: _AgentNames
    rules: dict[str, Any]


class Open(Message):
    """Send a file of records, and ask for its first game to step through."""

    file: Annotated[bytes, Meta(max_length=LARGEST_FILE)]


AnyQuestion = State | Hint | Beliefs | Review | Fault | Scores | Download | Replay | Watch | Open
