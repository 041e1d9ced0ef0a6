"""Endgames, their solvers and exact exploitability."""

import pickle
import subprocess
import sys
from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest

from redpoint_agents import make
from redpoint_env import AgentError, Game
from redpoint_training import evaluate, exploitability

pyspiel = pytest.importorskip("pyspiel")

from redpoint_env.openspiel import ENDGAMES, Endgame, as_agent  # noqa: E402

TINY = Endgame("tiny", ENDGAMES["red-aces"].history + ", 6S QD")


def brute_force_gain(endgame, agent, seat):
    """A best response's mean score, from every order of the unseen cards, in our own `Game`."""
    start, worlds = endgame.starts[0].sample(0), []
    deck, unseen = list(start.deck), endgame.unseen
    places = [place for place, card in enumerate(deck) if card in unseen]
    for order in permutations(unseen):
        for place, card in zip(places, order, strict=True):
            deck[place] = card
        world = Game(endgame.rules, deck=deck, leader=0)
        for action in start.actions:
            world.step(action)
        worlds.append(world)

    def stepped(game, card):
        game = game.copy()
        game.step(card)
        return game

    def total(games):
        alike, scores = defaultdict(list), 0
        for game in games:
            while not game.is_over and game.player != seat:
                game = stepped(game, agent.act(game.view()))
            if game.is_over:
                scores += game.scores[seat]
            else:
                alike[game.view()].append(game)
        for view, same in alike.items():
            scores += max(total([stepped(g, card) for g in same]) for card in view.legal_actions)
        return scores

    return total(worlds) / len(worlds)


def test_a_brute_force_best_response_agrees_on_a_tiny_endgame():
    assert len(TINY.unseen) == 6
    for name in ("greedy", "counter"):
        gains = [brute_force_gain(TINY, make(name), seat) for seat in (0, 1)]
        result = exploitability(name, [TINY])
        assert (result.mean, result.draws) == (pytest.approx(sum(gains) / 2), None)
    assert exploitability("greedy", [TINY]).mean > 0.1
    estimate = exploitability("random", [TINY], draws=200)
    exact = pyspiel.exploitability(TINY.game, pyspiel.UniformRandomPolicy(TINY.game))
    assert (estimate.draws, estimate.mean) == (200, pytest.approx(exact, rel=0.15))


def sampled_in_cpp():
    solver = pyspiel.ExternalSamplingMCCFRSolver(TINY.game, seed=0)
    for _ in range(3000):
        solver.run_iteration()
    return solver


def sampled_in_python():
    from open_spiel.python.algorithms.external_sampling_mccfr import ExternalSamplingSolver

    np.random.seed(0)
    solver = ExternalSamplingSolver(TINY.game)
    for _ in range(1000):
        solver.iteration()
    return solver


@pytest.mark.parametrize("solve", [sampled_in_cpp, sampled_in_python])
def test_a_solved_policy_plays_its_own_endgame_and_nothing_else(solve):
    solver = solve()
    agent = as_agent(policy := solver.average_policy(), endgame=TINY)
    at_random = pyspiel.exploitability(TINY.game, pyspiel.UniformPolicy())
    assert exploitability(agent, [TINY], draws=8).mean < at_random / 5
    assert evaluate(agent, deals=20, rules=TINY.rules, starts=TINY.starts).games == 20
    with pytest.raises(AgentError, match="not one of the endgame tiny"):
        evaluate(agent, deals=1, rules=TINY.rules)
    other = Endgame("other", ENDGAMES["red-fives"].history + ", AD 2D")
    for wrong in (None, other):
        with pytest.raises((AgentError, ValueError), match="solved for an endgame"):
            exploitability(as_agent(policy, endgame=wrong), [other])


def test_a_solver_is_saved_and_goes_on_in_a_new_process():
    solver = pyspiel.CFRSolver(TINY.game)
    solver.evaluate_and_update_policy()
    resume = """
import pickle, sys, pyspiel, redpoint_env.openspiel
game, solver = pickle.load(sys.stdin.buffer)
solver.evaluate_and_update_policy()
print(pyspiel.exploitability(game, solver.average_policy()))
"""
    saved = pickle.dumps((TINY.game, solver))
    printed = subprocess.check_output([sys.executable, "-c", resume], input=saved)
    solver.evaluate_and_update_policy()
    expected = pyspiel.exploitability(TINY.game, solver.average_policy())
    assert float(printed) == pytest.approx(expected)
