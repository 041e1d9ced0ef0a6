import copy

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

from redpoint_env import redpoint_v1
from redpoint_env.records import read_records, record_games


@pytest.mark.filterwarnings("ignore")
def test_a_recorded_environment_passes_its_librarys_check(tmp_path):
    check_env(
        record_games(gymnasium.make("RedPoint-v1"), tmp_path / "one.jsonl"), skip_render_check=True
    )
    api_test(record_games(redpoint_v1.env(), tmp_path / "all.jsonl"), 100)
    assert (tmp_path / "all.jsonl").stat().st_size


def test_a_parallel_environment_records_until_it_is_closed(tmp_path):
    env, scores = record_games(redpoint_v1.parallel_env(), tmp_path / "games.jsonl.gz"), []
    for seed in range(3):
        env.reset(seed=seed)
        while env.agents:
            rewards = env.step(dict.fromkeys(env.agents, 0))[1]
        scores.append(tuple(rewards.values()))
        if seed == 1:
            env.close()
    assert [record.scores for record in read_records(tmp_path / "games.jsonl.gz")] == scores[:2]


def test_an_environment_that_records_takes_no_second_file_and_is_not_copied(tmp_path):
    env = record_games(redpoint_v1.env(), tmp_path / "games.jsonl")
    with pytest.raises(ValueError, match="already records"):
        record_games(env, tmp_path / "more.jsonl")
    with pytest.raises(TypeError, match=r"records to .* cannot be copied"):
        copy.deepcopy(env)
    env.close()
