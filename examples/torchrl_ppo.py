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

from common import LAYOUT, REWARD, REWARD_SCALE, legal_slots, options, score

ENVS, BATCH = 128, 256


def main():
    args = options(__doc__, steps=61_440).parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)

    rows = gymnasium.make_vec("RedPoint-v1", ENVS, reward=REWARD, autoreset_mode="SameStep")
    # The wrapper takes a few steps without a mask as it starts, to see what `info` holds.
    with warnings.catch_warnings(action="ignore"):
        env = GymWrapper(rows, categorical_action_encoding=True)
    env = env.append_transform(RewardScaling(loc=0, scale=REWARD_SCALE))
    env.set_seed(args.seed)

    network = MLP(LAYOUT.size, LAYOUT.actions, num_cells=[64, 64])
    actor = ProbabilisticActor(
        TensorDictSequential(
            TensorDictModule(network, in_keys=["observation"], out_keys=["logits"]),
            TensorDictModule(legal_slots, in_keys=["observation"], out_keys=["mask"]),
        ),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(
        MLP(LAYOUT.size, 1, num_cells=[64, 64]), in_keys=["observation"], out_keys=["state_value"]
    )
    advantages = GAE(gamma=1, lmbda=0, value_network=critic, deactivate_vmap=True)
    ppo = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(ppo.parameters(), 3e-3)

    collector = Collector(
        env,
        actor,
        frames_per_batch=8 * ENVS,
        total_frames=args.steps,
        auto_register_policy_transforms=False,
    )
    for rollout in collector:
        with torch.no_grad():
            steps = advantages(rollout).reshape(-1)
        for _ in range(2):
            for chosen in torch.randperm(len(steps)).split(BATCH):
                losses = ppo(steps[chosen])
                loss = losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
    collector.shutdown()

    score(lambda seen: network(torch.as_tensor(seen)))


if __name__ == "__main__":
    main()
