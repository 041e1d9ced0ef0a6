"""Stable-Baselines3: MaskablePPO on the plain Gymnasium environment, one process for each."""

import multiprocessing

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import SubprocVecEnv

from common import REWARD, REWARD_SCALE, argument_parser, print_strength


def make_env():
    # The "redpoint_env:" prefix imports the package, which a new process has yet to do.
    env = gymnasium.make("redpoint_env:RedPoint-v1", reward=REWARD, on_illegal="raise")
    return gymnasium.wrappers.TransformReward(env, lambda reward: reward * REWARD_SCALE)


def main():
    parser = argument_parser(__doc__, steps=20_480)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--start-method", choices=multiprocessing.get_all_start_methods())
    args = parser.parse_args()
    torch.set_num_threads(1)

    envs = SubprocVecEnv([make_env] * args.processes, start_method=args.start_method)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=512,
        batch_size=256,
        n_epochs=4,
        learning_rate=3e-3,
        gamma=1,
        gae_lambda=0,  # This reward already looks to the end of the deal.
        seed=args.seed,
        device="cpu",
    )
    model.learn(args.steps)
    # Score it before closing the processes, so that the wrappers in them can be checked.
    print_strength(model)
    envs.close()


if __name__ == "__main__":
    main()
