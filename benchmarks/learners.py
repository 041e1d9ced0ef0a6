"""How well Stable-Baselines3's stock networks learn: the figures in trainers.md and recipes.md.

Models and their learning curves are kept under --out, so the script goes on where it stopped.
"""

import argparse
import re
import time
import warnings
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO

import redpoint_agents
from redpoint_env import BatchEnv, redpoint_v1
from redpoint_training import (
    Group,
    Muon,
    RankPolicy,
    RedPointVecEnv,
    SelfPlayPPO,
    compare,
    evaluate,
    generate,
)
from redpoint_training.results.statistics import estimate_of

SEEDS = (0, 1, 2)
FRESH_SEED = 2026  # No run or setting was chosen on these deals.
STEPS, TUNED_STEPS = 200_000, 5_000_000


def stock(algorithm, version, seed, **arguments):
    return algorithm("MlpPolicy", gymnasium.make(f"RedPoint-v{version}", **arguments), seed=seed)


def four_seats(seed, **arguments):
    return SelfPlayPPO("MlpPolicy", redpoint_v1.env(**arguments), seed=seed)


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


def raw_cards(seed):
    """The baseline for version 0 in docs/trainers.md."""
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


RUNS = {
    "four": ("SelfPlayPPO", four_seats, STEPS),
    "four-luck": (
        'SelfPlayPPO, `reward="luck_cancelled"`',
        partial(four_seats, reward="luck_cancelled"),
        STEPS,
    ),
    "raw": ("SelfPlayPPO with `RankPolicy`, on `v0`", raw_cards, 1_000_000),
    "v1": ("MaskablePPO", partial(stock, MaskablePPO, 1), STEPS),
    "luck": (
        'MaskablePPO, `reward="luck_cancelled"`',
        partial(stock, MaskablePPO, 1, reward="luck_cancelled"),
        STEPS,
    ),
    "tuned": ("MaskablePPO, with the settings above", tuned, TUNED_STEPS),
    "ppo": ("PPO, without masks", partial(stock, PPO, 1), STEPS),
    "a2c": ("A2C, without masks", partial(stock, A2C, 1), STEPS),
    "dqn": ("DQN, without masks", partial(stock, DQN, 1), STEPS),
    "v0": ("MaskablePPO on `RedPoint-v0`", partial(stock, MaskablePPO, 0), STEPS),
}


def trained(name: str, seed: int, folder: Path) -> tuple[Path, float]:
    """A model's file and its CPU seconds of training. Its learning curve goes beside it."""
    path, log = folder / f"{name}-{seed}.zip", folder / f"{name}-{seed}.csv"
    if not log.exists():
        _, make, steps = RUNS[name]
        model, seconds, curve = make(seed), 0.0, []
        parts = 10 if steps == STEPS else 1  # A learning rate that falls needs a single call.
        for part in range(1, parts + 1):
            ahead = part * steps // parts - model.num_timesteps
            seconds += cpu_seconds(partial(model.learn, ahead, reset_num_timesteps=False))
            result = evaluate(model, deals=2000, stream="validation", workers=1, progress=False)
            curve.append((model.num_timesteps, seconds, result.mean, result.ci95))
        model.save(path)
        pd.DataFrame(curve, columns=["steps", "seconds", "mean", "ci95"]).to_csv(log, index=False)
    return path, pd.read_csv(log).seconds.iloc[-1]


def cpu_seconds(work) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def strength(name: str, args: argparse.Namespace) -> str:
    paths, seconds = zip(*(trained(name, seed, args.out) for seed in SEEDS), strict=True)
    result = compare(paths, "greedy", deals=args.deals, seed=FRESH_SEED, workers=1, progress=False)
    seeds = ", ".join(f"{each.mean:+.2f}" for each in result.a)
    figures = f"{RUNS[name][2]:,} | {np.mean(seconds):.0f} s | {seeds} | {estimate_of(result)}"
    return f"| {RUNS[name][0]} | {figures.replace('-', '−')} |"


