"""Deep Monte Carlo, as an entry for the benchmark. Copy this file to start one of your own.

    redpoint benchmark examples/deep_monte_carlo.py:learn --quick

One network plays every seat, and learns what each card goes on to win by the end of the deal. It
plays the card that it values most, or now and then a random one. It is the method of DouZero
(Zha et al., arXiv 2106.06135).
"""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

import numpy as np
import torch

from redpoint_agents import make
from redpoint_env import Agent, BatchEnv
from redpoint_training import Muon, RankNetwork, Task, seat_advantages, seat_transitions

ROWS = 128  # Deals in play at once.
STEPS = 150  # In a rollout.
BATCH_SIZE = 1024
LEARNING_RATE = 0.02
EXPLORATION = 0.1
POINTS_A_UNIT = 20  # Values are in these, which keeps the gradients near one.


def learn(task: Task, seed: int) -> Iterator[Agent]:
    """Train until the task's budget is spent, and yield an agent after each rollout."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    env = task.batch_env(ROWS, reward="dense")
    network = RankNetwork(rules=task.rules)  # Its logits serve as the cards' values.
    optimizer = Muon(network.parameters(), LEARNING_RATE)

    while not task.is_spent:
        share_left = 1 - task.spent / task.budget
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * share_left
        observations, cards, returns = play(env, network, rng)
        for batch in torch.randperm(len(cards)).split(BATCH_SIZE):
            values, _ = network(observations[batch])
            value_of_card = values.gather(1, cards[batch, None])[:, 0]
            loss = torch.nn.functional.mse_loss(value_of_card, returns[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        yield agent_of(network)


def play(
    env: BatchEnv, network: RankNetwork, rng: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Play a rollout. For each move, return what was seen, the card, and all that it then won."""
    timesteps = [env.reset()]
    cards = []
    for _ in range(STEPS):
        with torch.no_grad():
            values, _ = network(torch.from_numpy(timesteps[-1].observation))
        explores = rng.random(ROWS) < EXPLORATION
        cards.append(np.where(explores, env.random_actions(), values.argmax(dim=1).numpy()))
        timesteps.append(env.step(cards[-1]))

    # The seats take turns in each row, so follow each seat's own moves to add up its rewards.
    before = timesteps[:-1]
    after = timesteps[1:]
    moves = seat_transitions(
        players=[step.player for step in before],
        rewards=[step.rewards for step in after],
        terminated=[step.terminated for step in after],
    )
    _, returns = seat_advantages(moves, values=np.zeros((STEPS, ROWS)), gae_lambda=1)

    known = moves.deal_ended  # Where the rollout stopped first, the return is not known.
    observations = np.array([step.observation for step in before])
    return (
        torch.from_numpy(observations[known]),
        torch.from_numpy(np.array(cards)[known]),
        torch.from_numpy(returns[known] / POINTS_A_UNIT),
    )


def agent_of(network: RankNetwork) -> Agent:
    """The network as an agent in compiled code. For any other, use `BatchAgent.from_logits`."""
    with TemporaryDirectory() as folder:
        network.save(f"{folder}/network.safetensors")
        return make(f"{folder}/network.safetensors")
