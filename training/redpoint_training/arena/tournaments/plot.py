"""A tournament as a picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from redpoint_training.arena.ranking import Standing
from redpoint_training.results.plots import COLOURS, as_text, new_plot
from redpoint_training.results.statistics import Estimate, estimate_of

_LONGEST_LABEL = 32
_HONEST = COLOURS[1]
_CHEATING = "#8a8a8a"
_FAINT = "#dddddd"


def draw(
    ranking: Sequence[Standing],
    columns: Sequence[str],
    cells: Sequence[Sequence[Estimate | None]],
    caption: str,
) -> Figure:
    widths = (4.0, max(0.75 * len(columns), 2.2))
    longest = min(max(len(standing.label) for standing in ranking), _LONGEST_LABEL)
    size = (sum(widths) + 1.2 + 0.09 * longest, 1.7 + 0.55 * len(ranking) + 0.03 * longest)
    figure = new_plot(*size)
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=widths)
    _draw_cross_table(right, columns, cells)
    _draw_ranking(left, ranking)
    figure.suptitle(caption, fontsize=10, wrap=True, **as_text())
    return figure


def _draw_ranking(axes: Axes, ranking: Sequence[Standing]) -> None:
    axes.axvline(0, color=_FAINT, zorder=0)
    for row, standing in enumerate(ranking):
        width = standing.ci95 if np.isfinite(standing.ci95) else None
        colour = _CHEATING if standing.cheats else _HONEST
        axes.errorbar(standing.mean, row, xerr=width, fmt="o", ms=4, color=colour, capsize=4)
        note = f"{estimate_of(standing)}, rank {standing.ranks}"
        above: dict[str, Any] = {"xytext": (0, 8), "textcoords": "offset points", "ha": "center"}
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        axes.annotate(note, (standing.mean, row), fontsize=9, bbox=backing, **above)
    axes.set_yticks(range(len(ranking)), [_short(s.label) for s in ranking], **as_text())
    axes.margins(x=0.25)
    axes.set_title("Mean over the field", fontsize=10)
    axes.set_xlabel("points a game")
    axes.spines[["top", "right"]].set_visible(False)


def _draw_cross_table(
    axes: Axes, columns: Sequence[str], cells: Sequence[Sequence[Estimate | None]]
) -> None:
    means = np.array([[cell.mean if cell else 0.0 for cell in row] for row in cells])
    # Skill differs by a point or two and `random` by twenty, so colour follows the square root.
    shades = np.sign(means) * np.sqrt(np.abs(means) / max(np.abs(means).max(), 1.0))
    axes.imshow(shades, cmap="RdBu", vmin=-1.9, vmax=1.9, aspect="auto")
    for row, column in np.ndindex(means.shape):
        text = str(cells[row][column] or "–").replace(" ± ", "\n± ")
        axes.text(column, row, text, ha="center", va="center", fontsize=9)
    slanted: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(columns)), [_short(c) for c in columns], **slanted, **as_text())
    axes.set_title("Row against column", fontsize=10)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _short(label: str) -> str:
    """The end is kept, as it tells runs apart and marks a cheat."""
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"
