"""OpenSpiel's own algorithms on this game: the figures in docs/game-theory.md."""

import argparse
import copy
import time

import numpy as np
import pyspiel
import torch
from open_spiel.python import rl_agent_policy, rl_environment
from open_spiel.python.algorithms import mcts
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.pytorch.policy_gradient import PolicyGradient

from redpoint_env.openspiel import ENDGAMES, as_agent
from redpoint_training import evaluate

GAME = pyspiel.load_game("python_redpoint")
SOLVED = 0.01


def ismcts(simulations: int = 30):
    rng = np.random.RandomState(0)
    evaluator = mcts.RandomRolloutEvaluator(1, rng)
    return as_agent(ISMCTSBot(GAME, evaluator, 40, simulations, random_state=rng), "ISMCTS")


def policy_gradient(episodes: int = 20_000):
    """A2C in seat 0, against random play. The tensor is relative, so it then plays any seat."""
    torch.manual_seed(0)
    np.random.seed(0)
    env = rl_environment.Environment(GAME)
    env.seed(0)
    size = GAME.information_state_tensor_size()
    options = {"pi_learning_rate": 0.002, "critic_learning_rate": 0.001, "optimizer_str": "adam"}
    learner = PolicyGradient(0, size, 52, batch_size=64, num_critic_before_pi=1, **options)
    for _ in range(episodes):
        step = env.reset()
        while not step.last():
            state = env.get_state
            while state.current_player() not in (0, pyspiel.PlayerId.TERMINAL):
                state.apply_action(np.random.choice(state.legal_actions()))  # Flips are even too.
            step = env.get_time_step()
            if not step.last():
                step = env.step([learner.step(step).action])
        learner.step(step._replace(rewards=[reward / 30 for reward in step.rewards]))
    seats = {seat: copy.copy(learner) for seat in range(4)}
    for seat, each in seats.items():
        each.player_id = seat
    return as_agent(rl_agent_policy.JointRLAgentPolicy(GAME, seats, False), "policy gradient")


def solve() -> None:
    for name, endgame in ENDGAMES.items():
        began = time.process_time()
        solver, iterations = pyspiel.CFRPlusSolver(endgame.game), 0
        while (left := pyspiel.exploitability(endgame.game, solver.average_policy())) >= SOLVED:
            for _ in range(10):
                solver.evaluate_and_update_policy()
            iterations += 10
        seconds, sets = time.process_time() - began, len(endgame.policy_of("greedy"))
        print(f"{name}: {sets:,} sets; {left:.4f} after {iterations} iterations, {seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["cfr", "ismcts", "learner"])
    only = parser.parse_args().only
    torch.set_num_threads(1)
    if only in (None, "cfr"):
        solve()
    for name, make, deals in (("ismcts", ismcts, 60), ("learner", policy_gradient, 500)):
        if only in (None, name):
            print(repr(evaluate(make(), "random", deals, seed=2026)), flush=True)


if __name__ == "__main__":
    main()
