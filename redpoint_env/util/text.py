"""Users' words, made safe to show."""

import re

# Spaces and joiners are not among these, since names in many scripts need them.
_UNSAFE = re.compile(
    "["
    r"\0-\x1f\x7f-\x9f"  # Control codes.
    r"\u2028\u2029"  # The line and paragraph separators.
    r"\u202a-\u202e\u2066-\u2069"  # What changes the direction of the text after it.
    r"\ud800-\udfff"  # Surrogates, which are halves of characters.
    r"\ufeff\ufffe\uffff"  # The byte order mark, and two codes that are no characters.
    "]"
)


def printable(text: object) -> str:
    """Text with control characters spelled out, so that a terminal shows it and does no more."""
    return _UNSAFE.sub(_spelled_out, str(text))


def _spelled_out(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()
