"""What all of the arena's results share, as text and as JSON."""

import dataclasses
import unicodedata
from collections.abc import Sequence
from typing import Any

from redpoint_env import Rules, __version__

FORMAT_VERSION = 1


def heading(kind: str, rules: Rules, seed: int, stream: str, deals: int) -> dict[str, Any]:
    """The keys that say what a result is, and how to get it again."""
    return {
        "format": f"redpoint-{kind}",
        "format_version": FORMAT_VERSION,
        "package_version": __version__,
        "rules": dataclasses.asdict(rules),
        "seed": seed,
        "stream": stream,
        "deals": deals,
    }


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def _width(text: str) -> int:
    """Columns in a terminal, where a Chinese character takes two."""
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(bool(unicodedata.combining(c)) for c in text)


def table(rows: Sequence[Sequence[str]], align: str) -> str:
    """Rows as aligned text. `align` has `<` or `>` for each column."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        cells = zip(row, gaps, align, strict=True)
        lines.append("  ".join(c + gap if side == "<" else gap + c for c, gap, side in cells))
    return "\n".join(line.rstrip() for line in lines)
