"""TorchRL: four separate policies learn at one table of the PettingZoo environment, with PPO."""

import warnings

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from common import LAYOUT, REWARD, REWARD_SCALE, options, score
from redpoint_env import redpoint_v1

ROLLOUT, EPOCHS, LEARNING_RATE = 512, 4, 3e-2


class SlotRater(MLP):
    """Rates every slot of the menu with the same weights, so a few thousand moves teach it."""

    def __init__(self):
        super().__init__(len(LAYOUT.columns("menu")), 1, num_cells=[32])

    def forward(self, observations):
        return super().forward(LAYOUT.part(observations, "menu"))[..., 0]


class Learner:
    """One seat's policy, with its own network and optimiser."""

    def __init__(self):
        self.network = SlotRater()
        self.actor = ProbabilisticActor(
            TensorDictModule(self.network, in_keys=["observation"], out_keys=["logits"]),
            in_keys={"logits": "logits", "mask": "action_mask"},
            distribution_class=MaskedCategorical,
            return_log_prob=True,
        )
        self.ppo = ClipPPOLoss(self.actor, critic_coeff=None)
        self.optimizer = torch.optim.Adam(self.ppo.parameters())

    def learn(self, moves, rate):
        self.optimizer.param_groups[0]["lr"] = rate
        for _ in range(EPOCHS):
            losses = self.ppo(moves)
            self.optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_entropy"]).backward()
            self.optimizer.step()


def main():
    args = options(__doc__, steps=40 * ROLLOUT).parse_args()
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

    for done in range(0, args.steps, ROLLOUT):
        rollout = env.rollout(ROLLOUT, act, break_when_any_done=False, trust_policy=True)
        seats = rollout["agents"].select("observation", "action_mask", "action", "action_log_prob")
        # This reward already holds a move's effect on the end, so it is the move's advantage.
        # For another reward, work advantages out with `seat_transitions` and `seat_advantages`.
        seats["advantage"] = rollout["next", "agents", "reward"] * REWARD_SCALE
        for seat, learner in enumerate(learners):
            moves = seats[:, seat][rollout["agents", "mask"][:, seat]]
            learner.learn(moves, LEARNING_RATE * (1 - done / args.steps))

    for learner in learners:
        score(lambda seen, network=learner.network: network(torch.as_tensor(seen)))


if __name__ == "__main__":
    main()
