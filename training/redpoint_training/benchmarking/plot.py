"""A benchmark's picture: the learning curves of each task, side by side."""

from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, StrMethodFormatter

from redpoint_training.learning.curve_plot import add_legend, draw_lines
from redpoint_training.learning.curves import LearningCurves
from redpoint_training.results.plots import literal_text_options, new_plot

# Methods lie from a tenth of a point to thirty points behind, so the scale is logarithmic beyond 1.
_LINEAR_WITHIN = 1
_TICKS = (-50, -20, -10, -5, -2, -1, -0.5, 0, 0.5, 1, 2, 5)
_LONGEST_TITLE = 100


def draw_benchmark(curves_by_task: dict[str, LearningCurves], title: str) -> Figure:
    figure = new_plot(10, 4.2)
    panels = figure.subplots(1, len(curves_by_task), sharey=True)
    for axes, (task, curves) in zip(panels, curves_by_task.items(), strict=True):
        lines = {name: [points] for name, points in curves.curves.items()}
        axes.set_yscale("symlog", linthresh=_LINEAR_WITHIN, linscale=0.5)
        axes.axhline(0, color="black", linewidth=0.8)
        handles = draw_lines(axes, lines)
        axes.set_title(task, loc="left", fontsize="medium")
        axes.yaxis.set_major_locator(FixedLocator(_TICKS))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    panels[0].set_ylabel("points a game against the network")
    add_legend(figure, lines, handles, columns=3)
    figure.suptitle(title[-_LONGEST_TITLE:], **literal_text_options())
    return figure
