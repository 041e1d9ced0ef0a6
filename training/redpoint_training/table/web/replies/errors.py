"""Errors, as the front end is told of them."""

import traceback

import msgspec

from redpoint_env.util.text import printable
from redpoint_training.table.web.replies import JsonObject
from redpoint_training.table.words import LANGUAGES, phrases_of

# The errors that become an `error_reply`, after which the table goes on. KeyboardInterrupt is among
# them because a notebook's stop button raises it.
REFUSALS = (ValueError, TypeError, OSError, msgspec.MsgspecError, KeyboardInterrupt)

_ENGLISH = list(LANGUAGES).index("en")


class TranslatableError(ValueError):
    """An error that the page can say in its own language.

    Args:
        key: A phrase in words.toml.
        blanks: What fills the phrase's blanks.
        detail: More about it, in English, which the page shows on request.
    """

    def __init__(self, key: str, *blanks: object, detail: str = "") -> None:
        super().__init__(phrases_of("page")[key][_ENGLISH].format(*blanks))
        self.phrase = (key, *blanks)
        self.detail = detail


def error_reply(error: BaseException) -> JsonObject:
    """The reply to a message that was refused."""
    reply: JsonObject = {"error": printable(error) or type(error).__name__}
    if isinstance(error, TranslatableError):
        reply["phrase"] = error.phrase
        reply["detail"] = printable(error.detail)
    return reply


def traceback_text(error: BaseException) -> str:
    """An error's traceback, with no control characters but the ends of its lines."""
    lines = "".join(traceback.format_exception(error)).splitlines()
    return "\n".join(printable(line) for line in lines)
