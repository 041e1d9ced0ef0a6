"""What all of the arena's results share, as text and as JSON."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from wcwidth import wcswidth

from redpoint_env import Rules, __version__
from redpoint_env.util.formats import Format

RESULTS = Format("results")


def heading(kind: str, **origin: Any) -> dict[str, Any]:
    """The keys that say what a result is, and then those that say how to get it again."""
    plain = {k: dataclasses.asdict(v) if isinstance(v, Rules) else v for k, v in origin.items()}
    kept = {"format": f"redpoint-{kind}", "format_version": RESULTS.version}
    return kept | {"package_version": __version__} | plain


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def table(rows: Sequence[Sequence[str]], align: str) -> str:
    """Rows as aligned text. `align` has `<` or `>` for each column."""
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = (" " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True))
        cells = zip(row, gaps, align, strict=True)
        lines.append("  ".join(c + gap if side == "<" else gap + c for c, gap, side in cells))
    return "\n".join(line.rstrip() for line in lines)
