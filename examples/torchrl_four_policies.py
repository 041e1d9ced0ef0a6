"""TorchRL: four separate policies learn at one table of the PettingZoo environment, with PPO."""

import warnings

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from common import LAYOUT, REWARD, REWARD_SCALE, options, score
from redpoint_env import redpoint_v1

ROLLOUT, EPOCHS = 512, 6


class Learner:
    """One seat's policy, with its own network and optimiser."""

    def __init__(self):
        self.network = MLP(LAYOUT.size, LAYOUT.actions, num_cells=[64, 64])
        self.actor = ProbabilisticActor(
            TensorDictModule(self.network, in_keys=["observation"], out_keys=["logits"]),
            in_keys={"logits": "logits", "mask": "action_mask"},
            distribution_class=MaskedCategorical,
            return_log_prob=True,
        )
        self.ppo = ClipPPOLoss(self.actor, critic_coeff=None, normalize_advantage=True)
        self.optimizer = torch.optim.Adam(self.ppo.parameters(), 3e-3)

    def learn(self, moves):
        for _ in range(EPOCHS):
            losses = self.ppo(moves)
            self.optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_entropy"]).backward()
            self.optimizer.step()


def main():
    args = options(__doc__, steps=48 * ROLLOUT).parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)

    table = redpoint_v1.env(reward=REWARD, mask_in_info=True)
    with warnings.catch_warnings(action="ignore"):  # It was tested on an older PettingZoo.
        env = PettingZooWrapper(
            table, group_map=MarlGroupMapType.ALL_IN_ONE_GROUP, use_mask=True, seed=args.seed
        )
    learners = [Learner() for _ in table.possible_agents]

    @torch.no_grad()
    def act(step):
        """The `mask` marks the seat to move, and only its action is played."""
        seat = int(step["agents", "mask"].nonzero())
        move = learners[seat].actor(step["agents"].select("observation", "action_mask")[seat])
        for key in ("action", "action_log_prob"):
            step["agents", key] = move[key].repeat(len(learners))
        return step

    for _ in range(args.steps // ROLLOUT):
        rollout = env.rollout(ROLLOUT, act, break_when_any_done=False, trust_policy=True)
        seats = rollout["agents"].select("observation", "action_mask", "action", "action_log_prob")
        # This reward already holds a move's effect on the end, so it is the move's advantage.
        # For another reward, work advantages out with `seat_transitions` and `seat_advantages`.
        seats["advantage"] = rollout["next", "agents", "reward"] * REWARD_SCALE
        for seat, learner in enumerate(learners):
            learner.learn(seats[:, seat][rollout["agents", "mask"][:, seat]])

    for learner in learners:
        score(lambda seen, network=learner.network: network(torch.as_tensor(seen)))


if __name__ == "__main__":
    main()
