"""The plot of strength against training."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, StrMethodFormatter

from redpoint_env.util.text import printable
from redpoint_training.results.plots import COLOURS, literal_text_options, new_plot
from redpoint_training.results.statistics import HasEstimate


class CurvePoint(HasEstimate, Protocol):
    """A strength, after so much training."""

    @property
    def steps(self) -> int: ...

    @property
    def seconds(self) -> float: ...


Line = Sequence[CurvePoint]
Curves = Mapping[str, Sequence[Line]]  # For each name: one line, or one for each of its runs.

_X_LABELS = {"steps": "decisions trained on", "seconds": "seconds of training"}
_TITLE_WIDTH = 64  # In letters, as are the next two.
_LONGEST_NAME = 60
_LONGEST_LABEL_IN_COLUMNS = 36
_LEGEND_ROW_INCHES = 0.25
_WIDEST_LINEAR = 50  # A range of more than this factor gets a logarithmic axis.


def draw_curves(curves: Curves, title: str, x: str = "steps") -> Figure:
    """A figure of some curves, against "steps" or "seconds"."""
    figure = new_plot(7, 3.8)
    axes = figure.subplots()
    handles = draw_lines(axes, curves, x)
    if any(curves):  # A single run's curve has no name.
        add_legend(figure, curves, handles, columns=2)
    heading = textwrap.fill(printable(title), _TITLE_WIDTH, max_lines=3)
    axes.set_title(heading, loc="left", **literal_text_options())
    axes.set_ylabel("points a game, with 95% interval")
    return figure


def draw_lines(axes: Axes, curves: Curves, x: str = "steps") -> list[Line2D]:
    """Draw each name's lines in one colour. Return a line of each name's, for the legend."""
    handles = []
    for index, lines in enumerate(curves.values()):
        colour = COLOURS[index % len(COLOURS)]
        drawn = [_draw_line(axes, line, x, colour, len(lines)) for line in lines]
        handles.append(drawn[0])
    if 0 < _WIDEST_LINEAR * axes.dataLim.x0 < axes.dataLim.x1:
        axes.set_xscale("log")
    else:
        axes.set_xlim(left=0)
    axes.set_xlabel(_X_LABELS[x])
    formatter = EngFormatter(sep="") if x == "steps" else StrMethodFormatter("{x:,g}")
    axes.xaxis.set_major_formatter(formatter)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return handles


def _draw_line(axes: Axes, points: Line, x: str, colour: str, lines_in_colour: int) -> Line2D:
    """Draw a line and the band of its interval. Where several share a colour, each is lighter."""
    spent = [getattr(point, x) for point in points]
    means = np.array([point.mean for point in points])
    widths = np.array([point.ci95 for point in points])
    shade = 0.18 / math.sqrt(lines_in_colour)
    axes.fill_between(spent, means - widths, means + widths, color=colour, alpha=shade, linewidth=0)
    if len(points) == 1:  # A band needs two.
        axes.vlines(spent, means - widths, means + widths, color=colour, alpha=0.4)
    weight = 1 if lines_in_colour == 1 else 0.6
    (line,) = axes.plot(spent, means, "o-", color=colour, ms=3.5 * weight, lw=1.5 * weight)
    return line


def add_legend(figure: Figure, curves: Curves, handles: list[Line2D], columns: int) -> None:
    """Name the curves below the plot, where that hides none. Long names get a row each."""
    labels = [_label(name, lines) for name, lines in curves.items()]
    if max(map(len, labels)) > _LONGEST_LABEL_IN_COLUMNS:
        columns = 1
    legend = figure.legend(
        handles, labels, frameon=False, loc="outside lower center", ncols=columns
    )
    figure.set_figheight(figure.get_figheight() + _LEGEND_ROW_INCHES * len(labels) / columns)
    for text in legend.get_texts():
        text.set(**literal_text_options())


def _label(name: str, lines: Sequence[Line]) -> str:
    label = printable(name)[:_LONGEST_NAME]
    if len(lines) > 1:
        return f"{label} (each of {len(lines)} runs)"
    runs = getattr(lines[0][0], "runs", 1)
    return f"{label} (mean of {runs} runs)" if runs > 1 else label
