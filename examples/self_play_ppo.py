"""Self-play PPO in one file: one network plays every seat of a BatchEnv, and never meets a bot."""

import argparse

import numpy as np
import torch
from torch.distributions import Categorical

from redpoint_env import BatchAgent, BatchEnv
from redpoint_training import CardNetwork, evaluate, seat_advantages, seat_transitions

NUM_ENVS, ROLLOUT_STEPS, BATCH_SIZE = 256, 64, 512
LEARNING_RATE, CLIP, ENTROPY, REWARD_SCALE = 4e-3, 0.2, 0.01, 1 / 20
GAE_LAMBDA = 0.0  # The luck-cancelled reward already looks to the end of the deal.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--updates", type=int, default=60, help="rollouts to learn from")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)

env = BatchEnv(NUM_ENVS, args.seed, features=True, reward="luck_cancelled")
network = CardNetwork()
critic = torch.nn.Linear(network.width, 1)
parameters = [*network.parameters(), *critic.parameters()]
optimizer = torch.optim.Adam(parameters, LEARNING_RATE)


def features_of(observations):
    return torch.from_numpy(env.layout.part(observations, "features"))


def judge(features):
    logits, summary = network(features)
    return Categorical(logits=logits, validate_args=False), critic(summary)[:, 0]


timestep = env.reset()
for update in range(args.updates):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / args.updates)

    rollout = []
    for _ in range(ROLLOUT_STEPS):
        features, player = features_of(timestep.observation), timestep.player
        with torch.no_grad():
            policy, value = judge(features)
            action = policy.sample()
        timestep = env.step(action.numpy())
        chosen = features, action, policy.log_prob(action), value
        rollout.append((*chosen, player, timestep.rewards, timestep.terminated))
    features, actions, log_probs, values, players, rewards, terminated = map(
        np.stack, zip(*rollout, strict=True)
    )

    # The step after a move is seldom the same seat's, so follow each seat on its own.
    transitions = seat_transitions(players, rewards * REWARD_SCALE, terminated)
    advantages, returns = seat_advantages(transitions, values, gae_lambda=GAE_LAMBDA)
    columns = features, actions, log_probs, advantages, returns
    data = [torch.from_numpy(column[transitions.complete]) for column in columns]

    for batch in torch.randperm(len(data[0])).tensor_split(len(data[0]) // BATCH_SIZE):
        features, action, old_log_prob, advantage, target = (column[batch] for column in data)
        policy, value = judge(features)
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        ratio = (policy.log_prob(action) - old_log_prob).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
        loss = 0.5 * (value - target).square() - gain - ENTROPY * policy.entropy()
        optimizer.zero_grad()
        loss.mean().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 0.5)
        optimizer.step()


@torch.no_grad()
def best_cards(observations, masks):
    return network(features_of(observations))[0].argmax(dim=1)


result = evaluate(BatchAgent(best_cards, features=True), vs="greedy", deals=4000, workers=1)
print(f"against three greedy: {result.mean:+.2f} +/- {result.ci95:.2f} points a game")
