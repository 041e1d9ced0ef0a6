"""Measure this package beside PettingZoo, OpenSpiel, RLCard and Pgx, for docs/speed.md.

It wants an idle machine, and `pip install -r benchmarks/requirements.txt` for the peers.

- A step is one decision: make the observation and the mask, draw a random legal action, and take
  it. Dealing and resets cost time and count as no step. With opponents, only the learner's
  decisions count. The luck-cancelled row plays `counter`'s cards.
- Each row has a process of its own. The rows take turns to be timed for 0.05 s, 30 times over,
  and a row's fastest timing counts.
- Batches of 1,024 to 65,536 are tried, and the fastest counts, for Pgx too. `BatchEnv` uses `out=`.
  Pgx runs `jit(vmap(step))` with `auto_reset` and the random choice compiled in, with and without
  `lax.scan`.
- OpenSpiel's `rl_environment` takes the tensor as a list. An observer that overwrites one array is
  much faster, and is timed without the copy that storing it would need. Our single environments
  return new arrays. PettingZoo's games run without their checking wrappers.
- Playouts deal, play at random and score. A game of `hearts` has up to 64 decisions, ours about 30.
- Memory is the peak that `tracemalloc` sees, less the output arrays. The vector environments keep
  each row's last deal too, which doubles it.
"""

import argparse
import importlib.util
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import loky
from speed_loops import Clock, Speed, prepare, time_prepared
from speed_ours import bytes_a_deal, share_of_ppo
from speed_report import Costs, rates_table, summary, write_docs
from speed_rows import OURS, ROWS

DOCS = Path(__file__).resolve().parents[1] / "docs"
PEER_MODULES = ("pyspiel", "rlcard", "pgx", "pygame")
SECONDS_A_TIMING = 0.05


class Effort(NamedTuple):
    """How much is measured.

    Attributes:
        timings: How often each row is timed.
        deals: The size of the batch whose memory is measured.
        ppo_steps: The length of the PPO run.
        starts: How often Python is started with a full compile cache.
    """

    timings: int
    deals: int
    ppo_steps: int
    starts: int


FULL = Effort(timings=30, deals=1_000_000, ppo_steps=300_000, starts=5)
SHORT = Effort(timings=2, deals=200_000, ppo_steps=40_000, starts=1)


def _set_up_process(cores: int) -> None:
    os.environ |= {"JAX_PLATFORMS": "cpu", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])


def new_process(name: str, cores: int) -> ProcessPoolExecutor:
    """A fresh process to run calls in, which may use only so many cores."""
    print(f"starting {name}", file=sys.stderr)
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, context, initializer=_set_up_process, initargs=(cores,))


def in_new_process(measure: Callable[..., float], *arguments: object) -> float:
    """Call a function in a fresh process with two cores."""
    with new_process(measure.__name__, cores=2) as process:
        return process.submit(measure, *arguments).result()


def time_rows(names: Sequence[str], timings: int, clock: Clock) -> dict[str, Speed]:
    """Each row's fastest timing. Rows take turns, so a slow spell of the machine favours none."""
    speeds: dict[str, list[Speed]] = {name: [] for name in names}
    with ExitStack() as stack:
        processes = {}
        for name in names:
            row = ROWS[name]
            processes[name] = stack.enter_context(new_process(name, row.cores))
            processes[name].submit(prepare, row.make_loops).result()
        for _ in range(timings):
            for name, process in processes.items():
                speeds[name] += process.submit(time_prepared, SECONDS_A_TIMING, clock).result()
    if "batch" in speeds and "write_only" in speeds:
        # Filling the arrays is set beside the fastest batch step, so it must have that one's size.
        size = max(speeds["batch"]).batch
        speeds["write_only"] = [speed for speed in speeds["write_only"] if speed.batch == size]
    return {name: max(speeds[name]) for name in names}


def measure_costs(effort: Effort, clock: Clock) -> Costs:
    """Measure memory, the environment's share of a PPO run, and the time to start."""
    from startup import time_from_an_empty_cache  # The rows' processes need not import it.

    def start_seconds(command: str) -> list[float]:
        runs = time_from_an_empty_cache(command, runs=1 + effort.starts)
        return [run.processor if clock is time.process_time else run.wall for run in runs]

    cold_reset, *warm_resets = start_seconds("reset")
    imports = start_seconds("imports")
    return Costs(
        ppo_share=in_new_process(share_of_ppo, effort.ppo_steps, clock),
        deals=effort.deals,
        bytes_a_deal=in_new_process(bytes_a_deal, effort.deals, None),
        bytes_with_opponents=in_new_process(bytes_a_deal, effort.deals, "greedy"),
        cold_start=cold_reset,
        warm_start=statistics.median(warm_resets) - statistics.median(imports),
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--short", action="store_true", help="rough figures, from two timings")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine; leaves out rows on two cores"
    )
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--write", action="store_true", help="update docs/speed.md and its plot")
    scope.add_argument("--ours", action="store_true", help="time only our rows, which need no peer")
    scope.add_argument("--only", nargs="+", choices=ROWS, metavar="ROW", help="time only these")
    options = parser.parse_args()
    if options.ours:
        options.only = [name for name, row in ROWS.items() if row.library == OURS]
    missing = [name for name in PEER_MODULES if importlib.util.find_spec(name) is None]
    if missing and not options.only:
        parser.error(f"no {', '.join(missing)}; run pip install -r benchmarks/requirements.txt")
    return options


def main() -> None:
    options = parse_options()
    effort = SHORT if options.short else FULL
    clock = time.process_time if options.cpu_time else time.perf_counter
    # Processor time adds up over threads, so it cannot show what a second core gains.
    cores = 1 if options.cpu_time else loky.cpu_count()
    names = [name for name in options.only or ROWS if ROWS[name].cores <= cores]

    speeds = time_rows(names, effort.timings, clock)
    print(rates_table(speeds), flush=True)
    if options.only:
        return
    command = " ".join(["python benchmarks/speed.py", *sys.argv[1:]])
    text = summary(speeds, measure_costs(effort, clock), command)
    print(f"\n{text}")
    if options.write:
        write_docs(speeds, text, DOCS)


if __name__ == "__main__":
    main()
