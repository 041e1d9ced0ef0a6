"""What each ingredient of training is worth: the table and the curve in docs/training.md.

Each row is a `redpoint train` run in a folder under --out. Finished runs are kept, so the script
goes on where it stopped.
"""

import argparse
import contextlib
import io
import shlex
from pathlib import Path

from redpoint_env.util.files import write_atomically
from redpoint_training import cli, evaluate, train
from redpoint_training.learning.curve import plot_curves
from redpoint_training.results.statistics import Estimate

FRESH_SEED = 2026  # No run or setting was chosen on these deals.
PPO = "--method ppo"
RUNS = {
    "ppo-flat-final": ("PPO, flat network, final reward", f"{PPO} --network flat --reward final"),
    "ppo-flat": ("PPO, flat network, luck-cancelled reward", f"{PPO} --network flat"),
    "ppo-final": ("PPO, card-shared network, final reward", f"{PPO} --reward final"),
    "ppo-dense": ("the same, dense reward", f"{PPO} --reward dense"),
    "ppo-0": ("the same, luck-cancelled reward", PPO),
    "ppo-1": ("… another seed", f"{PPO} --seed 1"),
    "ppo-2": ("… another seed", f"{PPO} --seed 2"),
    "ppo-adam": ("… with Adam for Muon", f"{PPO} --optimizer adam --learning-rate 0.003"),
    "distilled": ("distilling greedy rollouts", "--learned-rollouts 0"),
    "default-0": ("expert iteration: the default", ""),
    "default-1": ("… another seed", "--seed 1"),
    "default-2": ("… another seed", "--seed 2"),
}
CURVES = {"default-0": "redpoint train", "ppo-0": "redpoint train --method ppo"}


def print_row(about: str, how: str, steps: str, agent: Path, deals: int) -> None:
    result = evaluate(agent, "greedy", deals, FRESH_SEED, keep_scores=False, progress=False)
    strength = str(Estimate(result.mean, result.ci95)).replace("-", "−")
    print(f"| {about} | {how and f'`{how}`'} | {steps} | {strength} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--out", type=Path, default=Path("runs/ingredients"))
    parser.add_argument("--deals", type=int, default=30_000)
    args = parser.parse_args()

    print("| ingredients | flags | decisions | strength |\n|---|---|---|---|")
    histories = {}
    for name in args.only:
        (about, flags), folder = RUNS[name], args.out / name
        command = ["train", "--out", str(folder), "--resume", "--eval-deals", "2"]
        with contextlib.redirect_stdout(io.StringIO()):
            if cli.main([*command, *shlex.split(flags)]):
                raise SystemExit(f"{name} did not finish")
        histories[name] = train(folder, resume=True, progress=False).history
        print_row(about, flags, f"{histories[name][-1].steps / 1e6:.1f} M", folder, args.deals)
    if CURVES.keys() <= histories.keys():
        curves = {label: histories[name] for name, label in CURVES.items()}
        write_atomically(args.out / "learning.png", plot_curves(curves, "three greedy bots"))


if __name__ == "__main__":
    main()
