"""Measure this package beside PettingZoo, OpenSpiel, RLCard and Pgx. See docs/speed.md."""

import argparse
import importlib.util
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import speed_ours as ours
import speed_peers as peers
import startup
from speed_loops import Clock, Loops, Speed, fastest, in_turn
from speed_report import Results, markdown, write_docs

from redpoint_env.threads import available_cores

# Keyed as in speed_report.ROWS: what to time, and on how many cores.
LOOPS: dict[str, tuple[Callable[[], Loops], int]] = {
    "aec": (ours.aec, 1),
    "one_seat": (ours.one_seat, 1),
    "hearts_in_place": (partial(peers.open_spiel, in_place=True), 1),
    "hearts_list": (partial(peers.open_spiel, in_place=False), 1),
    "zoo_leduc": (partial(peers.pettingzoo, "rlcard_envs.leduc_holdem"), 1),
    "zoo_tictactoe": (partial(peers.pettingzoo, "tictactoe.tictactoe"), 1),
    "rlcard_leduc": (partial(peers.rlcard, "leduc-holdem"), 1),
    "rlcard_gin": (partial(peers.rlcard, "gin-rummy"), 1),
    "batch": (ours.batch, 1),
    "batch_fresh": (partial(ours.batch, reuse=False), 1),
    "batch_features": (partial(ours.batch, features=True), 1),
    "pgx": (peers.pgx, 1),
    "pgx_two": (peers.pgx, 2),
    "playouts": (ours.playouts, 1),
    "hearts_playouts": (peers.open_spiel_playouts, 1),
}
PEERS = ("pyspiel", "rlcard", "pgx", "pygame")


def _pin(cores: int) -> None:
    os.environ |= {"JAX_PLATFORMS": "cpu", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])


def alone(name: str, cores: int, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a process of its own, held to the first cores."""
    print(f"measuring {name}", file=sys.stderr)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _pin, (cores,)) as process:
        return process.submit(function, *arguments).result()


def _time(loops: Callable[[], Loops], windows: int, seconds: float, clock: Clock) -> Speed:
    return fastest(loops(), windows, seconds, clock)


def _time_threads(windows: int, seconds: float, clock: Clock) -> dict[str, Speed]:
    one, two = list(ours.batch(threads=1)), list(ours.batch(threads=2))
    speeds = in_turn(one + two, windows, seconds, clock)
    return {"batch_one": max(speeds[: len(one)]), "batch_two": max(speeds[len(one) :])}


def measure(short: bool, clock: Clock) -> Results:
    timing = (1, 0.1, clock) if short else (5, 0.4, clock)
    has_two = available_cores() > 1 and clock is time.perf_counter
    speeds = {
        name: alone(name, cores, _time, loops, *timing)
        for name, (loops, cores) in LOOPS.items()
        if cores == 1 or has_two
    }
    if has_two:
        speeds |= alone("threads", 2, _time_threads, 3 * timing[0], timing[1] / 2, clock)
    floor = partial(ours.write_only, speeds["batch"].batch)
    speeds["write_only"] = alone("write_only", 1, _time, floor, *timing)
    deals = 200_000 if short else 1_000_000
    memory = [alone("memory", 2, ours.bytes_a_deal, deals, vs) for vs in (None, "greedy")]
    ppo = alone("MaskablePPO", 2, ours.share_of_ppo, 2 if short else 15, clock)
    clock = clock if clock is time.perf_counter else startup.children_cpu_time
    start = alone("start-up", 2, startup.measure, timing[0], clock)
    return Results(speeds, ppo, deals, *memory, start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="rough figures, from short windows")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine; leaves out two threads"
    )
    parser.add_argument("--write", action="store_true", help="update docs/speed.md and its plot")
    options = parser.parse_args()
    if missing := [name for name in PEERS if importlib.util.find_spec(name) is None]:
        parser.error(f"no {', '.join(missing)}; run pip install -r benchmarks/requirements.txt")
    results = measure(options.short, time.process_time if options.cpu_time else time.perf_counter)
    text = markdown(results, " ".join(["python benchmarks/speed.py", *sys.argv[1:]]))
    print(text)
    if options.write:
        write_docs(results, text)


if __name__ == "__main__":
    main()
