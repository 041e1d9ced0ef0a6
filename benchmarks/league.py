"""What a league is worth, beside meeting only `random`: the table in docs/trainers.md.

Both learners take the same steps, and neither meets a bot that it is scored against. The reward is
the dense one, since the luck-cancelled reward looks ahead with `greedy`. Models are kept under
--out, so the script goes on where it stopped.
"""

import argparse
from pathlib import Path

import torch
from measuring import FRESH_SEED, NETWORK, figure, print_heading, print_row, processor_seconds
from sb3_contrib import MaskablePPO

from redpoint_training import Group, LeagueCallback, RedPointVecEnv, compare

RIVALS = ("greedy", "counter", NETWORK)
FROZEN_COPIES = 20  # In a whole run of the league.


def new_model(seed: int) -> MaskablePPO:
    """A learner that faces `random`, until a league takes that one's place."""
    env = RedPointVecEnv(
        2048, "random", encoding="menu", reward="dense", reward_scale=1 / 20, skip_forced=True
    )
    return MaskablePPO(
        "MlpPolicy",
        env,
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


def trained(opponent: str, seed: int, steps: int, folder: Path) -> Path:
    """The file of a model that learned against "league" or "random". It is trained if need be."""
    path = folder / f"{opponent}-{steps}-{seed}.zip"
    if not path.exists():
        model = new_model(seed)
        callback = LeagueCallback(steps // FROZEN_COPIES) if opponent == "league" else None
        seconds = processor_seconds(lambda: model.learn(steps, callback))
        model.save(path)
        print(f"{path.name} took {seconds:.0f} s of processor time", flush=True)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/league"))
    parser.add_argument("--seeds", type=int, default=3, help="runs of each learner")
    parser.add_argument("--steps", type=int, default=1_500_000)
    parser.add_argument("--deals", type=int, default=10_000)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # It changes no result.

    seeds = range(options.seeds)
    league = Group([trained("league", seed, options.steps, options.out) for seed in seeds])
    alone = Group([trained("random", seed, options.steps, options.out) for seed in seeds])
    print_heading("against three", "league", "`random` alone", "difference")
    for rival in RIVALS:
        gap = compare(league, alone, rival, options.deals, FRESH_SEED, workers=1, progress=False)
        league_score, alone_score = gap.sides
        print_row(f"`{rival}`", figure(league_score), figure(alone_score), figure(gap))


if __name__ == "__main__":
    main()