def time_a_step(args: argparse.Namespace) -> str:
    """The two take turns, a rollout and its update at a time, after one to warm up."""
    models = four_seats(0), stock(MaskablePPO, 1, 0)
    work = [partial(model.learn, 2048, reset_num_timesteps=False) for model in models]
    ours, theirs = np.sum([list(map(cpu_seconds, work)) for _ in range(7)][1:], axis=0)
    return f"A step of SelfPlayPPO takes {ours / theirs:.2f} times as long as one of MaskablePPO."


def tictactoe_losses(seed: int, steps: int = 200_000, games: int = 2000) -> float:
    """The model's best move against uniformly random ones, moving first in half of the games."""
    from pettingzoo.classic import tictactoe_v3

    env, chance, lost = tictactoe_v3.env(), np.random.default_rng(seed), 0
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
    for game in range(games):
        env.reset()
        for agent in env.agent_iter():
            seen, reward, is_over, _, _ = env.last()
            is_model = agent == env.possible_agents[game % 2]
            if is_over:
                action, lost = None, lost + (is_model and reward < 0)
            elif is_model:
                action, _ = model.predict(seen, deterministic=True)
            else:
                action = chance.choice(seen["action_mask"].nonzero()[0])
            env.step(action)
    return lost / games


def tictactoe(args: argparse.Namespace) -> str:
    losses = ", ".join(f"{tictactoe_losses(seed):.1%}" for seed in SEEDS)
    return f"Against random moves in tictactoe_v3, SelfPlayPPO loses {losses} of its games."


def recipe(name: str, **known):
    """A class or a function as docs/recipes.md has it, given the names of earlier blocks."""
    page = (Path(__file__).parents[1] / "docs/recipes.md").read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (block,) = (each for each in blocks if re.search(rf"^(class|def) {name}\b", each, re.MULTILINE))
    exec(re.match(rf".*?(class|def) {name}\b.*?(?=\n\n\n|\Z)", block, re.DOTALL)[0], known)
    return known[name]


def cloning(args: argparse.Namespace) -> str:
    """The recipe's policy before PPO and after it."""
    cloned = recipe("cloned", torch=torch, nn=torch.nn, generate=generate)
    before, after = (
        [args.out / f"{when}-{seed}.pt" for seed in SEEDS] for when in ("cloned", "cloned-ppo")
    )
    for seed, first, last in zip(SEEDS, before, after, strict=True):
        if not last.exists():
            model = cloned(seed)
            model.policy.save(first)
            model.learn(1_000_000).policy.save(last)
    arena = {"deals": args.deals, "seed": FRESH_SEED, "workers": 1, "progress": False}
    results = {
        "expert:worlds=0": evaluate("expert:worlds=0", **arena),
        "its clone": evaluate(Group(before), **arena),
        "after PPO": evaluate(Group(after), **arena),
        "the gain": compare(after, before, **arena),
    }
    return "; ".join(f"{name} {estimate_of(result)}" for name, result in results.items())


def search(args: argparse.Namespace) -> str:
    """The recipe over the first stock learner."""
    network = redpoint_agents.make(trained("four", SEEDS[0], args.out)[0])
    searching = recipe("Search")(network)
    return str(
        compare(
            searching, network, deals=args.search_deals, seed=FRESH_SEED, workers=1, progress=False
        )
    )


MEASURES = {name: partial(strength, name) for name in RUNS}
MEASURES |= {"time": time_a_step, "tictactoe": tictactoe, "search": search, "cloning": cloning}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--out", type=Path, default=Path("runs/learners"))
    parser.add_argument("--deals", type=int, default=20_000)
    parser.add_argument("--search-deals", type=int, default=500)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # It changes no result.
    warnings.simplefilter("ignore")  # Of version 0, and of learners that have no masks.

    print("| learner | steps | CPU time | each seed | mean |\n|---|---|---|---|---|")
    for name in args.only:
        print(MEASURES[name](args), flush=True)


if __name__ == "__main__":
    main()
