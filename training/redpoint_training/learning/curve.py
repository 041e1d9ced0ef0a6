"""The plot of strength against training."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, StrMethodFormatter

from redpoint_env.util.text import printable
from redpoint_training.results.plots import COLOURS, as_text, new_plot, to_png

_LABELS = {"steps": "decisions trained on", "seconds": "seconds of training"}
_WIDEST_LINEAR = 50  # A range of more than this factor gets a logarithmic axis.


def draw_curves(curves: Mapping[str, Sequence[Any]], title: str, x: str = "steps") -> Figure:
    """Each curve is a list of points with a `mean`, a `ci95`, and the attribute that `x` names."""
    figure = new_plot(7, 3.8)
    axes, lines = figure.subplots(), []
    for index, points in enumerate(curves.values()):
        spent, mean, ci95 = np.array([(getattr(p, x), p.mean, p.ci95) for p in points]).T
        colour = COLOURS[index % len(COLOURS)]
        axes.fill_between(spent, mean - ci95, mean + ci95, color=colour, alpha=0.18, linewidth=0)
        lines += axes.plot(spent, mean, "o-", color=colour, markersize=3.5)
    if any(curves):
        labels = [printable(label)[:60] for label in curves]
        for text in axes.legend(lines, labels, frameon=False, loc="lower right").get_texts():
            text.set(**as_text())
    if 0 < _WIDEST_LINEAR * axes.dataLim.x0 < axes.dataLim.x1:
        axes.set_xscale("log")
    else:
        axes.set_xlim(left=0)
    axes.set_title(printable(title)[:70], loc="left", **as_text())
    axes.set(xlabel=_LABELS[x], ylabel="points a game, with 95% interval")
    axes.xaxis.set_major_formatter(
        EngFormatter(sep="") if x == "steps" else StrMethodFormatter("{x:,g}")
    )
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def plot_curves(curves: Mapping[str, Sequence[Any]], title: str, x: str = "steps") -> bytes:
    """The same, as a PNG."""
    return to_png(draw_curves(curves, title, x))
