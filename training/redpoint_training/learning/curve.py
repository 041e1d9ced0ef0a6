"""The plot of strength against training."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from redpoint_env.util.text import printable
from redpoint_training.learning.history import Checkpoint

_COLOURS = ("#c62828", "#1565c0", "#2e7d32", "#6a1b9a")


def plot_curves(runs: Mapping[str, list[Checkpoint]], opponent: str) -> bytes:
    """A PNG of each run's strength on the validation deals, with its 95% interval."""
    figure = Figure(figsize=(7, 3.8), dpi=120, layout="constrained")
    axes = figure.subplots()
    for index, (label, history) in enumerate(runs.items()):
        steps, mean, ci95 = np.array([(c.steps, c.mean, c.ci95) for c in history]).T
        colour = _COLOURS[index % len(_COLOURS)]
        axes.fill_between(steps, mean - ci95, mean + ci95, color=colour, alpha=0.18, linewidth=0)
        axes.plot(steps, mean, "o-", color=colour, markersize=3.5, label=label)
    if any(runs):
        axes.legend(frameon=False, loc="center right")
    axes.set_title(f"Strength against {printable(opponent)[:50]}", loc="left", parse_math=False)
    axes.set(
        xlabel="decisions trained on", ylabel="points a game, with 95% interval", xlim=(0, None)
    )
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
