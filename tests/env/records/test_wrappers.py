import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

from redpoint_env import redpoint_v1
from redpoint_env.records import record_games


@pytest.mark.filterwarnings("ignore")
def test_a_recorded_environment_passes_its_librarys_check(tmp_path):
    check_env(
        record_games(gymnasium.make("RedPoint-v1"), tmp_path / "one.jsonl"), skip_render_check=True
    )
    api_test(record_games(redpoint_v1.env(), tmp_path / "all.jsonl"), 100)
    assert (tmp_path / "all.jsonl").stat().st_size
