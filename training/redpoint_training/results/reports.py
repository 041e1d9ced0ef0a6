"""What all results share: as text, as JSON, as a pandas table and in a notebook."""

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

RESULTS = Format("results")


class Result:
    """A subclass gives its `__str__` and its `_rows`, and may have a `_picture`."""

    def to_frame(self) -> "pd.DataFrame":
        """The result as a pandas table, whose `to_latex` and `to_markdown` suit a paper."""
        import pandas as pd

        return pd.DataFrame(self._rows())

    def _rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def _picture(self) -> bytes | None:
        """A PNG or an SVG."""
        return None

    def _repr_html_(self) -> str:
        parts = [f'<pre style="white-space:pre;overflow-x:auto">{html.escape(str(self))}</pre>']
        if picture := self._picture():
            kind, data = "png" if picture[1:4] == b"PNG" else "svg+xml", base64.b64encode(picture)
            source = f"data:image/{kind};base64,{data.decode()}"
            size = "width:760px;max-width:100%"
            parts.append(f'<img src="{source}" alt="The result as a picture" style="{size}">')
        # Or a notebook would take what stands between two dollar signs for mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def heading(kind: str, **origin: Any) -> dict[str, Any]:
    """The keys that say what a result is, and then those that say how to get it again."""
    plain = {k: asdict(v) if isinstance(v, Rules) else v for k, v in origin.items()}
    kept = {"format": f"redpoint-{kind}", "format_version": RESULTS.version}
    return kept | {"package_version": __version__, "expert_version": expert.VERSION} | plain


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return "-" if math.isnan(seconds) else f"{seconds * 1e9:.0f} ns"


def table(rows: Sequence[Sequence[str]], align: str) -> str:
    """Rows as aligned text. `align` has `<` or `>` for each column."""
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = (" " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True))
        cells = zip(row, gaps, align, strict=True)
        lines.append("  ".join(c + gap if side == "<" else gap + c for c, gap, side in cells))
    return "\n".join(line.rstrip() for line in lines)
