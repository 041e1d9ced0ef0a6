"""With no rules given, an agent is scored under those that it learned."""

from dataclasses import replace

import pytest

from redpoint_agents import OtherRulesWarning, make
from redpoint_env import Rules
from redpoint_training import Group, compare, evaluate, evaluate_table, payoffs, tournament

THREE, COMPULSORY = Rules(players=3), Rules(capture="compulsory")
CALLS = {
    "scored": lambda agent: evaluate(agent, deals=2),
    "opponent": lambda agent: evaluate("greedy", f"random | {agent}", deals=2),
    "group": lambda agent: evaluate(Group([agent, "greedy"]), deals=2),
    "mix": lambda agent: evaluate({agent: 1, "expert:worlds=0": 1}, deals=2),
    "compare": lambda agent: compare("greedy", agent, deals=2).a[0],
    "table": lambda agent: evaluate_table([agent, "greedy", "random"], 2).evaluations[0],
    "payoffs": lambda agent: payoffs([agent], 2),
    "tournament": lambda agent: tournament([agent, "greedy"], 2).table[agent, "greedy"],
}


@pytest.fixture(autouse=True)
def policies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rules in (("three", THREE), ("compulsory", COMPULSORY)):
        replace(make("expert").weights, rules=rules).save(f"{name}.safetensors")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("call", CALLS)
def test_an_agents_own_rules_are_the_default(call):
    assert CALLS[call]("three.safetensors").rules == THREE


@pytest.mark.parametrize("call", [evaluate, compare, lambda *a, **k: tournament(a, **k)])
def test_agents_that_disagree_are_refused_until_rules_are_given(call):
    agents = "three.safetensors", "compulsory.safetensors"
    with pytest.raises(ValueError, match=r"different rules: three.* --rules players=3"):
        call(*agents, deals=2)
    with pytest.warns(OtherRulesWarning):
        assert "players=3 rules" in str(call(*agents, deals=2, rules="players=3"))


def test_with_rules_for_side_b_its_agent_has_no_say_in_those_of_side_a():
    result = compare("compulsory.safetensors", "three.safetensors", deals=2, rules_b="players=3")
    assert (result.a[0].rules, result.b[0].rules) == (COMPULSORY, THREE)
