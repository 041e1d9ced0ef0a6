"""OpenSpiel's own algorithms on this game: the figures in docs/game-theory.md."""

import argparse
import copy

import numpy as np
import pyspiel
import torch
from open_spiel.python import rl_agent_policy, rl_environment
from open_spiel.python.algorithms import mcts
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.pytorch.policy_gradient import PolicyGradient

from redpoint_env import Agent
from redpoint_env.openspiel import ENDGAMES, as_agent
from redpoint_training import evaluate

GAME = pyspiel.load_game("python_redpoint")
FRESH_SEED = 2026  # No setting was chosen on this seed's deals.
LEARNER_SEAT = 0
TYPICAL_SCORE = 30  # Dividing by it brings the rewards to a size that suits the learner.
EXPLORATION = 40  # The constant of the tree search's upper confidence bound, in points.


def ismcts(simulations: int = 30) -> Agent:
    """OpenSpiel's information-set Monte Carlo tree search, with random rollouts."""
    rng = np.random.RandomState(0)
    evaluator = mcts.RandomRolloutEvaluator(n_rollouts=1, random_state=rng)
    bot = ISMCTSBot(GAME, evaluator, EXPLORATION, simulations, random_state=rng)
    return as_agent(bot, "ISMCTS")


def policy_gradient(episodes: int = 20_000) -> Agent:
    """OpenSpiel's actor-critic, trained in one seat against random play."""
    torch.manual_seed(0)
    np.random.seed(0)
    env = rl_environment.Environment(GAME)
    env.seed(0)
    learner = PolicyGradient(
        LEARNER_SEAT,
        GAME.information_state_tensor_size(),
        GAME.num_distinct_actions(),
        batch_size=64,
        num_critic_before_pi=1,
        pi_learning_rate=0.002,
        critic_learning_rate=0.001,
        optimizer_str="adam",
    )
    for _ in range(episodes):
        _learn_from_a_game(learner, env)

    # A seat's tensor is relative to that seat, so the same networks can play in all of them.
    learners = {}
    for seat in range(GAME.num_players()):
        learners[seat] = copy.copy(learner)
        learners[seat].player_id = seat
    policy = rl_agent_policy.JointRLAgentPolicy(GAME, learners, use_observation=False)
    return as_agent(policy, "policy gradient")


def _learn_from_a_game(learner: PolicyGradient, env: rl_environment.Environment) -> None:
    env.reset()
    step = _play_until_the_learner_moves(env)
    while not step.last():
        env.step([learner.step(step).action])
        step = _play_until_the_learner_moves(env)
    rewards = [reward / TYPICAL_SCORE for reward in step.rewards]
    learner.step(step._replace(rewards=rewards))


def _play_until_the_learner_moves(env: rl_environment.Environment) -> rl_environment.TimeStep:
    """Play the other seats at random. That suits chance too, whose flips are all as likely."""
    state = env.get_state
    while not state.is_terminal() and state.current_player() != LEARNER_SEAT:
        state.apply_action(np.random.choice(state.legal_actions()))
    return env.get_time_step()


def print_solved(name: str, iterations: int) -> None:
    """Run CFR+ on an endgame, and print how exploitable its policy still is."""
    game = ENDGAMES[name].game
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    left = pyspiel.exploitability(game, solver.average_policy())
    print(f"{name}: exploitability {left:.4f} after {iterations} iterations of CFR+", flush=True)


def print_strength(agent: Agent, deals: int) -> None:
    print(repr(evaluate(agent, "random", deals, FRESH_SEED)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    algorithms = parser.add_subparsers(dest="algorithm", required=True)

    for_cfr = algorithms.add_parser("cfr", help="solve the endgames")
    for_cfr.add_argument("--endgames", nargs="+", choices=ENDGAMES, default=list(ENDGAMES))
    for_cfr.add_argument("--iterations", type=int, default=30)

    for_search = algorithms.add_parser("ismcts", help="score the tree search against random")
    for_search.add_argument("--simulations", type=int, default=30)
    for_search.add_argument("--deals", type=int, default=60)

    for_learner = algorithms.add_parser("policy_gradient", help="train and score the actor-critic")
    for_learner.add_argument("--episodes", type=int, default=20_000)
    for_learner.add_argument("--deals", type=int, default=500)

    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.algorithm == "cfr":
        for name in options.endgames:
            print_solved(name, options.iterations)
    elif options.algorithm == "ismcts":
        print_strength(ismcts(options.simulations), options.deals)
    else:
        print_strength(policy_gradient(options.episodes), options.deals)


if __name__ == "__main__":
    main()
