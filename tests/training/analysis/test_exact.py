"""Whether an exploitability is called exact. The figures are checked with the endgames."""

import random

import pytest

from redpoint_training import exploitability

pytest.importorskip("pyspiel")

from redpoint_env.openspiel import ENDGAMES, Endgame

TINY = Endgame("tiny", ENDGAMES["red-aces"].history + ", 6S QD")


class Lowest:
    def act(self, view):
        return view.legal_actions[0]


class Gambler:
    def act(self, view):
        return random.choice(view.legal_actions)


@pytest.mark.parametrize("agent", ["pimc", "counter:epsilon=1e-9"])
def test_an_agent_that_uses_chance_is_not_called_exact_when_its_answers_agree(agent):
    assert all(chance in (0, 1) for row in TINY.policy_of(agent).values() for _, chance in row)
    result = exploitability(agent, [TINY], draws=8)
    assert result.draws == 8
    assert "estimated from 8 draws" in str(result)


def test_a_users_bot_is_known_by_its_answers():
    assert exploitability(Lowest, [TINY], draws=8).draws is None
    assert exploitability(Gambler, [TINY], draws=8).draws == 8
