"""Make the benchmark's baselines again, and store them in the package (docs/benchmark.md).

All four take about an hour on two cores. It also draws the page's picture.
If it is stopped, run it again to carry on.
"""

import argparse
import os
import shutil
from pathlib import Path

from redpoint_training import benchmark, load_benchmark
from redpoint_training.benchmarking.result import BASELINES, baseline_file

REPOSITORY = Path(__file__).resolve().parents[1]
METHODS = {name: name for name in BASELINES} | {
    "deep_monte_carlo": "examples/deep_monte_carlo.py:learn"
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BASELINES, default=BASELINES)
    parser.add_argument("--out", type=Path, default=Path("runs/baselines"), help="for the runs")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--quick", action="store_true", help="only try them, and store nothing")
    args = parser.parse_args()
    out = args.out.resolve()
    os.chdir(REPOSITORY)  # A result keeps its method as typed, which should name no one's disk.
    for name in args.only:
        result = benchmark(
            METHODS[name],
            out / name,
            name=name,
            quick=args.quick,
            resume=True,
            against=[],
            workers=args.workers,
        )
        print(result, end="\n\n", flush=True)
        if not args.quick:
            shutil.copyfile(out / name / "result.json", baseline_file(name))
    if not args.quick:
        load_benchmark("self_play").plot().savefig("docs/images/benchmark.png")


if __name__ == "__main__":
    main()
