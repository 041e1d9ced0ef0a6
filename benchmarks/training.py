"""How strong `redpoint train` gets, and how soon: the figures in docs/speed.md and benchmark.md.

Each row is one whole `redpoint train` command, given by its flags. To measure rows of your own:

    python benchmarks/training.py "--method self_play --seed 1" "--method ppo --steps 1e6"

Runs are kept under --out with their times, so the script goes on where it stopped.
"""

import argparse
import json
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from measuring import FRESH_SEED, Times, figure, print_heading, print_row, time_redpoint

from redpoint_training import evaluate

ROWS = ("--method expert_iteration",)
# These follow a row's own flags, and so override them, for a run that only compiles its code.
WARM_UP = ("--steps", "2000", "--rounds", "2", "--validation-deals", "2", "--eval-deals", "2")


def train_and_time(flags: str, folder: Path, options: argparse.Namespace) -> Times:
    """Train a row in a folder, unless it is there already, and return how long that took."""
    times_file = folder / "times.json"
    if times_file.exists():
        return Times(**json.loads(times_file.read_text("utf-8")))
    if folder.exists():  # A run that was stopped starts again, since its time is lost.
        shutil.rmtree(folder)
    command = ["train", *shlex.split(flags), "--workers", str(options.workers)]
    if options.warm_up:
        with tempfile.TemporaryDirectory() as spare_folder:
            time_redpoint(*command, *WARM_UP, "--out", spare_folder)
    times = time_redpoint(*command, "--out", str(folder))
    times_file.write_text(json.dumps(times._asdict()), "utf-8")
    return times


def print_run(flags: str, options: argparse.Namespace) -> None:
    """Print a row of the table."""
    name = "-".join(["run", *re.findall(r"[\w.]+", flags), f"workers-{options.workers}"])
    folder = options.out / name
    times = train_and_time(flags, folder, options)
    arena = {"deals": options.deals, "seed": FRESH_SEED, "workers": options.workers}
    strengths = [figure(evaluate(folder, vs, progress=False, **arena)) for vs in options.vs]
    print_row(f"`{flags}`", f"{times.wall:,.0f} s", f"{times.processor:,.0f} s", *strengths)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=ROWS, help="each row's flags, in quotes")
    parser.add_argument("--out", type=Path, default=Path("runs/training"))
    parser.add_argument("--workers", type=int, default=1, help="cores for each run")
    parser.add_argument("--vs", nargs="+", default=["greedy"], help="whom to score it against")
    parser.add_argument("--deals", type=int, default=30_000, help="to score it on")
    parser.add_argument(
        "--no-warm-up",
        dest="warm_up",
        action="store_false",
        help="skip the short run that keeps compiling out of the times",
    )
    options = parser.parse_args()
    against = [f"against `{opponent}`" for opponent in options.vs]
    print_heading("flags", "wall-clock time", "processor time", *against)
    for flags in options.rows:
        print_run(flags, options)


if __name__ == "__main__":
    main()
