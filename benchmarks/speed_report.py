"""The speed benchmark's results, as Markdown and as a plot."""

import platform
import re
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

import loky
from speed_loops import Speed
from speed_rows import COMPARISONS, OURS, PANELS, ROWS

# The report replaces what stands between these two lines of speed.md.
_BEGIN = "<!-- benchmarks/speed.py writes from here -->"
_END = "<!-- to here -->"
_LIBRARIES = ("numba", "pettingzoo", "open-spiel", "rlcard", "pgx", "jax")
_OUR_COLOUR = "#c62828"
_PEER_COLOUR = "#78909c"


class Costs(NamedTuple):
    """What the benchmark measures besides its rows.

    Attributes:
        ppo_share: The share of a PPO run's time that is spent in the environment.
        deals: The size of the batch whose memory was measured.
        bytes_a_deal: That batch's memory for each row.
        bytes_with_opponents: The same with `greedy` opponents.
        cold_start: Seconds from starting Python to the first reset, with an empty compile cache.
        warm_start: The same with a full cache, less the time to import Numba and PettingZoo.
    """

    ppo_share: float
    deals: int
    bytes_a_deal: float
    bytes_with_opponents: float
    cold_start: float
    warm_start: float


def rates_table(speeds: dict[str, Speed]) -> str:
    """A table with the speed of each row that was timed."""
    lines = []
    for panel in PANELS:
        for name, row in panel.rows.items():
            if name in speeds:
                speed = speeds[name]
                rate = f"{_three_digits(speed.rate)} {panel.unit}"
                lines.append((row.library, row.title, speed.observation, f"{speed.batch:,}", rate))
    return _table(("library", "path", "observation", "batch", "per second"), lines)


def summary(speeds: dict[str, Speed], costs: Costs, command: str) -> str:
    """The text for docs/speed.md: our speed beside the peers', the costs, and how it was run."""
    paragraphs = (_comparisons_table(speeds), _list_of_costs(speeds, costs), _method(command))
    return "\n\n".join(paragraphs)


def write_docs(speeds: dict[str, Speed], text: str, docs: Path) -> None:
    """Put a summary into the folder's speed.md, and draw its images/speed.png again."""
    page = docs / "speed.md"
    old_text = page.read_text("utf-8")
    before = old_text[: old_text.index(_BEGIN)]
    after = old_text[old_text.index(_END) :]
    _plot(speeds, docs / "images" / "speed.png")
    page.write_text(f"{before}{_BEGIN}\n{text}\n{after}", "utf-8")


def _comparisons_table(speeds: dict[str, Speed]) -> str:
    lines = []
    for ours, peer in COMPARISONS:
        ratio = speeds[ours].rate / speeds[peer].rate
        lines.append((ROWS[ours].title, _full_title(peer), _three_digits(ratio)))
    return _table(("ours", "beside", "times as fast"), lines)


def _list_of_costs(speeds: dict[str, Speed], costs: Costs) -> str:
    step_nanoseconds = 1e9 / speeds["batch"].rate
    filling_nanoseconds = 1e9 / speeds["write_only"].rate
    items = (
        f"A plain batch step takes {step_nanoseconds:.0f} ns for each row. Filling its output "
        f"arrays alone takes {filling_nanoseconds:.0f} ns.",
        f"`train --method ppo` spends {costs.ppo_share:.0%} of its time in the environment.",
        f"In a batch of {costs.deals:,} deals, each takes {costs.bytes_a_deal:.0f} bytes, or "
        f"{costs.bytes_with_opponents:.0f} with `greedy` opponents.",
        f"The first `reset` takes {costs.cold_start:.1f} s with an empty compile cache. With a "
        f"full one, it adds {costs.warm_start:.1f} s to the imports.",
    )
    return "\n".join(f"- {item}" for item in items)


def _method(command: str) -> str:
    installed = {each.name.lower().replace("_", "-"): each.version for each in distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in _LIBRARIES if name in installed)
    return (
        f"Measured by `{command}` on {loky.cpu_count()} cores of {_processor()}, with Python "
        f"{platform.python_version()}, {versions}."
    )


def _processor() -> str:
    """The processor's model, or only its architecture where Linux does not tell the model."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.machine()


def _plot(speeds: dict[str, Speed], path: Path) -> None:
    """Draw a bar for each row. The panels share a logarithmic scale."""
    from matplotlib.figure import Figure  # Every row's process imports this module.

    timed = [[name for name in panel.rows if name in speeds] for panel in PANELS]
    fastest = max(speeds[name].rate for names in timed for name in names)
    figure = Figure(figsize=(9, 8), layout="constrained")
    all_axes = figure.subplots(len(PANELS), sharex=True, height_ratios=list(map(len, timed)))
    for axes, panel, names in zip(all_axes, PANELS, timed, strict=True):
        names.sort(key=lambda name: speeds[name].rate)
        rates = [speeds[name].rate for name in names]
        labels = [_full_title(name).replace("`", "") for name in names]
        colours = [_OUR_COLOUR if ROWS[name].library == OURS else _PEER_COLOUR for name in names]
        bars = axes.barh(labels, rates, color=colours)
        axes.bar_label(bars, [_three_digits(rate) for rate in rates], padding=3)
        title = f"{panel.title}: {panel.unit} per second"
        axes.set_title(title, loc="left", fontsize=11, weight="bold")
        axes.set(xscale="log", xlim=(1e3, 8 * fastest))  # The longest bar's label needs space.
        axes.spines[["top", "right"]].set_visible(False)
    all_axes[-1].set_xlabel("logarithmic scale")
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=110)


def _full_title(name: str) -> str:
    return f"{ROWS[name].library} {ROWS[name].title}"


def _three_digits(value: float) -> str:
    """A number to three significant digits, with commas and no exponent: 1,230,000 or 4.45."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.10g}"


def _table(heading: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    rule = ["---"] * len(heading)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, rule, *lines))
