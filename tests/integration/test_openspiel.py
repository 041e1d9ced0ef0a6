"""OpenSpiel's own algorithms, and the endgames at their full size."""

import json
import runpy
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from redpoint_training import evaluate
from redpoint_training.cli import main

pyspiel = pytest.importorskip("pyspiel")

from redpoint_env.openspiel import ENDGAMES  # noqa: E402

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/open_spiel_agents.py"))


def test_openspiels_search_and_learner_play_in_our_arena():
    for agent in (BENCHMARK["ismcts"](simulations=3), BENCHMARK["policy_gradient"](episodes=150)):
        assert evaluate(agent, "random", deals=1).games == 4


def test_an_endgame_is_the_same_game_in_our_environments_and_cfr_solves_it():
    endgame = ENDGAMES["red-fives"]
    assert Counter(view.hand for view in endgame.starts) == Counter(combinations(endgame.unseen, 2))
    policy = pyspiel.TabularPolicy(endgame.policy_of("greedy"))
    value = pyspiel.expected_returns(endgame.game.new_initial_state(), policy, -1, True)[0]
    played = evaluate("greedy", deals=28_000, rules=endgame.rules, starts=endgame.starts)
    assert value == pytest.approx(played.mean, abs=played.ci95)
    solver = pyspiel.CFRPlusSolver(endgame.game)
    for _ in range(30):
        solver.evaluate_and_update_policy()
    assert pyspiel.exploitability(endgame.game, solver.average_policy()) < 0.01


def test_the_command_finds_greedy_exploitable_in_every_endgame(capfd):
    assert main(["exploit", "greedy", "--exact", "--json", "--quiet"]) == 0
    figures = json.loads(capfd.readouterr().out)["endgames"]
    assert (list(figures), min(figures.values()) > 0.25) == (list(ENDGAMES), True)
    assert main(["exploit", "greedy", "--exact", "--minutes", "1"]) == 2
