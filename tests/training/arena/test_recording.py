import pytest

import arena_bots as bots
from redpoint_env.records import read_records
from redpoint_training import evaluate

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=["games.jsonl", "games.jsonl.gz"])
def path(request, tmp_path):
    return tmp_path / request.param


def test_the_records_are_the_games_that_were_scored(path):
    result = evaluate("counter", ["random", "greedy", bots.First()], 5, record=path)
    records = list(read_records(path))
    assert [r.scores[n % 4] for n, r in enumerate(records)] == result.scores.ravel().tolist()
    assert records[1].players == ("First", "counter", "random", "greedy")


def test_a_run_adds_only_the_games_that_the_file_lacks(path):
    sizes = []
    for deals, seed in ((3, 0), (3, 0), (3, 1), (5, 0)):
        evaluate("random", deals=deals, seed=seed, record=path)
        sizes.append(len(list(read_records(path))))
    assert sizes == [12, 12, 24, 32]


def test_a_game_that_is_the_same_from_every_seat_is_written_once(path):
    evaluate("counter", "counter", 3, record=path)
    assert len(list(read_records(path))) == 3
