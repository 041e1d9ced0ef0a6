"""What a league is worth beside meeting `random` alone: the figures in docs/trainers.md.

Both learners take the same steps, and neither meets a bot that it is scored against. The reward is
the dense one, since the luck-cancelled reward looks ahead with `greedy`. Models are kept under
--out, so the script goes on where it stopped.
"""

import argparse
import sys
import time
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

from redpoint_training import LeagueCallback, RedPointVecEnv, compare
from redpoint_training.results.statistics import estimate_of

SEEDS = (0, 1, 2)
FRESH_SEED = 2026  # No run or setting was chosen on these deals.
RIVALS = ("greedy", "counter", "expert:worlds=0")
SNAPSHOTS = 20


def learner(seed: int) -> MaskablePPO:
    return MaskablePPO(
        "MlpPolicy",
        RedPointVecEnv(
            2048, "random", encoding="menu", reward="dense", reward_scale=1 / 20, skip_forced=True
        ),
        n_steps=6,
        batch_size=512,
        n_epochs=1,
        gamma=1,
        gae_lambda=0.5,
        ent_coef=0.001,
        learning_rate=lambda left: 4e-3 * max(left, 0),
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        seed=seed,
    )


def trained(name: str, seed: int, args: argparse.Namespace) -> Path:
    path = args.out / f"{name}-{args.steps}-{seed}.zip"
    if not path.exists():
        callback = LeagueCallback(args.steps // SNAPSHOTS) if name == "league" else None
        began = time.process_time()
        learner(seed).learn(args.steps, callback).save(path)
        print(f"{path.name} took {time.process_time() - began:.0f} s of CPU time", flush=True)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/league"))
    parser.add_argument("--steps", type=int, default=1_500_000)
    parser.add_argument("--deals", type=int, default=10_000)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # It changes no result.

    league = [trained("league", seed, args) for seed in SEEDS]
    alone = [trained("random", seed, args) for seed in SEEDS]
    arena = {"deals": args.deals, "seed": FRESH_SEED, "workers": 1, "progress": False}
    print("| against three | league | `random` alone | difference |\n|---|---|---|---|")
    for rival in RIVALS:
        gap = compare(league, alone, rival, **arena)
        figures = [str(estimate_of(each)) for each in (*gap.sides, gap)]
        for run in (*gap.a, *gap.b):
            print(f"{run!r}", file=sys.stderr)
        print(f"| `{rival}` | {' | '.join(figures).replace('-', '−')} |", flush=True)


if __name__ == "__main__":
    main()
