"""The style of every plot: its figure, its colours, and how it letters a user's names."""

import io
import warnings
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure

COLOURS = ("#c62828", "#1565c0", "#2e7d32", "#6a1b9a", "#ef6c00", "#00838f", "#5d4037", "#455a64")
_DOTS_PER_INCH = 120
_CHINESE_FONTS = (
    "Noto Sans CJK TC",
    "Noto Sans CJK JP",
    "PingFang TC",
    "Heiti TC",
    "Microsoft JhengHei",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
)


class Plot(Figure):
    """A figure that a notebook shows even if pyplot has never been used."""

    def _repr_png_(self) -> bytes:
        return to_png(self)


def new_plot(width: float, height: float) -> Plot:
    """An empty figure of this size, in inches."""
    return Plot(figsize=(width, height), dpi=_DOTS_PER_INCH, layout="constrained")


def as_text() -> dict[str, Any]:
    """Options that draw a name as it is spelled: in Chinese too, and never as mathematics."""
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *(font for font in _CHINESE_FONTS if font in installed)]
    return {"parse_math": False, "usetex": False, "fontfamily": fonts}


def to_png(figure: Figure) -> bytes:
    """A figure as a PNG, with one warning if the fonts lack some of its letters."""
    out = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(out, format="png", dpi=_DOTS_PER_INCH)
    if any("missing from" in str(warning.message) for warning in caught):
        advice = "install a font that has them, such as Noto Sans CJK"
        advice += ", and delete fontlist-*.json in matplotlib.get_cachedir()"
        warnings.warn(f"the plot shows boxes for some letters of a name; {advice}", stacklevel=3)
    return out.getvalue()
