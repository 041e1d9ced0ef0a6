import json
import random

import pytest

from recorded import VERSION_1, random_game, random_records, save
from redpoint_agents import make
from redpoint_env import Card, Game
from redpoint_env.position import parse_position
from redpoint_env.records import Record, read_records
from redpoint_training import analyze, evaluate, review
from redpoint_training.cli import main

QUICK = {"rollout": "greedy", "worlds": 100}


def run(capsys, *arguments):
    status = main([*map(str, arguments), "--rollout", "greedy", "--worlds", "100"])
    return status, *capsys.readouterr()


def with_a_blunder(name):
    """Greedy's game, but for the leader, who first throws A♣ where 9♦ would have taken A♠."""
    hand, table = ([*map(Card, names.split())] for names in ("AC 9D 2S 3S 4S 6S", "AS 10S JS QS"))
    rest = [card for card in range(52) if card not in hand + table]
    dealt = [card for n in range(6) for card in (hand[n], *rest[6 * n : 6 * n + 6 : 2])]
    game = Game(deck=[*dealt, *table, *(card for card in rest if card not in dealt)])
    game.step("AC")
    while not game.is_over:
        game.step(make("greedy").act(game.view()))
    return Record.from_game(game, [name, "b", "c", "d"])


def test_review_puts_a_blunder_first_at_the_cost_that_analyze_gives_it():
    records = [*random_records(1), with_a_blunder("me")]
    result = review(records, "me", top=3, **QUICK)
    worst, costs = result.moves[0], [move.cost for move in result.moves]
    assert (worst.game, worst.turn, worst.seat, worst.played) == (2, 1, 0, Card("AC"))
    assert (result.games, costs) == (1, sorted(costs, reverse=True))
    values = {c.card: c.value for c in analyze(worst.view, rollout="greedy", worlds=20_000).cards}
    expected = values[worst.better] - values[worst.played]
    assert worst.cost == pytest.approx(expected, abs=2 * worst.ci95)
    assert worst.cost > 5 * worst.ci95


@pytest.mark.parametrize(
    ("player", "games", "seats"),
    [
        (None, None, [{0, 1, 2, 3}, {0, 1, 2}, {0, 1}]),
        ("greedy", 2, [{1, 2, 3}, {1}, set()]),
        (2, None, [{2}, {2}, set()]),
    ],
)
def test_review_judges_each_choice_of_the_player_from_their_own_view(player, games, seats):
    choices = [
        (number, game.view(), card)
        for number, record in enumerate(read_records(VERSION_1), 1)
        for game, card in record.positions()
        if game.player in seats[number - 1] and len(game.legal_actions()) > 1
    ]
    result = review(VERSION_1, player, games=games, top=4, **QUICK)
    assert (result.games, result.decisions) == (sum(map(bool, seats)), len(choices))
    assert len(result.moves) <= 4
    assert result.moves or player == 2
    assert all((move.game, move.view, move.played) in choices for move in result.moves)


@pytest.mark.parametrize(
    ("source", "player", "message"),
    [
        ([], None, "no games"),
        (VERSION_1, "humen", "did you mean 'human'"),
        (VERSION_1, 4, "no game has a seat 4"),
        ([Game(seed=0)], None, "a file's name or records"),
    ],
)
def test_what_cannot_be_reviewed_is_refused_with_its_cause(source, player, message):
    with pytest.raises((ValueError, TypeError), match=message):
        review(source, player, **QUICK)


def test_the_review_command_keeps_names_text_and_lists_positions_to_paste(tmp_path, capsys):
    name = "\x1b[2J\nme"
    path = save(tmp_path / "games.jsonl", [with_a_blunder(name)])
    status, out, _ = run(capsys, "review", path, "--player", name, "--top", 1)
    assert status == 0
    assert "\\x1b[2J\\nme  play A♣" in out
    assert out.replace("\n", "").isprintable()
    (move,) = json.loads(run(capsys, "review", path, "--seat", 0, "--top", 1, "--json")[1])["moves"]
    assert (move["player"], move["played"]) == (name, "AC")
    assert parse_position(out.splitlines()[-1]) == parse_position(move["position"])


def test_the_review_command_warns_of_a_cut_file_and_locates_a_bad_line(tmp_path, capsys):
    path = tmp_path / "games.jsonl"
    path.write_bytes(VERSION_1.read_bytes()[:-50])
    status, out, err = run(capsys, "review", path, "--seat", 0)
    assert (status, "in 2 games" in out, "warning" in err and "cut off" in err) == (0, True, True)
    path.write_bytes(VERSION_1.read_bytes().replace(b"[3.0,-3.0]", b"[4.0,-4.0]"))
    status, out, err = run(capsys, "review", path, "--seat", 0)
    assert (status, out, "line 3, turn 24" in err) == (2, "", True)


def test_the_listed_costs_are_the_ones_in_the_total():
    game = random_game(3)
    result = review(Record.from_game(game), 0, top=24, **QUICK)
    listed = sum(move.cost for move in result.moves)
    assert listed > 10
    assert f"Lost in all: {result.mean:.2f}, of which {listed:.2f} by these moves" in str(result)
    blunder = review(with_a_blunder("me"), "me", **QUICK)
    assert blunder.mean == pytest.approx(sum(move.cost for move in blunder.moves), abs=3)


def test_a_game_that_stands_twice_counts_once_under_its_first_number():
    first, second = random_records(2)
    once, twice = review([first, second], 0, **QUICK), review([first, first, second], 0, **QUICK)
    assert (twice.games, twice.loss, twice.decisions) == (2, once.loss, once.decisions)
    assert [split.game for split in twice.splits] == [1, 3]


def test_games_of_one_deal_narrow_no_interval():
    records = random_records(3)
    renamed = [Record.from_game(record.game(), list("abcd")) for record in records]
    loss = review(records, 0, **QUICK).loss
    assert review(records + renamed, 0, **QUICK).loss == pytest.approx(loss)


def test_practice_deals_are_left_out():
    real, practice = (
        Record.from_game(random_game(0)),
        Record.from_game(random_game(1), practice=True),
    )
    assert review([real, practice], **QUICK) == review(real, **QUICK)
    with pytest.raises(ValueError, match="only practice deals"):
        review(practice, **QUICK)


def taken_up(path, start, deals=1):
    evaluate("random", deals=deals, starts=[start], record=path, progress=False)
    return list(read_records(path))


@pytest.mark.filterwarnings("ignore")
def test_nobody_is_charged_for_the_moves_that_came_with_a_start(tmp_path):
    start = next(game for game, _ in with_a_blunder("me").positions() if game.turn == 16)
    result = review(taken_up(tmp_path / "games.jsonl", start.view(), deals=3), top=99, **QUICK)
    assert all(move.turn > 16 for move in result.moves)
    assert 0 < result.decisions <= 8 * result.games
    assert result.ci95 == float("inf")  # They are all of one position.


@pytest.mark.filterwarnings("ignore")
def test_a_seed_repeats_a_review_by_a_bot_that_uses_chance(tmp_path):
    class Gambler:
        def act(self, view):
            return random.choice(view.legal_actions)

    start = next(game for game, _ in random_records(1)[0].positions() if game.turn == 14)
    record = taken_up(tmp_path / "games.jsonl", start)[0]
    first, again = (review(record, rollout=Gambler(), worlds=100) for _ in range(2))
    assert first == again
    assert first.mean != 0


def test_a_files_name_may_begin_with_a_tilde(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    save(tmp_path / "games.jsonl", random_records(1))
    assert review("~/games.jsonl", 0, **QUICK).games == 1
