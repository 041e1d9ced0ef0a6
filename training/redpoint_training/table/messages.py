"""What the front end may ask for. Agents are named only by their keys in the room's list."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from redpoint_env.game.cards import DECK_SIZE
from redpoint_env.game.rules import MAX_PLAYERS
from redpoint_training.table.sheets import Setup

LARGEST_FILE = 2_000_000  # In bytes, of records to open.
LARGEST_MESSAGE = 3_000_000  # It holds such a file in base 64.
MOST_DEALS = 1000  # That a host plays, and that it reads from a file.

Names = Annotated[list[str], Meta(min_length=1, max_length=MAX_PLAYERS)]


class Message(Struct, tag=str.lower, tag_field="do", forbid_unknown_fields=True):
    pass


class Change(Message, kw_only=True):
    """It is carried out only if `version` is still the state's, so never twice.

    The bots then play on before the reply: up to the person's move, or only `bots` choices.
    """

    version: int
    bots: Annotated[int, Meta(ge=0, le=DECK_SIZE)] | None = None


class Move(Change):
    card: Annotated[int, Meta(ge=0, lt=DECK_SIZE)]


class Undo(Change):
    pass


class Go(Change):
    """Let the bots play on, or ask one that failed once more."""


class Deal(Change):
    pass


class Seating(Change):
    """It does not depend on the position, so any `version` will do."""


class Resume(Seating):
    sitting: str


class Rejoin(Seating):
    """A state's `rejoin`, which a page sends back when it finds the table started again."""

    run: str
    start: str
    setup: Setup
    rules: str


class Sit(Seating):
    agents: Names
    rules: dict[str, Any]
    lead: str


class State(Message):
    """The reply is empty if `version` is still the state's."""

    version: int | None = None


class Hint(Message):
    pass


class Beliefs(Message):
    pass


class Review(Message):
    """The reply has `later` while the deal is still being judged."""


class Fault(Message):
    """The traceback of a bot that failed. It may name its cards, so it is not in the state."""


class Scores(Message):
    pass


class Download(Message):
    """The game that was watched on a shelf, or else all the person's own."""

    shelf: str | None = None


class Replay(Message):
    shelf: str
    game: Annotated[int, Meta(ge=1)]


class Watch(Message):
    agents: Names
    rules: dict[str, Any]


class Open(Message):
    file: Annotated[bytes, Meta(max_length=LARGEST_FILE)]


Changing = Move | Undo | Go | Deal | Resume | Rejoin | Sit
Asking = State | Hint | Beliefs | Review | Fault | Scores | Download | Replay | Watch | Open
