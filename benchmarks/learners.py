"""How well Stable-Baselines3's algorithms learn this game: the figures in docs/trainers.md.

Models are kept under --out, so the script goes on where it stopped.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
import torch
from pettingzoo import AECEnv
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm

from redpoint_env import BatchEnv, redpoint_v1
from redpoint_training import Group, Muon, RankPolicy, RedPointVecEnv, SelfPlayPPO, evaluate

FRESH_SEED = 2026  # No run or setting was chosen on this seed's deals.
USUAL_STEPS = 200_000
TICTACTOE = "tictactoe"


class Learner(NamedTuple):
    """A row of the table: its title, a function from a seed to a new model, and its steps."""

    title: str
    new_model: Callable[[int], BaseAlgorithm]
    steps: int = USUAL_STEPS


def one_seat(
    algorithm: type[BaseAlgorithm], seed: int, name: str = "RedPoint-v1", reward: str = "final"
) -> BaseAlgorithm:
    """An algorithm with its default settings, in one seat against `greedy`."""
    return algorithm("MlpPolicy", gymnasium.make(name, reward=reward), seed=seed)


def four_seats(seed: int, reward: str = "final") -> SelfPlayPPO:
    """`SelfPlayPPO` with its default settings."""
    return SelfPlayPPO("MlpPolicy", redpoint_v1.env(reward=reward), seed=seed)


def tuned(seed: int) -> MaskablePPO:
    """MaskablePPO with the settings under "One seat" in docs/trainers.md."""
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


def raw_cards(seed: int) -> SelfPlayPPO:
    """`SelfPlayPPO` on version 0, with `RankPolicy` and its settings in docs/trainers.md."""
    return SelfPlayPPO(
        RankPolicy,
        BatchEnv(512, reward="dense"),
        reward_scale=1 / 20,
        n_steps=32,
        batch_size=1024,
        n_epochs=1,
        gamma=1,
        gae_lambda=0.5,
        ent_coef=0.01,
        learning_rate=lambda left: 0.03 * max(left, 0),
        policy_kwargs={"optimizer_class": Muon},
        seed=seed,
    )


LEARNERS = {
    "self-play": Learner("SelfPlayPPO", four_seats),
    "self-play-luck": Learner(
        'SelfPlayPPO, `reward="luck_cancelled"`', partial(four_seats, reward="luck_cancelled")
    ),
    "raw-cards": Learner("SelfPlayPPO with `RankPolicy`, on `v0`", raw_cards, 1_000_000),
    "masked": Learner("MaskablePPO", partial(one_seat, MaskablePPO)),
    "masked-luck": Learner(
        'MaskablePPO, `reward="luck_cancelled"`',
        partial(one_seat, MaskablePPO, reward="luck_cancelled"),
    ),
    "tuned": Learner("MaskablePPO, tuned", tuned, 5_000_000),
    "ppo": Learner("PPO, without masks", partial(one_seat, PPO)),
    "a2c": Learner("A2C, without masks", partial(one_seat, A2C)),
    "dqn": Learner("DQN, without masks", partial(one_seat, DQN)),
    "masked-v0": Learner(
        "MaskablePPO on `RedPoint-v0`", partial(one_seat, MaskablePPO, name="RedPoint-v0")
    ),
}


def trained(name: str, seed: int, steps: int, folder: Path) -> Path:
    """The file of one run of a learner. It is trained if the folder lacks it."""
    path = folder / f"{name}-{steps}-{seed}.zip"
    if not path.exists():
        began = time.process_time()
        LEARNERS[name].new_model(seed).learn(steps).save(path)
        print(f"{path.name} took {time.process_time() - began:.0f} s of processor time", flush=True)
    return path


def strength_row(name: str, options: argparse.Namespace) -> str:
    """A learner's row of the table: its strength over all seeds, and then with each."""
    learner = LEARNERS[name]
    steps = learner.steps if options.steps is None else options.steps
    paths = [trained(name, seed, steps, options.out) for seed in range(options.seeds)]
    result = evaluate(Group(paths), deals=options.deals, seed=FRESH_SEED, workers=1, progress=False)
    each_seed = ", ".join(f"{run.mean:+.2f}" for run in result.runs)
    figures = f"{result.mean:+.2f} ± {result.ci95:.2f} | {each_seed}".replace("-", "−")
    return f"| {learner.title} | {steps:,} | {figures} |"


def loses_to_random(model: SelfPlayPPO, env: AECEnv, side: str, rng: np.random.Generator) -> bool:
    """Play a game with the model's best moves on one side, and random moves on the other."""
    has_lost = False
    env.reset()
    for agent in env.agent_iter():
        observation, reward, is_over, _, _ = env.last()
        if is_over:
            action = None
            if agent == side:
                has_lost = reward < 0
        elif agent == side:
            action, _ = model.predict(observation, deterministic=True)
        else:
            action = rng.choice(observation["action_mask"].nonzero()[0])
        env.step(action)
    return has_lost


def tictactoe_losses(seed: int, steps: int = USUAL_STEPS, games: int = 2000) -> float:
    """Train `SelfPlayPPO` on tic-tac-toe, and return the share of games that it loses to random."""
    from pettingzoo.classic import tictactoe_v3  # It needs pygame, which nothing else here does.

    model = SelfPlayPPO(
        "MlpPolicy",
        [tictactoe_v3.env() for _ in range(32)],
        learning_rate=3e-3,
        n_steps=64,
        batch_size=512,
        n_epochs=4,
        ent_coef=0.1,  # Or self-play soon stops visiting the positions that random moves reach.
        policy_kwargs={"activation_fn": torch.nn.ReLU},
        seed=seed,
    ).learn(steps)
    env = tictactoe_v3.env()
    rng = np.random.default_rng(seed)
    sides = [env.possible_agents[game % 2] for game in range(games)]
    return float(np.mean([loses_to_random(model, env, side, rng) for side in sides]))


def tictactoe_line(options: argparse.Namespace) -> str:
    steps = USUAL_STEPS if options.steps is None else options.steps
    shares = [tictactoe_losses(seed, steps, options.games) for seed in range(options.seeds)]
    losses = ", ".join(f"{share:.2%}" for share in shares)
    return f"Against random moves in tictactoe_v3, SelfPlayPPO loses {losses} of its games."


def main() -> None:
    everything = [*LEARNERS, TICTACTOE]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=everything, default=everything)
    parser.add_argument("--out", type=Path, default=Path("runs/learners"))
    parser.add_argument("--seeds", type=int, default=3, help="runs of each learner")
    parser.add_argument("--steps", type=int, help="in place of each learner's own")
    parser.add_argument("--deals", type=int, default=20_000, help="to score each run on")
    parser.add_argument("--games", type=int, default=2000, help="the same for tic-tac-toe")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # It changes no result.
    warnings.simplefilter("ignore")  # Of version 0, and of learners that have no masks.

    rows = [strength_row(name, options) for name in options.only if name != TICTACTOE]
    print("| learner | steps | strength | each seed |", "|---|---|---|---|", *rows, sep="\n")
    if TICTACTOE in options.only:
        print(tictactoe_line(options))


if __name__ == "__main__":
    main()
