"""How strong `redpoint train` gets, and how soon: the tables and the plot in docs/training.md.

Each row is a run in a folder under --out. Finished runs are kept, so the script goes on where it
stopped. Runs take one core and are timed in CPU seconds, which other work does not disturb.
The plot also needs the stock learner's logs, from `python benchmarks/learners.py --only four`.
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest import mock

from redpoint_training import evaluate, learning_curves, train
from redpoint_training.learning.training_run import rounds
from redpoint_training.results.statistics import estimate_of

FRESH_SEED = 2026  # No checkpoint was chosen on these deals.
PPO, SELF_PLAY = {"method": "ppo"}, {"method": "self_play"}
LONG = {"steps": 25e6, "width": 128, "batch_size": 4096, "learning_rate": 0.02, "entropy": 0.2}
RUNS = {
    **{f"default-{seed}": {"seed": seed} for seed in range(3)},
    **{f"self-play-{seed}": SELF_PLAY | {"seed": seed} for seed in range(3)},
    "self-play-16-shares": SELF_PLAY | {"batch_size": 8192},
    "self-play-long": SELF_PLAY | LONG | {"rounds": 20},
    **{f"ppo-{seed}": PPO | {"seed": seed} for seed in range(3)},
    "ppo-flat-final": PPO | {"network": "flat", "reward": "final"},
    "ppo-flat": PPO | {"network": "flat"},
    "ppo-final": PPO | {"reward": "final"},
    "ppo-dense": PPO | {"reward": "dense"},
    "ppo-adam": PPO | {"optimizer": "adam", "learning_rate": 0.003},
}
QUIET = {"workers": 1, "progress": False}


def measure(name: str, args: argparse.Namespace) -> str:
    settings = RUNS[name] | {"eval_deals": 2, "validation_deals": 2000}
    with tempfile.TemporaryDirectory() as scratch:  # So that compiling is not timed.
        train(scratch, settings, steps=2, rounds=2, validation_deals=2, **QUIET)
    folder = args.out / name
    with mock.patch.object(rounds, "monotonic", time.process_time):
        run = train(folder, settings, resume=folder.exists(), **QUIET)
    last, rivals = run.history[-1], ["greedy", "expert:worlds=0"][: 1 + (name == "self-play-long")]
    results = (evaluate(run, vs, args.deals, FRESH_SEED, **QUIET) for vs in rivals)
    strength = " | ".join(str(estimate_of(result)).replace("-", "−") for result in results)
    return f"| {name} | {last.steps:,} | {last.seconds:,.0f} s | {strength} |"


def plot(args: argparse.Namespace) -> str:
    methods = {
        "expert iteration": args.out.glob("default-0"),
        "self-play from nothing": args.out.glob("self-play-?"),
        "the same, larger and longer": args.out.glob("self-play-long"),
        "SelfPlayPPO, stock network": args.learners.glob("four-?.csv"),
    }
    figure = learning_curves(
        {name: sorted(runs) for name, runs in methods.items()}, "seconds"
    ).plot()
    figure.axes[0].set_title("Strength against three greedy bots", loc="left")
    figure.axes[0].set_xlabel("seconds of training, on one core")
    figure.savefig(args.out / "learning.png")
    return f"\nThe plot is {args.out / 'learning.png'}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*RUNS, "plot"], default=[*RUNS, "plot"])
    parser.add_argument("--out", type=Path, default=Path("runs/training"))
    parser.add_argument("--learners", type=Path, default=Path("runs/learners"))
    parser.add_argument("--deals", type=int, default=30_000)
    args = parser.parse_args()

    print("| run | decisions | CPU time | against greedy | against expert's network |")
    print("|---|---|---|---|---|")
    for name in args.only:
        print(plot(args) if name == "plot" else measure(name, args), flush=True)


if __name__ == "__main__":
    main()
