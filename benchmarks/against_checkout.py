"""Time this package's rows of speed.py beside those of another checkout, in one run."""

import argparse
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]


def _enter(checkout: Path) -> None:
    sys.path[:0] = [str(checkout / folder) for folder in ("", "agents", "training", "benchmarks")]


def _rows() -> list[str]:
    from speed import LOOPS

    ours = (name for name, (loops, _) in LOOPS.items() if _module(loops) == "speed_ours")
    return list(ours)


def _module(loops: object) -> str:
    return getattr(loops, "func", loops).__module__


def _prepare(row: str) -> None:
    import speed_loops
    from speed import LOOPS

    speed_loops._kept.clear()
    speed_loops.prepare(LOOPS[row][0])


def _rate(is_cpu_time: bool) -> float:
    from speed_loops import take_turn

    return max(take_turn(0.02, time.process_time if is_cpu_time else time.perf_counter)).rate


def _bytes(opponents: str | None) -> float:
    from speed_ours import bytes_a_deal

    return bytes_a_deal(200_000, opponents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a folder with another version of the project")
    parser.add_argument("rows", nargs="*", help="default: all")
    parser.add_argument("--turns", type=int, default=15)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options, spawn = parser.parse_args(), multiprocessing.get_context("spawn")
    sides = [ProcessPoolExecutor(1, spawn, _enter, (each,)) for each in (HERE, options.checkout)]

    def both(*call: object) -> list:
        return [side.submit(*call).result() for side in sides]

    print("row, and this checkout's speed over the other's; each side's fastest window counts")
    for row in options.rows or both(_rows)[1]:
        both(_prepare, row)
        turns = [both(_rate, options.cpu_time) for _ in range(options.turns)]
        ours, theirs = map(max, zip(*turns, strict=True))
        print(f"{row:16}{ours / theirs:5.2f}{ours:14,.0f}{theirs:14,.0f}")
    for opponents in () if options.rows else (None, "greedy"):
        ours, theirs = both(_bytes, opponents)
        print(f"bytes a deal, against {opponents}: {ours:.0f} and {theirs:.0f}")


if __name__ == "__main__":
    main()
