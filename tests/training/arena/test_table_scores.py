import json

import numpy as np
import pytest

import arena_bots as bots
from redpoint_env.records import read_records
from redpoint_training import Group, evaluate, evaluate_table


@pytest.mark.parametrize("rules", ["default", "players=3,capture=optional", "players=2"])
def test_each_agent_scores_what_evaluate_gives_it_against_those_who_follow(rules):
    agents = ["counter", "random", "greedy", bots.First()][: int(rules[8:9] or 4)]
    table = evaluate_table(agents, 70, 3, rules=rules)
    for place, (result, standing) in enumerate(
        zip(table.evaluations, table.standings, strict=True)
    ):
        alone = evaluate(agents[place], agents[place + 1 :] + agents[:place], 70, 3, rules=rules)
        assert (result.agent, result.vs) == (alone.agent, alone.vs)
        for figure in ("mean", "ci95", "raw_mean", "win_rate", "adjusted"):
            assert getattr(result, figure) == pytest.approx(getattr(alone, figure))
        assert (standing.mean, standing.ci95) == pytest.approx((alone.mean, alone.ci95))
        for kept in ("scores", "orders"):
            by_seat = np.take_along_axis(getattr(alone, kept), result.seats, 1)
            assert getattr(result, kept).tolist() == by_seat.tolist()


def test_one_agent_and_three_greedy_agree_with_evaluate():
    first = evaluate_table(["counter", *["greedy"] * 3], 300).evaluations[0]
    assert first == evaluate("counter", deals=300)


def test_the_scores_sum_to_zero_in_every_game_whoever_sits():
    table = evaluate_table(
        [bots.Fickle(), {"counter": 1, "random": 1}, bots.recurrent(), "greedy"], 20
    )
    assert sum(each.scores for each in table.evaluations) == pytest.approx(0)
    assert sum(each.adjusted for each in table.evaluations) == pytest.approx(0, abs=1e-9)


def test_a_group_in_one_seat_widens_everyones_interval():
    def table(agent):
        return evaluate_table([agent, "greedy"], 50, rules="players=2").evaluations[1]

    runs = ["counter", "random"]
    assert table(Group(runs)).mean == pytest.approx(np.mean([table(run).mean for run in runs]))
    assert table(Group(runs)).ci95 > 10 * table("random").ci95


def test_a_cheat_is_marked_in_the_report_the_json_and_the_records(tmp_path):
    path = tmp_path / "games.jsonl"
    table = evaluate_table(["greedy", "oracle:lines=2"], 2, rules="players=2", record=path)
    saved = json.loads(json.dumps(table.to_dict(), allow_nan=False))
    assert [each["cheats"] for each in saved["standings"]] == [False, True]
    assert "oracle:lines=2 (cheats)" in str(table)
    assert [each.players.index("greedy") for each in read_records(path)] == [0, 1, 0, 1]


@pytest.mark.parametrize("agents", ["greedy", ["greedy"] * 3, dict.fromkeys("abcd", 1)], ids=str)
def test_a_table_needs_an_agent_for_each_seat(agents):
    with pytest.raises(ValueError, match="a list of 4 agents"):
        evaluate_table(agents)
