"""Opponents are named in one way, wherever they fill a table."""

import json
from collections import Counter
from itertools import product

import gymnasium
import pytest

from positions import same
from redpoint_env import BatchEnv
from redpoint_env.records import read_records
from redpoint_training import cli, compare, evaluate, train

MIX = {"greedy": 3, ("random", "counter", "greedy"): 1}


@pytest.mark.parametrize("spelling", [["counter"], ("counter",) * 3, {"counter": 2}], ids=str)
def test_every_spelling_of_one_opponent_seats_the_same_table(spelling):
    def seen(opponents):
        return (
            BatchEnv(8, seed=0, opponents=opponents).reset(),
            gymnasium.make("RedPoint-v0", opponents=opponents, seat=3).reset(seed=0),
            evaluate("greedy", opponents, 8).to_dict() | {"seconds_per_decision": 0},
        )

    assert same(seen(spelling), seen("counter"))


def test_a_line_up_may_be_written_as_text():
    listed = evaluate("greedy", ["random", "counter", "greedy"], 8)
    assert evaluate("greedy", "random | counter | greedy", 8) == listed


def test_the_arena_draws_a_mix_once_a_deal_for_all_its_seatings(tmp_path):
    result = evaluate("pimc:worlds=1", MIX, 400, record=tmp_path / "games.jsonl")
    names = [record.players for record in read_records(tmp_path / "games.jsonl")]
    tables = [(seated * 2)[row % 4 + 1 :][:3] for row, seated in enumerate(names)]
    assert all(len(set(tables[row : row + 4])) == 1 for row in range(0, len(tables), 4))
    assert Counter(tables)["random", "counter", "greedy"] / 1600 == pytest.approx(0.25, abs=0.06)
    assert "3 × greedy (75%) or random, counter, greedy (25%)" in str(result)
    alone = evaluate("pimc:worlds=1", "greedy", 400)
    drew_greedy = [table == ("greedy",) * 3 for table in tables[::4]]
    assert same(result.scores[drew_greedy], alone.scores[drew_greedy])


def test_the_commands_take_a_mix(capsys):
    command = ["eval", "counter", "--vs", "greedy@3", "random", "--deals", "50", "--json"]
    assert cli.main(command) == 0
    printed, mix = json.loads(capsys.readouterr().out), {"greedy": 3, "random": 1}
    assert printed["shares"] == [0.75, 0.25]
    assert printed["mean"] == compare("counter", "greedy", mix, 50).a[0].mean


def test_a_run_may_be_scored_against_a_mix(tmp_path):
    small = {"steps": 100, "rounds": 1, "width": 8, "validation_deals": 4, "eval_deals": 20}
    run = train(tmp_path, eval_opponent=MIX, progress=False, **small)
    assert run.evaluation.mean == evaluate(tmp_path, MIX, 20).mean


def test_a_mix_of_all_64_line_ups_is_drawn_from_and_named_briefly():
    agents = ("random", "greedy", "counter", "oracle:lines=1")
    result = evaluate("counter", dict.fromkeys(product(agents, repeat=3), 1), 8)
    assert (len(result.shares), len(result.vs)) == (64, 192)
    assert str(result).startswith("counter against a mix of 64 (cheats)\n")
