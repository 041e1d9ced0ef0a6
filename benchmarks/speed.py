"""Measure this package beside PettingZoo, OpenSpiel, RLCard and Pgx, for docs/speed.md.

It wants an idle machine, and `pip install -r benchmarks/requirements.txt`.

- A step is one decision: make the observation and the mask, draw a random legal action, and take
  it. Dealing and resets cost time and count as no step. With opponents, only the learner's
  decisions count. The luck-cancelled row plays `counter`'s cards.
- The rows take turns, 30 of 0.05 s each, in processes of their own, and a row's fastest counts.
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
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any

import speed_ours as ours
import speed_peers as peers
import startup
from speed_loops import Clock, Loops, Speed, prepare, take_turn
from speed_report import Results, markdown, rates, write_docs

from redpoint_env.util.threads import available_cores

# Keyed as in speed_report.ROWS: what to time, and on how many cores.
LOOPS: dict[str, tuple[Callable[[], Loops], int]] = {
    "aec": (ours.aec, 1),
    "aec_menu": (partial(ours.aec, "menu"), 1),
    "one_seat": (ours.one_seat, 1),
    "one_seat_menu": (partial(ours.one_seat, 1), 1),
    "hearts_in_place": (partial(peers.open_spiel, in_place=True), 1),
    "hearts_list": (partial(peers.open_spiel, in_place=False), 1),
    "zoo_leduc": (partial(peers.pettingzoo, "rlcard_envs.leduc_holdem"), 1),
    "zoo_tictactoe": (partial(peers.pettingzoo, "tictactoe.tictactoe"), 1),
    "rlcard_leduc": (partial(peers.rlcard, "leduc-holdem"), 1),
    "rlcard_gin": (partial(peers.rlcard, "gin-rummy"), 1),
    "batch": (ours.batch, 1),
    "batch_two": (partial(ours.batch, threads=2), 2),
    "write_only": (ours.write_only, 1),
    "batch_fresh": (partial(ours.batch, reuse=False), 1),
    "batch_features": (partial(ours.batch, features=True), 1),
    "batch_menu": (partial(ours.batch, encoding="menu"), 1),
    "batch_state": (partial(ours.batch, state=True), 1),
    "batch_luck": (partial(ours.as_counter_plays, reward="luck_cancelled"), 1),
    "batch_learner": (partial(ours.batch, encoding="menu", opponents="greedy"), 1),
    "advice": (partial(ours.advice, "counter"), 1),
    "pgx": (peers.pgx, 1),
    "pgx_two": (peers.pgx, 2),
    "playouts": (ours.playouts, 1),
    "hearts_playouts": (peers.open_spiel_playouts, 1),
}
WINDOW_SECONDS = 0.05
PEERS = ("pyspiel", "rlcard", "pgx", "pygame")


def _pin(cores: int) -> None:
    os.environ |= {"JAX_PLATFORMS": "cpu", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])


def _process(name: str, cores: int) -> ProcessPoolExecutor:
    """A process of its own, held to the first cores."""
    print(f"starting {name}", file=sys.stderr)
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _pin, (cores,))


def alone(name: str, cores: int, function: Callable[..., Any], *arguments: Any) -> Any:
    with _process(name, cores) as process:
        return process.submit(function, *arguments).result()


def time_in_turn(turns: int, clock: Clock) -> dict[str, Speed]:
    """Each row's fastest window. Rows take turns, so a slow spell of the machine favours none."""
    most_cores = available_cores() if clock is time.perf_counter else 1
    with ExitStack() as stack:
        processes = {}
        for name, (loops, cores) in LOOPS.items():
            if cores <= most_cores:
                processes[name] = stack.enter_context(_process(name, cores))
                processes[name].submit(prepare, loops).result()
        windows: dict[str, list[Speed]] = {name: [] for name in processes}
        for _ in range(turns):
            for name, process in processes.items():
                windows[name] += process.submit(take_turn, WINDOW_SECONDS, clock).result()
    size = max(windows["batch"]).batch
    windows["write_only"] = [speed for speed in windows["write_only"] if speed.batch == size]
    return {name: max(speeds) for name, speeds in windows.items()}


def measure(short: bool, clock: Clock) -> Results:
    speeds = time_in_turn(2 if short else 30, clock)
    deals = 200_000 if short else 1_000_000
    memory = [alone("memory", 2, ours.bytes_a_deal, deals, vs) for vs in (None, "greedy")]
    ppo = alone("MaskablePPO", 2, ours.share_of_ppo, 2 if short else 15, clock)
    clock = clock if clock is time.perf_counter else startup.children_cpu_time
    start = alone("start-up", 2, startup.measure, 1 if short else 5, clock)
    return Results(speeds, ppo, deals, *memory, start)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--short", action="store_true", help="rough figures, from two turns")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine; leaves out two threads"
    )
    parser.add_argument("--write", action="store_true", help="update docs/speed.md and its plot")
    options = parser.parse_args()
    if missing := [name for name in PEERS if importlib.util.find_spec(name) is None]:
        parser.error(f"no {', '.join(missing)}; run pip install -r benchmarks/requirements.txt")
    results = measure(options.short, time.process_time if options.cpu_time else time.perf_counter)
    text = markdown(results, " ".join(["python benchmarks/speed.py", *sys.argv[1:]]))
    print(rates(results.speeds), text, sep="\n\n")
    if options.write:
        write_docs(results, text)


if __name__ == "__main__":
    main()
