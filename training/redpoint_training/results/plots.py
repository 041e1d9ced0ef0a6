"""The style of every plot: its figure, its colours, and the fonts for a user's names."""

import io
import warnings
from typing import TypedDict

from matplotlib import font_manager
from matplotlib.figure import Figure

# Red, blue, green, purple, orange, teal, brown and slate.
COLOURS = ("#c62828", "#1565c0", "#2e7d32", "#6a1b9a", "#ef6c00", "#00838f", "#5d4037", "#455a64")
_DOTS_PER_INCH = 120
_LATIN_FONT = "DejaVu Sans"  # It comes with matplotlib.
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


class TextOptions(TypedDict):
    """Keyword arguments for any of matplotlib's calls that draw text."""

    parse_math: bool
    usetex: bool
    fontfamily: list[str]


def literal_text_options() -> TextOptions:
    """Options that draw a name as it is spelled: in Chinese too, and never as mathematics."""
    installed = set(font_manager.get_font_names())
    chinese_fonts = [font for font in _CHINESE_FONTS if font in installed]
    return TextOptions(parse_math=False, usetex=False, fontfamily=[_LATIN_FONT, *chinese_fonts])


def to_png(figure: Figure) -> bytes:
    """A figure as a PNG, with one warning if the fonts lack some of its letters."""
    png = io.BytesIO()
    # Matplotlib would warn once for each letter.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(png, format="png", dpi=_DOTS_PER_INCH)
    lacks_letters = any("missing from" in str(warning.message) for warning in caught)
    if lacks_letters:
        warnings.warn(
            "the plot shows boxes for some letters of a name; install a font that has them, such "
            "as Noto Sans CJK, and delete fontlist-*.json in matplotlib.get_cachedir()",
            stacklevel=3,
        )
    return png.getvalue()
