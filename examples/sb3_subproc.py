"""Stable-Baselines3: MaskablePPO on the plain Gymnasium environment, one process for each."""

import multiprocessing

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import SubprocVecEnv
from torch import nn

from common import CARDS, ENV_ARGUMENTS, REWARD_SCALE, CardScorer, options, score


class Extractor(CardScorer):
    """The scorer, under the names that Stable-Baselines3 calls."""

    latent_dim_pi, latent_dim_vf = CARDS, 1

    def forward_actor(self, observations):
        return self(observations)[0]

    def forward_critic(self, observations):
        return self(observations)[1]


class Policy(MaskableActorCriticPolicy):
    def _build(self, lr_schedule):
        self.mlp_extractor = Extractor()
        self.action_net = self.value_net = nn.Identity()
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1))


def make_env():
    # The "redpoint_env:" prefix imports the package, which a new process has yet to do.
    env = gymnasium.make(
        "redpoint_env:RedPoint-v0", opponents="greedy", on_illegal="raise", **ENV_ARGUMENTS
    )
    return gymnasium.wrappers.TransformReward(env, lambda reward: reward * REWARD_SCALE)


def main():
    parser = options(__doc__, steps=6144)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--start-method", choices=multiprocessing.get_all_start_methods())
    args = parser.parse_args()
    torch.set_num_threads(1)

    envs = SubprocVecEnv([make_env] * args.processes, start_method=args.start_method)
    model = MaskablePPO(
        Policy,
        envs,
        n_steps=256,
        batch_size=128,
        n_epochs=4,
        learning_rate=3e-3,
        gamma=1,
        gae_lambda=0,
        seed=args.seed,
        device="cpu",
    )
    model.learn(args.steps)
    envs.close()

    score(lambda seen, masks: model.predict(seen, action_masks=masks, deterministic=True)[0])


if __name__ == "__main__":
    main()
