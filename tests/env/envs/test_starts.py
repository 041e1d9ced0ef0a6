"""Starting from a chosen position."""

import gymnasium
import numpy as np
import pytest

from positions import random_steps
from recorded import random_game
from redpoint_agents import make
from redpoint_env import BatchEnv, Game, redpoint_v0
from redpoint_env.position import format_position
from redpoint_env.records import offline_arrays, read_records, record_games
from redpoint_training import RedPointVecEnv, evaluate

LATE = random_game(1, actions=22)


@pytest.mark.parametrize("start", [LATE, LATE.view(), format_position(LATE.view())], ids=type)
def test_a_game_starts_as_it_is_and_a_view_with_fresh_hidden_cards(start):
    table, seat, batch = (
        redpoint_v0.env(),
        gymnasium.make("RedPoint-v1"),
        BatchEnv(8, 0, starts=[start]),
    )
    batch.reset()
    games = [batch.game(row) for row in range(8)]
    for env in (table, seat):
        env.reset(seed=0, options={"start": start})
        games.append(env.unwrapped.game)
    assert seat.unwrapped.seat == LATE.player
    assert {game.view() for game in games} == {LATE.view()}
    assert (len({game.stock for game in games}) == 1) == isinstance(start, Game)


@pytest.mark.parametrize("reward", ["final", "dense"])
@pytest.mark.parametrize("opponents", [None, "counter"])
def test_rewards_from_a_start_still_sum_to_the_score(reward, opponents):
    batch = BatchEnv(
        16, 0, reward=reward, opponents=opponents, starts=[LATE.view(), random_game(2, actions=9)]
    )
    owed, movers, endings = np.zeros((16, 4)), None, 0
    for step in random_steps(batch):
        owed += step.rewards
        for row in np.flatnonzero(step.terminated):
            seats = slice(None) if opponents is None else movers[row]
            assert owed[row, seats] == pytest.approx(step.scores[row, seats])
            assert batch.game(row).turn > 0
            owed[row], endings = 0, endings + 1
        movers = step.player
    assert endings > 16


def test_the_vector_environments_take_starts():
    wanted = LATE.view().observation(encoding="menu")
    envs = gymnasium.make_vec("RedPoint-v1", 2)
    assert (envs.reset(seed=0, options={"start": LATE})[0] == wanted).all()
    assert not (envs.reset()[0] == wanted).all()
    assert (RedPointVecEnv(2, encoding="menu", starts=[LATE]).reset() == wanted).all()


def test_the_arena_plays_a_start_from_its_movers_seat_alone():
    game, greedy = LATE.copy(), make("greedy")
    while not game.is_over:
        game.step(greedy.act(game.view()))
    result = evaluate("greedy", deals=3, starts=[LATE])
    assert (result.games, result.mean) == (3, game.scores[LATE.player])
    assert "1 chosen position" in str(result)


@pytest.mark.parametrize(
    ("starts", "message"),
    [
        ([], "empty"),
        ([random_game(0)], "finished"),
        ([Game("players=3", 0)], "players=3"),
        ([3], "must be a Game"),
    ],
)
def test_a_start_that_cannot_be_played_is_refused(starts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        BatchEnv(2, starts=starts)


@pytest.mark.parametrize(
    "env",
    [
        redpoint_v0.env,
        lambda: gymnasium.make("RedPoint-v1"),
        lambda: gymnasium.make_vec("RedPoint-v1"),
    ],
)
def test_an_unknown_option_is_named(env):
    with pytest.warns(UserWarning, match="dekc"):
        env().reset(options={"dekc": 1})


@pytest.mark.parametrize("options", [{}, {"opponents": "counter"}, {"starts": [LATE.view()]}])
def test_a_batch_records_each_game_that_it_finishes(tmp_path, options):
    batch = record_games(BatchEnv(5, 0, encoding="menu", **options), tmp_path / "games.jsonl.gz")
    scores = np.concatenate([step.scores[step.terminated] for step in random_steps(batch)])
    batch.close()
    records = list(read_records(tmp_path / "games.jsonl.gz"))
    assert [record.scores for record in records] == list(map(tuple, scores))
    assert all(r.players.count("learner") == ("opponents" in options) for r in records)
    assert len(offline_arrays(records)) == 8
