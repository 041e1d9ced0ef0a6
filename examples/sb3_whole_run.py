"""A Stable-Baselines3 model trains, is killed, goes on, is scored, plays and is filmed.

Filming needs moviepy.
"""

import multiprocessing
import time
from pathlib import Path

import torch
from stable_baselines3.common.vec_env import VecVideoRecorder

from common import REWARD, REWARD_SCALE, argument_parser, print_strength
from redpoint_env import BatchEnv, redpoint_v1
from redpoint_training import ArenaCallback, SelfPlayPPO, learning_curves

SCORES_PER_RUN = 8
VIDEO_FRAMES = 24


def train(folder, steps, seed):
    """Start the run in a folder, or go on with it. This is all that a restarted script needs."""
    torch.set_num_threads(1)
    env = BatchEnv(128, encoding="menu", reward=REWARD)
    if (folder / "last.zip").exists():
        # With its old seed, it would meet the run's first deals again.
        model = SelfPlayPPO.load(folder / "last.zip", env, seed=None)
        print(f"going on from step {model.num_timesteps:,}")
    else:
        model = SelfPlayPPO(
            "MlpPolicy",
            env,
            reward_scale=REWARD_SCALE,
            n_steps=32,
            batch_size=512,
            n_epochs=2,
            learning_rate=3e-3,
            gamma=1,
            gae_lambda=0,  # This reward already looks to the end of the deal.
            seed=seed,
            device="cpu",
        )
    callback = ArenaCallback(
        every=steps // SCORES_PER_RUN,
        deals=500,
        best_path=folder / "best.zip",
        last_path=folder / "last.zip",
        log_path=folder / "curve.csv",
        verbose=1,
    )
    steps_left = steps - model.num_timesteps
    model.learn(steps_left, callback, reset_num_timesteps=False)


def train_until_killed(folder, steps, seed):
    """Train in another process, and kill it soon after its first score, as a cluster might."""
    job = multiprocessing.get_context("spawn").Process(target=train, args=(folder, steps, seed))
    job.start()
    while job.is_alive() and not (folder / "curve.csv").exists():
        time.sleep(0.05)
    job.kill()
    job.join()
    print("killed")


def play_a_deal(model):
    """Have the model play every seat of one deal, in PettingZoo's usual loop."""
    env = redpoint_v1.env()
    env.reset(seed=0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            print(f"{agent} scored {reward:+.0f}")
            env.step(None)
        else:
            action, _ = model.predict(observation, deterministic=True)
            env.step(action)


def film(path, folder):
    """Save a video of the first moves of a deal that the model in a file plays."""
    model = SelfPlayPPO.load(path, redpoint_v1.env(render_mode="rgb_array"))
    env = VecVideoRecorder(
        model.get_env(),
        video_folder=str(folder),
        record_video_trigger=lambda step: step == 0,
        video_length=VIDEO_FRAMES,
    )
    observations = env.reset()
    for _ in range(VIDEO_FRAMES):
        actions, _ = model.predict(observations, deterministic=True)
        observations, _, _, _ = env.step(actions)
    env.close()


def main():
    parser = argument_parser(__doc__, steps=163_840)
    parser.add_argument("--out", type=Path, default=Path("runs/sb3"), help="the run's folder")
    args = parser.parse_args()

    if not (args.out / "last.zip").exists():
        train_until_killed(args.out, args.steps, args.seed)
    train(args.out, args.steps, args.seed)

    curves = learning_curves({"self-play": args.out / "curve.csv"})
    curves.plot().savefig(args.out / "curve.png")
    best = args.out / "best.zip"
    print_strength(best)
    play_a_deal(SelfPlayPPO.load(best))
    film(best, args.out)


if __name__ == "__main__":
    main()
