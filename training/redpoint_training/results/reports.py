"""How every result is shown: as text, as JSON, as a pandas table and in a notebook."""

import base64
import html
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from wcwidth import wcswidth

from redpoint_agents import expert
from redpoint_env import Rules, __version__
from redpoint_env.util.formats import Format

if TYPE_CHECKING:
    import pandas as pd

RESULTS = Format("results")  # The version of every result's JSON.

_PNG_SIGNATURE = b"\x89PNG"
_SECONDS_IN_UNIT = {"s": 1.0, "ms": 1e-3, "µs": 1e-6}
_BETWEEN_COLUMNS = "  "


class Result:
    """The base of every result, which gives it a pandas table and a look in notebooks.

    A subclass defines `__str__` and `_rows`, and may define `_picture`.
    """

    def to_frame(self) -> "pd.DataFrame":
        """The result as a pandas table, whose `to_latex` and `to_markdown` suit a paper."""
        import pandas as pd

        return pd.DataFrame(self._rows())

    def _rows(self) -> list[dict[str, Any]]:
        """The rows of `to_frame`, each a dict from the columns' names."""
        raise NotImplementedError

    def _picture(self) -> bytes | None:
        """A PNG or an SVG, which a notebook shows under the text."""
        return None

    def _repr_html_(self) -> str:
        content = f'<pre style="white-space:pre;overflow-x:auto">{html.escape(str(self))}</pre>'
        picture = self._picture()
        if picture:
            content += _image_tag(picture)
        # Without these classes, a notebook takes text between two dollar signs for mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def _image_tag(picture: bytes) -> str:
    """HTML that holds a PNG or an SVG."""
    media_type = "image/png" if picture.startswith(_PNG_SIGNATURE) else "image/svg+xml"
    source = f"data:{media_type};base64,{base64.b64encode(picture).decode()}"
    style = "width:760px;max-width:100%"
    return f'<img src="{source}" alt="The result as a picture" style="{style}">'


def heading(kind: str, **origin: object) -> dict[str, Any]:
    """The first keys of a result's JSON: its kind, the versions that made it, and its `origin`.

    The origin is whatever it takes to get the result again, such as the rules and the seed.
    """
    keys: dict[str, Any] = {
        "format": f"redpoint-{kind}",
        "format_version": RESULTS.version,
        "package_version": __version__,
        "expert_version": expert.VERSION,
    }
    for name, value in origin.items():
        keys[name] = asdict(value) if isinstance(value, Rules) else value
    return keys


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 deal", or "2,000 deals"."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def duration(seconds: float) -> str:
    """A time in the unit that suits it, such as "2.5 ms"; or a dash for NaN."""
    if math.isnan(seconds):
        return "-"
    for unit, size in _SECONDS_IN_UNIT.items():
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def table(rows: Sequence[Sequence[str]], align: str) -> str:
    """Rows of cells as aligned text. `align` has `<` (left) or `>` (right) for each column."""
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [
            _padded(cell, width, side) for cell, width, side in zip(row, widths, align, strict=True)
        ]
        lines.append(_BETWEEN_COLUMNS.join(cells).rstrip())
    return "\n".join(lines)


def _padded(cell: str, width: int, side: str) -> str:
    """As `ljust` or `rjust`, but by the width in a terminal, where a Chinese character is two."""
    padding = " " * (width - wcswidth(cell))
    return cell + padding if side == "<" else padding + cell
