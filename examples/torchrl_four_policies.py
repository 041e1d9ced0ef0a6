"""TorchRL: four separate policies learn at one table of the PettingZoo environment, with PPO."""

import warnings

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from common import LAYOUT, REWARD, REWARD_SCALE, agent_from_logits, argument_parser, print_strength
from redpoint_env import redpoint_v1

ROLLOUT_STEPS = 512  # Moves of all seats, between two updates.
EPOCHS = 4
LEARNING_RATE = 3e-2  # At the start. It falls to 0 by the end.


class SlotRater(MLP):
    """Rates every slot of the menu with the same weights, so a few thousand moves teach it."""

    def __init__(self):
        values_per_slot = len(LAYOUT.columns("menu"))
        super().__init__(values_per_slot, 1, num_cells=[32])

    def forward(self, observations):
        slots = LAYOUT.part(observations, "menu")
        ratings = super().forward(slots)
        return ratings[..., 0]  # Without the last axis, which has one entry.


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
        self.ppo_loss = ClipPPOLoss(self.actor, critic_coeff=None)
        self.optimizer = torch.optim.Adam(self.ppo_loss.parameters())

    def learn(self, moves, learning_rate):
        """Update the policy from some of its own moves, which come with their advantages."""
        self.optimizer.param_groups[0]["lr"] = learning_rate
        for _ in range(EPOCHS):
            losses = self.ppo_loss(moves)
            loss = losses["loss_objective"] + losses["loss_entropy"]
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()


def main():
    args = argument_parser(__doc__, steps=40 * ROLLOUT_STEPS).parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)

    aec_env = redpoint_v1.env(reward=REWARD, mask_in_info=True)
    with warnings.catch_warnings(action="ignore"):  # It was tested on an older PettingZoo.
        env = PettingZooWrapper(
            aec_env, group_map=MarlGroupMapType.ALL_IN_ONE_GROUP, use_mask=True, seed=args.seed
        )
    learners = [Learner() for _ in aec_env.possible_agents]

    @torch.no_grad()
    def act(step):
        """Add the mover's action to a step. TorchRL's `mask` marks the seat that is to move."""
        seat = int(step["agents", "mask"].nonzero())
        inputs = step["agents"].select("observation", "action_mask")[seat]
        move = learners[seat].actor(inputs)
        # TorchRL wants an action for every seat, and plays only the mover's.
        for key in ("action", "action_log_prob"):
            step["agents", key] = move[key].repeat(len(learners))
        return step

    for steps_done in range(0, args.steps, ROLLOUT_STEPS):
        rollout = env.rollout(ROLLOUT_STEPS, act, break_when_any_done=False, trust_policy=True)
        # An entry for each step and each seat, whether the seat moved in that step or not.
        steps = rollout["agents"].select("observation", "action_mask", "action", "action_log_prob")
        # This reward already holds a move's effect on the end, so it is the move's advantage.
        # For another reward, work advantages out with `seat_transitions` and `seat_advantages`.
        steps["advantage"] = rollout["next", "agents", "reward"] * REWARD_SCALE
        learning_rate = LEARNING_RATE * (1 - steps_done / args.steps)
        for seat, learner in enumerate(learners):
            is_its_move = rollout["agents", "mask"][:, seat]
            moves = steps[:, seat][is_its_move]
            learner.learn(moves, learning_rate)

    for learner in learners:
        print_strength(agent_from_logits(learner.network))


if __name__ == "__main__":
    main()
