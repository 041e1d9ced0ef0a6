"""Stable-Baselines3 through SuperSuit, as in PettingZoo's tutorial, on the parallel environment."""

import warnings

import supersuit
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecEnvWrapper

from common import options, report
from redpoint_env import IllegalActionWarning, redpoint_v1


class WithMasks(VecEnvWrapper):
    """Hands MaskablePPO the masks that SuperSuit leaves in `info`."""

    def reset(self):
        observations, self.infos = self.venv.reset(), self.venv.reset_infos
        return observations

    def step_wait(self):
        *results, self.infos = self.venv.step_wait()
        return *results, self.infos

    def has_attr(self, name):
        return name == "action_masks"

    def env_method(self, name):
        return [info["action_mask"] for info in self.infos]


def main():
    parser = options(__doc__, steps=196_608)
    parser.add_argument("--masks", action="store_true", help="train MaskablePPO, and not PPO")
    args = parser.parse_args()
    torch.set_num_threads(1)
    set_random_seed(args.seed)
    warnings.simplefilter("ignore", IllegalActionWarning)  # PPO tries empty slots at first.
    warnings.filterwarnings("ignore", "The `render_mode`")  # SuperSuit's wrapper hides it.

    env = redpoint_v1.parallel_env()
    env = supersuit.pettingzoo_env_to_vec_env_v1(env)
    env = supersuit.concat_vec_envs_v1(env, 8, num_cpus=0, base_class="stable_baselines3")
    env.venv.reset(seed=args.seed)  # SuperSuit's wrapper fails on the model's `seed`.
    algorithm, env = (MaskablePPO, WithMasks(env)) if args.masks else (PPO, env)
    model = algorithm("MlpPolicy", env, learning_rate=1e-3, batch_size=256)
    report(model.learn(args.steps))


if __name__ == "__main__":
    main()
