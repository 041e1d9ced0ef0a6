"""Users' words, made safe to show."""


def printable(text: object) -> str:
    """Text with control characters spelled out, so that a terminal shows it and does no more."""
    return "".join(
        c if c.isprintable() else c.encode("unicode_escape").decode("ascii") for c in str(text)
    )
