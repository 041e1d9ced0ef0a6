"""Tianshou: DQN with masks, one seat against three greedy bots."""

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from common import LAYOUT, REWARD, REWARD_SCALE, agent_from_logits, argument_parser, print_strength

ENVS = 32
REPLAY_BUFFER_SIZE = 200_000


class MaskInObservation(gymnasium.ObservationWrapper):
    """Tianshou looks for the mask in the observation, under "mask"."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Dict(
            obs=env.observation_space, mask=gymnasium.spaces.MultiBinary(LAYOUT.actions)
        )

    def observation(self, observation):
        return {"obs": observation, "mask": self.unwrapped.action_masks()}


def make_env():
    env = gymnasium.make("RedPoint-v1", reward=REWARD, on_illegal="raise")
    env = gymnasium.wrappers.TransformReward(env, lambda reward: reward * REWARD_SCALE)
    return MaskInObservation(env)


def main():
    args = argument_parser(__doc__, steps=40_960).parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    np.random.seed(args.seed)

    envs = DummyVectorEnv([make_env] * ENVS)
    envs.seed(args.seed)
    network = Net(state_shape=LAYOUT.size, action_shape=LAYOUT.actions, hidden_sizes=[64, 64])
    policy = DiscreteQLearningPolicy(
        model=network, action_space=gymnasium.spaces.Discrete(LAYOUT.actions), eps_training=0.5
    )
    # The luck-cancelled reward already holds a move's effect on the end, so do not look ahead.
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=5e-4), gamma=0)
    replay_buffer = VectorReplayBuffer(REPLAY_BUFFER_SIZE, ENVS)
    collector = Collector(dqn, envs, replay_buffer, exploration_noise=True)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=args.steps,
            collection_step_num_env_steps=8 * ENVS,
            batch_size=256,
            update_step_num_gradient_steps_per_sample=1 / 32,
            show_progress=False,
        )
    )

    def q_values_of(observations):
        q_values, _hidden_state = network(observations)
        return q_values

    print_strength(agent_from_logits(q_values_of))


if __name__ == "__main__":
    main()
