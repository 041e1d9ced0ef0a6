"""How well Stable-Baselines3's stock networks learn: the table in docs/trainers.md, and its plot.

Models are kept under --out, so the script goes on where it stopped.
"""

import argparse
import json
import time
import warnings
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO

from redpoint_env.util.files import write_atomically
from redpoint_training import ArenaCallback, RedPointVecEnv, compare
from redpoint_training.learning.curve import plot_curves
from redpoint_training.learning.history import Checkpoint
from redpoint_training.results.statistics import estimate_of, fixed_width
from redpoint_training.sb3 import save_model

SEEDS = (0, 1, 2)
FRESH_SEED = 2026  # No run or setting was chosen on these deals.
STEPS, TUNED_STEPS = 200_000, 5_000_000


def stock(algorithm, version, seed, **arguments):
    return algorithm("MlpPolicy", gymnasium.make(f"RedPoint-v{version}", **arguments), seed=seed)


def tuned(seed):
    """The settings of docs/trainers.md."""
    env = RedPointVecEnv(
        512, encoding="menu", reward="luck_cancelled", reward_scale=1 / 20, skip_forced=True
    )
    return MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=12,
        batch_size=512,
        n_epochs=1,
        gamma=1,
        gae_lambda=0,
        ent_coef=0.001,
        learning_rate=lambda left: 4e-3 * max(left, 0),
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        seed=seed,
    )


RUNS = {
    "v1": ("MaskablePPO", partial(stock, MaskablePPO, 1), STEPS),
    "luck": (
        'MaskablePPO, `reward="luck_cancelled"`',
        partial(stock, MaskablePPO, 1, reward="luck_cancelled"),
        STEPS,
    ),
    "tuned": ("MaskablePPO, with the settings below", tuned, TUNED_STEPS),
    "ppo": ("PPO, without masks", partial(stock, PPO, 1), STEPS),
    "a2c": ("A2C, without masks", partial(stock, A2C, 1), STEPS),
    "dqn": ("DQN, without masks", partial(stock, DQN, 1), STEPS),
    "v0": ("MaskablePPO on `RedPoint-v0`", partial(stock, MaskablePPO, 0), STEPS),
}
CURVES = {"v1": "RedPoint-v1: a menu of the legal cards", "v0": "RedPoint-v0: planes of 52 cards"}


def trained(name: str, seed: int, folder: Path) -> tuple[Path, dict]:
    """A model's file, with the seconds that it took and its strength along the way."""
    path, log = folder / f"{name}-{seed}.zip", folder / f"{name}-{seed}.json"
    if not log.exists():
        _, make, steps = RUNS[name]
        callback = ArenaCallback(every=steps // 10 if name in CURVES else 2 * steps, deals=2000)
        began = time.process_time()
        model = make(seed).learn(steps, callback)
        curve = [(at, result.mean) for at, result in callback.results]
        save_model(model, path)
        write_atomically(log, json.dumps({"seconds": time.process_time() - began, "curve": curve}))
    return path, json.loads(log.read_text())


def mean_curve(logs: list[dict]) -> list[Checkpoint]:
    points = np.array([log["curve"][:10] for log in logs]).transpose(1, 2, 0)
    return [
        Checkpoint(0, at[0], 0, means.mean(), fixed_width(means.var(ddof=1), len(means)), "")
        for at, means in points
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--out", type=Path, default=Path("runs/learners"))
    parser.add_argument("--deals", type=int, default=20_000)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # It changes no result.
    warnings.simplefilter("ignore")  # Of version 0, and of learners that have no masks.

    print("| learner | steps | CPU time | each seed | mean |\n|---|---|---|---|---|")
    curves = {}
    for name in args.only:
        paths, logs = zip(*(trained(name, seed, args.out) for seed in SEEDS), strict=True)
        result = compare(paths, "greedy", deals=args.deals, seed=FRESH_SEED, workers=1)
        seeds = ", ".join(f"{each.mean:+.2f}" for each in result.a)
        seconds = np.mean([log["seconds"] for log in logs])
        figures = f"{RUNS[name][2]:,} | {seconds:.0f} s | {seeds} | {estimate_of(result)}"
        print(f"| {RUNS[name][0]} | {figures.replace('-', '−')} |", flush=True)
        if name in CURVES:
            curves[CURVES[name]] = mean_curve(logs)
    if len(curves) == len(CURVES):
        write_atomically(args.out / "learners.png", plot_curves(curves, "three greedy bots"))


if __name__ == "__main__":
    main()
