"""What the front end may ask for. Agents are named only by their keys in the host's list."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS

LARGEST_FILE = 2_000_000  # In bytes, of records to open.
LARGEST_MESSAGE = 3_000_000  # It holds such a file in base 64.
MOST_DEALS = 1000  # That a host keeps, and that it reads from a file.

Number = Annotated[int, Meta(ge=1, le=MOST_DEALS)]
Names = Annotated[list[str], Meta(min_length=1, max_length=MAX_PLAYERS)]


class Message(Struct, tag=str.lower, tag_field="do", forbid_unknown_fields=True):
    pass


class Change(Message):
    """It is carried out only if `version` is still the state's, so never twice."""

    version: int


class Move(Change):
    card: Annotated[int, Meta(ge=0, lt=DECK_SIZE)]


class Undo(Change):
    pass


class Retry(Change):
    """Ask a bot that failed once more."""


class Deal(Change):
    pass


class Sit(Change):
    agents: Names
    rules: dict[str, Any]
    lead: str


class State(Message):
    pass


class Hint(Message):
    pass


class Beliefs(Message):
    pass


class Review(Message):
    pass


class Download(Message):
    pass


class Replay(Message):
    """The deal that has just ended; or `again`, whichever story was last asked for."""

    again: bool = False


class Watch(Message):
    agents: Names
    rules: dict[str, Any]


class Open(Message):
    file: Annotated[bytes, Meta(max_length=LARGEST_FILE)]
    game: Number = 1


Changing = Move | Undo | Retry | Deal | Sit
Asking = State | Hint | Beliefs | Review | Download | Replay | Watch | Open
