"""TorchRL: PPO with a masked distribution, on the native vector environment."""

import warnings

import gymnasium
import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper, RewardScaling
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from common import (
    LAYOUT,
    REWARD,
    REWARD_SCALE,
    agent_from_logits,
    argument_parser,
    legal_slots,
    print_strength,
)

ENVS = 128
ROLLOUT_STEPS = 8  # In each environment, between two updates.
EPOCHS = 2
BATCH_SIZE = 256


def make_env(seed):
    vector_env = gymnasium.make_vec("RedPoint-v1", ENVS, reward=REWARD, autoreset_mode="SameStep")
    # The wrapper takes a few steps without a mask as it starts, to see what `info` holds.
    with warnings.catch_warnings(action="ignore"):
        env = GymWrapper(vector_env, categorical_action_encoding=True)
    env = env.append_transform(RewardScaling(loc=0, scale=REWARD_SCALE))
    env.set_seed(seed)
    return env


def make_actor(network):
    """An actor that samples among the legal slots, by the network's logits."""
    return ProbabilisticActor(
        TensorDictSequential(
            TensorDictModule(network, in_keys=["observation"], out_keys=["logits"]),
            TensorDictModule(legal_slots, in_keys=["observation"], out_keys=["mask"]),
        ),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )


def main():
    args = argument_parser(__doc__, steps=61_440).parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)

    env = make_env(args.seed)
    network = MLP(LAYOUT.size, LAYOUT.actions, num_cells=[64, 64])
    actor = make_actor(network)
    critic = TensorDictModule(
        MLP(LAYOUT.size, 1, num_cells=[64, 64]), in_keys=["observation"], out_keys=["state_value"]
    )
    # Lambda is 0, since this reward already looks to the end of the deal.
    add_advantages = GAE(gamma=1, lmbda=0, value_network=critic, deactivate_vmap=True)
    ppo_loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(ppo_loss.parameters(), lr=3e-3)

    collector = Collector(
        env,
        actor,
        frames_per_batch=ROLLOUT_STEPS * ENVS,
        total_frames=args.steps,
        auto_register_policy_transforms=False,
    )
    for rollout in collector:
        with torch.no_grad():
            steps = add_advantages(rollout).reshape(-1)
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(steps)).split(BATCH_SIZE):
                losses = ppo_loss(steps[batch])
                loss = losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
    collector.shutdown()

    print_strength(agent_from_logits(network))


if __name__ == "__main__":
    main()
