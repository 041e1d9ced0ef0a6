import csv

import numpy as np
import pytest

from recorded import VERSION_1, random_records
from redpoint_env import Rules, redpoint_v0
from redpoint_env.records import (
    decisions,
    decisions_table,
    games_table,
    offline_arrays,
    read_records,
    write_csv,
)


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(decisions, "_GAMES_IN_A_CHUNK", 2)


def test_the_games_table_has_a_row_for_each_seat():
    table = games_table(VERSION_1)
    assert table.game.tolist() == [1] * 4 + [2] * 3 + [3] * 2
    assert table.order.tolist() == [2, 3, 0, 1, 1, 2, 0, 0, 1]
    assert table.points.tolist() == [85, 58, 90, 47, 62, 106, 52, 108, 102]
    assert (table.player[4], table.rules[0]) == ("小明", "default")
    assert np.allclose(table.over_base + table.double_red_five + table.no_points, table.score)


def test_the_decisions_table_says_what_each_mover_saw():
    def spelt(cards):
        return " ".join(map(str, cards))

    rows = decisions_table(VERSION_1).astype({"pending": object}).fillna({"pending": "None"})
    expected = []
    for number, record in enumerate(read_records(VERSION_1), 1):
        for game, action in record.positions():
            view, seat = game.view(), game.player
            kind = "play"
            if view.pending is not None:
                kind = "flip_target" if view.history[-1].flipped else "play_target"
            who = (number, view.turn + 1, seat, view.order, record.players[seat])
            cards = map(spelt, (view.hand, view.table, view.legal_actions))
            result = (view.gain(action), view.points[seat], record.scores[seat])
            choice = (kind, action.name, str(view.pending), *cards, len(view.legal_actions))
            expected.append((*who, *choice, *result))
    assert list(rows.itertuples(index=False, name=None)) == expected


@pytest.mark.parametrize("reward", ["final", "dense", "luck_cancelled"])
@pytest.mark.parametrize("rules", [Rules(), Rules(players=3, capture="optional")], ids=str)
def test_offline_arrays_are_what_the_environment_shows_and_pays(rules, reward):
    records, options = random_records(3, rules), {"history": True, "features": True}
    data = offline_arrays(records, reward=reward, **options)
    env = redpoint_v0.env(rules, reward=reward, **options)
    for number, record in enumerate(records, 1):
        env.reset(options={"deck": record.deck, "leader": record.leader})
        actions, steps = iter(record.actions), {agent: [] for agent in env.agents}
        for agent in env.agent_iter():
            seen, paid, terminated, _, _ = env.last()
            action = None if terminated else next(actions)
            steps[agent].append((seen["observation"], seen["action_mask"], action, paid))
            env.step(action)
        for seat, episode in enumerate(steps.values()):
            rows = np.flatnonzero((data.games == number) & (data.seats == seat))
            observations, masks, taken, paid = zip(*episode, strict=True)
            assert (np.diff(rows) == 1).all()
            assert np.array_equal(data.observations[rows], observations[:-1])
            assert np.array_equal(data.masks[rows], masks[:-1])
            assert data.actions[rows].tolist() == list(taken[:-1])
            assert np.allclose(data.rewards[rows], paid[1:], atol=1e-4)
            assert np.allclose(data.returns[rows], np.cumsum(paid[:0:-1])[::-1], atol=1e-4)
            assert data.terminals[rows].tolist() == [False] * (len(rows) - 1) + [True]


def test_offline_arrays_keep_one_players_episodes():
    data = offline_arrays(VERSION_1, player="greedy")
    ends = data.terminals
    assert list(zip(data.games[ends], data.seats[ends], strict=True)) == [
        (1, 1), (1, 2), (1, 3), (2, 1), (3, 1),
    ]  # fmt: skip
    with pytest.raises(ValueError, match=r"unknown player 'gredy' \(did you mean 'greedy'"):
        offline_arrays(VERSION_1, player="gredy")


def test_features_of_different_widths_are_refused():
    with pytest.raises(ValueError, match="same number of players"):
        offline_arrays(VERSION_1, features=True)


def test_no_records_give_empty_results_with_their_columns():
    assert list(games_table([])) == list(games_table(VERSION_1))
    assert list(decisions_table([])) == list(decisions_table(VERSION_1))
    assert offline_arrays([]).masks.shape == (0, 52)


def test_names_stay_text_in_csv_and_numbers_stay_numbers(tmp_path):
    records = random_records(1, players=["=1+1", "@x\n\x1b", " -2,", "小明"])
    write_csv(games_table(records), tmp_path / "games.csv")
    with open(tmp_path / "games.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["player"] for row in rows] == ["'=1+1", "'@x\\n\\x1b", "' -2,", "小明"]
    assert tuple(float(row["score"]) for row in rows) == records[0].scores
    write_csv(decisions_table(records), tmp_path / "decisions.csv")
    assert ",'=1+1," in (tmp_path / "decisions.csv").read_text(encoding="utf-8")
