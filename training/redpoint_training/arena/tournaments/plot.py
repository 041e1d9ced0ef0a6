"""A tournament as a picture: the ranking on the left, and the cross table on the right."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from redpoint_training.arena.ranking import Standing
from redpoint_training.results.plots import COLOURS, literal_text_options, new_plot
from redpoint_training.results.statistics import Estimate, estimate_of

# By row and column. An agent has no estimate against itself.
Cells = Sequence[Sequence[Estimate | None]]

_LONGEST_LABEL = 32  # In characters.
_HONEST_COLOUR = COLOURS[1]
_CHEATING_COLOUR = "#8a8a8a"
_ZERO_LINE_COLOUR = "#dddddd"
# Shades run from -1 to 1 on a scale that goes on to this, so that black text stays readable.
_END_OF_COLOUR_SCALE = 1.9

# Sizes in inches.
_RANKING_WIDTH = 4.0
_COLUMN_WIDTH = 0.75
_LEAST_TABLE_WIDTH = 2.2
_ROW_HEIGHT = 0.55
_SIDE_MARGINS = 1.2
_TOP_AND_BOTTOM_MARGINS = 1.7
_LETTER_WIDTH = 0.09
_SLANTED_LETTER_HEIGHT = 0.03


def draw(ranking: Sequence[Standing], columns: Sequence[str], cells: Cells, caption: str) -> Figure:
    """The figure, with a row for each standing. `columns` has the labels of the opponents."""
    table_width = max(_COLUMN_WIDTH * len(columns), _LEAST_TABLE_WIDTH)
    letters = max(len(_shortened(standing.label)) for standing in ranking)
    figure = new_plot(
        width=_RANKING_WIDTH + table_width + _SIDE_MARGINS + _LETTER_WIDTH * letters,
        height=(
            _TOP_AND_BOTTOM_MARGINS + _ROW_HEIGHT * len(ranking) + _SLANTED_LETTER_HEIGHT * letters
        ),
    )
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(_RANKING_WIDTH, table_width))
    _draw_cross_table(right, columns, cells)
    _draw_ranking(left, ranking)
    figure.suptitle(caption, fontsize=10, wrap=True, **literal_text_options())
    return figure


def _draw_ranking(axes: Axes, ranking: Sequence[Standing]) -> None:
    """Each agent's mean, as a dot with an error bar."""
    axes.axvline(0, color=_ZERO_LINE_COLOUR, zorder=0)
    for row, standing in enumerate(ranking):
        ci95 = standing.ci95 if math.isfinite(standing.ci95) else None
        colour = _CHEATING_COLOUR if standing.cheats else _HONEST_COLOUR
        axes.errorbar(standing.mean, row, xerr=ci95, fmt="o", markersize=4, color=colour, capsize=4)
        axes.annotate(
            f"{estimate_of(standing)}, rank {standing.ranks}",
            xy=(standing.mean, row),
            xytext=(0, 8),
            textcoords="offset points",
            ha="center",
            fontsize=9,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5},
        )
    labels = [_shortened(standing.label) for standing in ranking]
    axes.set_yticks(range(len(ranking)), labels, **literal_text_options())
    axes.margins(x=0.25)
    axes.set_title("Mean over the field", fontsize=10)
    axes.set_xlabel("points a game")
    axes.spines[["top", "right"]].set_visible(False)


def _draw_cross_table(axes: Axes, columns: Sequence[str], cells: Cells) -> None:
    """Each cell's estimate, on blue for a gain and on red for a loss."""
    means = np.array([[0.0 if cell is None else cell.mean for cell in row] for row in cells])
    largest = max(np.abs(means).max(), 1.0)
    # Skill differs by a point or two and `random` by twenty, so colour follows the square root.
    shades = np.sign(means) * np.sqrt(np.abs(means) / largest)
    axes.imshow(
        shades, cmap="RdBu", vmin=-_END_OF_COLOUR_SCALE, vmax=_END_OF_COLOUR_SCALE, aspect="auto"
    )
    for row, column in np.ndindex(means.shape):
        cell = cells[row][column]
        text = "–" if cell is None else str(cell).replace(" ± ", "\n± ")
        axes.text(column, row, text, ha="center", va="center", fontsize=9)
    axes.set_xticks(
        range(len(columns)),
        [_shortened(label) for label in columns],
        rotation=30,
        ha="right",
        rotation_mode="anchor",
        **literal_text_options(),
    )
    axes.set_title("Row against column", fontsize=10)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _shortened(label: str) -> str:
    """A label without its middle, if it is long. Its end tells runs apart, and marks a cheat."""
    if len(label) <= _LONGEST_LABEL:
        return label
    half = _LONGEST_LABEL // 2
    return f"{label[: half - 1]}…{label[-half:]}"
