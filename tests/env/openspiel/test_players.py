"""Agents on both sides of OpenSpiel."""

import numpy as np
import pytest

from redpoint_env import AgentError, Game
from redpoint_training import evaluate

pyspiel = pytest.importorskip("pyspiel")

from redpoint_env.openspiel import as_agent, as_bot, as_policy, state_of  # noqa: E402


def test_our_agents_play_there_and_come_back_unchanged():
    game = pyspiel.load_game("python_redpoint")
    expected = evaluate("counter", deals=3).scores
    for player in (as_bot("counter"), as_policy(game, "counter", draws=1)):
        assert (evaluate(as_agent(player), deals=3).scores == expected).all()
    bots = [as_bot(name) for name in ("expert", "greedy", "random", "counter")]
    assert sum(pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)) == pytest.approx(0)
    shares = as_policy(game, "random", draws=600).action_probabilities(state_of(Game(seed=0)))
    assert list(shares.values()) == pytest.approx([1 / 6] * 6, abs=0.06)
    with pytest.raises(ValueError, match="cheats"):
        as_bot("oracle")


def python_bot(seat, seed):
    from open_spiel.python.bots.uniform_random import UniformRandomBot

    return UniformRandomBot(seat, np.random.RandomState(seed))


@pytest.mark.parametrize("bot", [pyspiel.make_uniform_random_bot, python_bot])
def test_a_bot_that_was_made_for_one_seat_plays_no_other(bot):
    assert evaluate(as_agent([bot(seat, 0) for seat in range(4)]), deals=1).games == 4
    for wrong in (bot(0, 0), [bot(0, 0)] * 4, [bot(0, 0), bot(1, 0)]):
        with pytest.raises(AgentError, match="one for each seat"):
            evaluate(as_agent(wrong), deals=1)


def test_a_search_in_cpp_plays_or_is_refused_and_does_not_crash():
    state, rollouts = state_of(Game(seed=0)), pyspiel.RandomRolloutEvaluator(1, 0)
    mcts = pyspiel.MCTSBot(state.get_game(), rollouts, 40, 3, 10, False, 0, False)
    assert mcts.step(state) in state.legal_actions()
    ismcts = pyspiel.ISMCTSBot(0, rollouts, 40, 20)
    with pytest.raises(TypeError, match=r"algorithms\.ismcts"):
        ismcts.step(state)
    kuhn = pyspiel.load_game("kuhn_poker").new_initial_state().child(0).child(1)
    assert ismcts.step(kuhn) in kuhn.legal_actions()
