"""The speed benchmark's results as Markdown tables and a plot."""

import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from speed_loops import Speed
from startup import Startup

from redpoint_env.util.files import open_atomically, write_atomically
from redpoint_env.util.threads import available_cores

DOCS = Path(__file__).resolve().parents[1] / "docs"
_BEGIN, _END = "<!-- benchmarks/speed.py writes from here -->", "<!-- to here -->"
_VERSIONS = ("numba", "pettingzoo", "open-spiel", "rlcard", "pgx", "jax")
US = "redpoint"

# For each kind of loop and its unit: the library and the path.
ROWS = {
    ("One game, stepped from Python", "steps"): {
        "aec_menu": (US, "`redpoint_v1`"),
        "aec": (US, "`redpoint_v0`"),
        "one_seat_menu": (US, "`RedPoint-v1`, with three `greedy`"),
        "one_seat": (US, "`RedPoint-v0`, with three `greedy`"),
        "hearts_in_place": ("OpenSpiel", "`hearts`, observer in place"),
        "hearts_list": ("OpenSpiel", "`hearts`, tensor as a list"),
        "zoo_leduc": ("PettingZoo", "`leduc_holdem`"),
        "zoo_tictactoe": ("PettingZoo", "`tictactoe`"),
        "rlcard_leduc": ("RLCard", "`leduc-holdem`"),
        "rlcard_gin": ("RLCard", "`gin-rummy`"),
    },
    ("Many games at once", "steps"): {
        "batch_menu": (US, "`BatchEnv`, menu"),
        "batch_learner": (US, "`BatchEnv`, menu, with three `greedy`"),
        "batch": (US, "`BatchEnv`, cards"),
        "batch_two": (US, "`BatchEnv`, cards, two threads"),
        "batch_fresh": (US, "`BatchEnv`, cards, without `out=`"),
        "batch_state": (US, "`BatchEnv`, cards, `state=True`"),
        "batch_features": (US, "`BatchEnv`, cards, `features=True`"),
        "batch_luck": (US, "`BatchEnv`, cards, luck-cancelled"),
        "advice": (US, '`actions_of("counter")`'),
        "pgx_two": ("Pgx", "`leduc_holdem`, two cores"),
        "pgx": ("Pgx", "`leduc_holdem`, one core"),
    },
    ("Random playouts in compiled code", "games"): {
        "playouts": (US, "core"),
        "hearts_playouts": ("OpenSpiel", "`hearts`, inside C++"),
    },
}
_LABELS = {name: " ".join(row) for rows in ROWS.values() for name, row in rows.items()}
_RATIOS = (
    ("batch_menu", "pgx"),
    ("batch_learner", "pgx"),
    ("batch", "pgx"),
    ("aec_menu", "zoo_leduc"),
    ("aec_menu", "hearts_in_place"),
    ("aec", "hearts_in_place"),
    ("playouts", "hearts_playouts"),
)


class Results(NamedTuple):
    speeds: dict[str, Speed]
    ppo_share: float
    deals: int
    bytes_a_deal: float
    bytes_with_opponents: float
    startup: Startup


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def _table(*rows: tuple[object, ...]) -> str:
    lines = (rows[0], ("---",) * len(rows[0]), *rows[1:])
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.machine()


def rates(speeds: dict[str, Speed]) -> str:
    rows = [
        (*row, speed.observation, f"{speed.batch:,}", f"{_rounded(speed.rate)} {unit}")
        for (_, unit), group in ROWS.items()
        for name, row in group.items()
        if (speed := speeds.get(name))
    ]
    return _table(("library", "path", "observation", "batch", "per second"), *rows)


def _ratios(speeds: dict[str, Speed]) -> str:
    rows = [
        (_LABELS[ours].removeprefix(f"{US} "), _LABELS[peer], _rounded(ratio))
        for ours, peer in _RATIOS
        for ratio in [speeds[ours].rate / speeds[peer].rate]
    ]
    return _table(("ours", "beside", "times as fast"), *rows)


def markdown(results: Results, command: str) -> str:
    step, floor = (1e9 / results.speeds[name].rate for name in ("batch", "write_only"))
    start, versions = results.startup, ", ".join(f"{name} {version(name)}" for name in _VERSIONS)
    facts = (
        f"- A plain batch step takes {step:.0f} ns a row, of which filling its arrays needs "
        f"{floor:.0f}.",
        f"- `train --method ppo` spends {results.ppo_share:.0%} of its time in the environment.",
        f"- With {results.deals:,} deals at once, each takes {results.bytes_a_deal:.0f} bytes, or "
        f"{results.bytes_with_opponents:.0f} with `greedy` opponents.",
        f"- The first `reset` takes {start.cold:.1f} s with an empty compile cache. With a full "
        f"one, it adds {start.warm - start.libraries:.1f} s to the imports.",
    )
    paragraphs = (
        _ratios(results.speeds),
        "\n".join(facts),
        f"Measured by `{command}` on {available_cores()} cores of {_processor()}, with Python "
        f"{platform.python_version()}, {versions}.",
    )
    return "\n\n".join(paragraphs)


def _plot(speeds: dict[str, Speed], path: Path) -> None:
    from matplotlib.figure import Figure

    groups = {kind: [name for name in rows if name in speeds] for kind, rows in ROWS.items()}
    figure = Figure(figsize=(9, 8), layout="constrained")
    panels = figure.subplots(
        len(groups), sharex=True, height_ratios=list(map(len, groups.values()))
    )
    for axes, ((title, unit), names) in zip(panels, groups.items(), strict=True):
        names.sort(key=lambda name: speeds[name].rate)
        rates = [speeds[name].rate for name in names]
        colours = ["#c62828" if _LABELS[name].startswith(US) else "#78909c" for name in names]
        labels = [_LABELS[name].replace("`", "") for name in names]
        axes.bar_label(axes.barh(labels, rates, color=colours), map(_rounded, rates), padding=3)
        axes.set_title(f"{title}: {unit} per second", loc="left", fontsize=11, weight="bold")
        axes.set(
            xscale="log", xlim=(1e3, 8 * max(speeds[name].rate for name in _LABELS & speeds.keys()))
        )
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("logarithmic scale")
    path.parent.mkdir(exist_ok=True)
    with open_atomically(path) as file:
        figure.savefig(file, format="png", dpi=110)


def write_docs(results: Results, text: str) -> None:
    page = (DOCS / "speed.md").read_text("utf-8")
    head, tail = page[: page.index(_BEGIN)], page[page.index(_END) :]
    _plot(results.speeds, DOCS / "images" / "speed.png")
    write_atomically(DOCS / "speed.md", f"{head}{_BEGIN}\n{text}\n{tail}")
