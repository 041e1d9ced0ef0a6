"""TorchRL: PPO with a masked distribution, on the native vector environment."""

import warnings

import gymnasium
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper, RewardScaling
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from common import ENV_ARGUMENTS, REWARD_SCALE, CardScorer, options, score

ENVS, BATCH = 128, 256


class Actor(CardScorer):
    def forward(self, observations):
        # The observation shows the legal cards too, so TorchRL need not read `info`.
        return super().forward(observations)[0], self.layout.part(observations, "legal").bool()


class Critic(CardScorer):
    def forward(self, observations):
        return super().forward(observations)[1]


def main():
    args = options(__doc__, steps=15_360).parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)

    rows = gymnasium.make_vec("RedPoint-v0", ENVS, opponents="greedy", **ENV_ARGUMENTS)
    # The wrapper takes a few steps without a mask as it starts, to see what `info` holds.
    with warnings.catch_warnings(action="ignore"):
        env = GymWrapper(rows, categorical_action_encoding=True)
    env = env.append_transform(RewardScaling(loc=0, scale=REWARD_SCALE))
    env.set_seed(args.seed)

    actor = ProbabilisticActor(
        TensorDictModule(Actor(), in_keys=["observation"], out_keys=["logits", "mask"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(Critic(), in_keys=["observation"], out_keys=["state_value"])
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

    score(
        lambda seen, masks: actor.get_dist(TensorDict(observation=seen, batch_size=len(seen))).mode
    )


if __name__ == "__main__":
    main()
