"""What a user waits for: learners, the compiler and threads. The first table of docs/speed.md.

Each measure runs in a new process, by the wall clock, so it wants an idle machine.
With a checkout of another version, its commands are timed too.
"""

import argparse
import csv
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from redpoint_env import BatchEnv
from redpoint_training import evaluate
from redpoint_training.results.statistics import estimate_of

HERE = Path(__file__).resolve().parents[1]
FRESH_SEED = 2026  # No setting was chosen on these deals.
FIRST_MOVE = (
    "from redpoint_agents import make; from redpoint_env import Game;"
    "make('expert').act(Game(seed=0).view())"
)
COMMAND = "-m", "redpoint_training"
SMALL = "--steps", 2000, "--rounds", 2, "--validation-deals", 2, "--eval-deals", 2


def run(*arguments: object, checkout: Path = HERE, **variables: str) -> tuple[float, str]:
    """The seconds that Python takes with these arguments, and its last line."""
    paths = [checkout / folder for folder in ("", "agents", "training")] + sys.path
    variables |= {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    with tempfile.TemporaryDirectory() as folder:
        began, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | variables, stdout=subprocess.PIPE, check=True
        )
        return time.perf_counter() - began, done.stdout.decode().strip().rpartition("\n")[2]


def compiling(checkouts: list[Path]) -> None:
    firsts = {
        "eval greedy --vs random": (*COMMAND, "eval", "greedy", "--vs", "random"),
        "expert's first move": ("-c", FIRST_MOVE),
    }
    for name, arguments in firsts.items():
        for checkout in checkouts * 2:
            with tempfile.TemporaryDirectory() as cache:
                seconds = run(*arguments, checkout=checkout, NUMBA_CACHE_DIR=cache)[0]
            print(f"{name}, with an empty cache, in {checkout}: {seconds:.1f} s", flush=True)


def trained(checkout: Path, *flags: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        train = *COMMAND, "train", "--quiet", *flags, "--out"
        run(*train, f"{folder}/compiling", *SMALL, checkout=checkout)
        seconds = run(*train, f"{folder}/run", checkout=checkout)[0]
        with open(f"{folder}/run/strength.csv", encoding="utf-8-sig") as file:
            last = list(csv.DictReader(file))[-1]
        strength = evaluate(f"{folder}/run", deals=30_000, seed=FRESH_SEED, progress=False)
    print(
        f"train {' '.join(map(str, flags))} in {checkout}: {estimate_of(strength)} in "
        f"{seconds:.0f} s, of which {last['seconds']} learning from {last['steps']} decisions",
        flush=True,
    )


def training(checkouts: list[Path]) -> None:
    for checkout in checkouts:
        trained(checkout)


def passing_counter(checkouts: list[Path]) -> None:
    """Whole runs, since the learning rate falls to zero by a run's end."""
    trained(HERE, "--method", "self_play", "--steps", 1_200_000)
    for checkout in checkouts:
        trained(checkout, "--method", "ppo", "--steps", 1_100_000)


def learners(_: list[Path]) -> None:
    names = ["self_play", "maskable_ppo"]
    if importlib.util.find_spec("pufferlib"):
        names += ["pufferlib_flat", "pufferlib_ranks"]
    for name in names:
        rate = run(HERE / "benchmarks/waiting_learners.py", name)[1]
        print(f"{name} learns from {float(rate):,.0f} decisions a second", flush=True)


def _steps_a_second(rows: int, threads: int, start: float) -> float:
    """For half a second from a time on the clock. Drawing the actions is the user's own work."""
    batch, spent, steps = BatchEnv(rows, 0, threads=threads), 0.0, 0
    step = batch.reset()
    while (now := time.time()) < start + 0.5:
        actions, began = batch.random_actions(), time.perf_counter()
        batch.step(actions, out=step)
        if now > start:
            spent, steps = spent + time.perf_counter() - began, steps + rows
    return steps / spent if steps else 0.0


def threads(_: list[Path]) -> None:
    with ProcessPoolExecutor(2) as pool:

        def rate(processes: int, rows: int, threads: int) -> float:
            calls = [(rows // processes, threads, time.time() + 0.2)] * processes
            return sum(pool.map(_steps_a_second, *zip(*calls, strict=True)))

        for rows in (4096, 16384, 65536):
            turns = [[rate(1, rows, 1), rate(1, rows, 2), rate(2, rows, 1)] for _ in range(4)]
            one, two, apart = map(max, zip(*turns, strict=True))
            print(f"{rows} rows: threads {two / one:.2f} times one; processes {apart / one:.2f}")


def main() -> None:
    every = compiling, training, passing_counter, learners, threads
    measures = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, nargs="*", help="another version of the project")
    parser.add_argument("--only", nargs="+", choices=measures, default=list(measures))
    args = parser.parse_args()
    for name in args.only:
        measures[name]([HERE, *(each.resolve() for each in args.checkout)])


if __name__ == "__main__":
    main()
