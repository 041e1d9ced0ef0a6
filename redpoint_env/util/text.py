"""Users' words, made safe to show."""

import re

# Control codes, line breaks, half characters, and what reverses the text after it. Spaces and
# joiners stay, since names in many scripts need them.
_UNSAFE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: object) -> str:
    """Text with control characters spelled out, so that a terminal shows it and does no more."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))
