"""The plot of strength against training."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, StrMethodFormatter

from redpoint_env.util.text import printable
from redpoint_training.results.plots import COLOURS, as_text, new_plot

Line = Sequence[Any]  # Points with a `mean`, a `ci95`, and `steps` and `seconds`.

_LABELS = {"steps": "decisions trained on", "seconds": "seconds of training"}
_TITLE_WIDTH = 64
_BELOW = (0.5, -0.16)
_LEGEND_ROW = 0.25  # In inches.
_WIDEST_LINEAR = 50  # A range of more than this factor gets a logarithmic axis.


def draw_curves(curves: Mapping[str, Sequence[Line]], title: str, x: str = "steps") -> Figure:
    """Each name's lines in one colour, with their bands."""
    figure = new_plot(7, 3.8)
    axes, handles = figure.subplots(), []
    for index, lines in enumerate(curves.values()):
        colour = COLOURS[index % len(COLOURS)]
        for points in lines:
            spent, mean, ci95 = np.array([(getattr(p, x), p.mean, p.ci95) for p in points]).T
            low, high, shade = mean - ci95, mean + ci95, 0.18 / len(lines) ** 0.5
            axes.fill_between(spent, low, high, color=colour, alpha=shade, linewidth=0)
            if len(points) == 1:  # A band needs two.
                axes.vlines(spent, low, high, color=colour, alpha=0.4)
            weight = 1 if len(lines) == 1 else 0.6
            (handle,) = axes.plot(spent, mean, "o-", color=colour, ms=3.5 * weight, lw=1.5 * weight)
        handles.append(handle)
    if any(curves):
        labels = [_label(name, lines) for name, lines in curves.items()]
        columns = 2 if max(map(len, labels)) <= _TITLE_WIDTH // 2 else 1
        legend = axes.legend(  # Below the axes, where it hides no curve.
            handles, labels, frameon=False, loc="upper center", bbox_to_anchor=_BELOW, ncols=columns
        )
        figure.set_figheight(figure.get_figheight() + _LEGEND_ROW * len(labels) / columns)
        for text in legend.get_texts():
            text.set(**as_text())
    if 0 < _WIDEST_LINEAR * axes.dataLim.x0 < axes.dataLim.x1:
        axes.set_xscale("log")
    else:
        axes.set_xlim(left=0)
    heading = textwrap.fill(printable(title), _TITLE_WIDTH, max_lines=3)
    axes.set_title(heading, loc="left", **as_text())
    axes.set(xlabel=_LABELS[x], ylabel="points a game, with 95% interval")
    axes.xaxis.set_major_formatter(
        EngFormatter(sep="") if x == "steps" else StrMethodFormatter("{x:,g}")
    )
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _label(name: str, lines: Sequence[Line]) -> str:
    label = printable(name)[:60]
    if len(lines) > 1:
        return f"{label} (each of {len(lines)} runs)"
    runs = getattr(lines[0][0], "runs", 1)
    return f"{label} (mean of {runs} runs)" if runs > 1 else label
