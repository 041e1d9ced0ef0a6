"""Tianshou: DQN with masks, one seat against three greedy bots."""

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams

from common import CARDS, ENV_ARGUMENTS, REWARD_SCALE, CardScorer, options, score

ENVS = 32


class QNetwork(CardScorer):
    def forward(self, observations, state=None, info=None):
        advantages, value = super().forward(observations)
        return value + advantages, state


class MaskInObservation(gymnasium.ObservationWrapper):
    """Tianshou looks for the mask in the observation, under "mask"."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Dict(
            obs=env.observation_space, mask=gymnasium.spaces.MultiBinary(CARDS)
        )

    def observation(self, observation):
        return {"obs": observation, "mask": self.unwrapped.action_masks()}


def make_env():
    env = gymnasium.make("RedPoint-v0", opponents="greedy", on_illegal="raise", **ENV_ARGUMENTS)
    env = gymnasium.wrappers.TransformReward(env, lambda reward: reward * REWARD_SCALE)
    return MaskInObservation(env)


def main():
    args = options(__doc__, steps=6144).parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    np.random.seed(args.seed)

    envs = DummyVectorEnv([make_env] * ENVS)
    envs.seed(args.seed)
    policy = DiscreteQLearningPolicy(
        model=QNetwork(), action_space=gymnasium.spaces.Discrete(CARDS), eps_training=0.5
    )
    # The luck-cancelled reward already holds a move's effect on the end, so look ahead little.
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=3e-3), gamma=0.5, target_update_freq=50)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(
                dqn, envs, VectorReplayBuffer(50_000, ENVS), exploration_noise=True
            ),
            max_epochs=1,
            epoch_num_steps=args.steps,
            collection_step_num_env_steps=8 * ENVS,
            batch_size=256,
            update_step_num_gradient_steps_per_sample=1 / 32,
            show_progress=False,
        )
    )

    score(lambda seen, masks: policy(Batch(obs=Batch(obs=seen, mask=masks), info={})).act)


if __name__ == "__main__":
    main()
