"""Stable-Baselines3 through SuperSuit, as in PettingZoo's tutorial, on the parallel environment."""

import warnings

import supersuit
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecEnvWrapper

from common import argument_parser, print_strength
from redpoint_env import IllegalActionWarning, redpoint_v1

GAMES = 8  # How many are played side by side.


class WithMasks(VecEnvWrapper):
    """Hands MaskablePPO the masks that SuperSuit leaves in `info`."""

    def reset(self):
        observations = self.venv.reset()
        self.infos = self.venv.reset_infos
        return observations

    def step_wait(self):
        observations, rewards, dones, infos = self.venv.step_wait()
        self.infos = infos
        return observations, rewards, dones, infos

    # MaskablePPO checks for a method "action_masks" with the first, and calls it with the second.

    def has_attr(self, name):
        return name == "action_masks"

    def env_method(self, name):
        return [info["action_mask"] for info in self.infos]


def main():
    parser = argument_parser(__doc__, steps=196_608)
    parser.add_argument("--masks", action="store_true", help="train MaskablePPO, and not PPO")
    args = parser.parse_args()
    torch.set_num_threads(1)
    set_random_seed(args.seed)
    warnings.simplefilter("ignore", IllegalActionWarning)  # PPO tries empty slots at first.
    warnings.filterwarnings("ignore", "The `render_mode`")  # SuperSuit's wrapper hides it.

    env = redpoint_v1.parallel_env()
    env = supersuit.pettingzoo_env_to_vec_env_v1(env)
    env = supersuit.concat_vec_envs_v1(env, GAMES, num_cpus=0, base_class="stable_baselines3")
    env.venv.reset(seed=args.seed)  # SuperSuit's wrapper fails on the model's `seed`.

    settings = {"learning_rate": 1e-3, "batch_size": 256}
    if args.masks:
        model = MaskablePPO("MlpPolicy", WithMasks(env), **settings)
    else:
        model = PPO("MlpPolicy", env, **settings)
    model.learn(args.steps)
    print_strength(model)


if __name__ == "__main__":
    main()
