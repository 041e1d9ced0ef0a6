import json
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import arena_bots as bots
from redpoint_agents import expert, make
from redpoint_env import (
    AgentError,
    BatchAgent,
    Game,
    Layout,
    Rules,
    __version__,
)
from redpoint_env.position import parse_position
from redpoint_env.records import read_records
from redpoint_training import (
    Group,
    compare,
    evaluate,
    tournament,
)
from redpoint_training.arena import evaluation_game

HOUSE_RULES = [
    "default",
    "players=2,capture=optional",
    "players=3,capture=compulsory,double_red_five=in_pile",
    "peek=false,redeal=four_only,no_points_bonus=false",
]


def play(game, agents):
    while not game.is_over:
        game.step(agents[game.player].act(game.view()))
    return game


@pytest.mark.parametrize("rules", HOUSE_RULES)
def test_every_figure_is_that_of_playing_each_deal_from_every_seat(rules):
    rules, deals = Rules.parse(rules), 30
    seats = range(rules.players)
    table = [bots.First(), make("greedy"), bots.Last(), make("counter")][: rules.players]
    result = evaluate(table[0], table[1:], deals, 5, rules=rules)

    games = [
        (play(evaluation_game(5, deal, rules), table[-seat:] + table[:-seat]), seat)
        for deal in range(deals)
        for seat in seats
    ]
    scores = np.array([game.scores[seat] for game, seat in games]).reshape(deals, -1)
    orders = np.array([game.order_of(seat) for game, seat in games]).reshape(deals, -1)
    wins = [(g.scores[s] == max(g.scores)) / g.scores.count(max(g.scores)) for g, s in games]
    assert result.scores.tolist() == scores.tolist()
    assert result.orders.tolist() == orders.tolist()
    assert result.raw_mean == pytest.approx(scores.mean())
    low, high = stats.ttest_1samp(scores.mean(axis=1), 0).confidence_interval()
    assert result.raw_ci95 == pytest.approx((high - low) / 2)
    assert result.mean == pytest.approx(result.adjusted.mean())
    assert [e.mean for e in result.by_order] == pytest.approx(
        [scores[orders == order].mean() for order in seats]
    )
    assert result.win_rate == pytest.approx(np.mean(wins))
    fives = [game.double_red_five == seat for game, seat in games]
    assert result.double_red_five_rate == pytest.approx(np.mean(fives))
    assert (result.deals, result.games) == (deals, len(games))


def test_the_no_points_rate_counts_games_in_which_the_bonus_was_paid(tmp_path):
    result = evaluate("random", deals=300, record=tmp_path / "games.jsonl")
    records = read_records(tmp_path / "games.jsonl")
    empty = [r.game().points[r.players.index("random")] == 0 for r in records]
    assert result.no_points_rate == pytest.approx(np.mean(empty))
    assert any(empty)
    assert evaluate("random", deals=300, rules="no_points_bonus=false").no_points_rate == 0


@pytest.mark.parametrize("rules", HOUSE_RULES)
def test_an_agent_scores_zero_against_itself(rules):
    result = evaluate("counter", "counter", 50, rules=rules)
    assert (result.mean, result.ci95) == (0, 0)


@pytest.mark.parametrize(
    ("agent", "vs", "rules"),
    [
        ("counter", "greedy", "default"),
        ("random", "counter", "players=3,capture=compulsory"),
        ("counter", "greedy", "players=2,capture=optional"),
    ],
)
def test_the_control_variate_leaves_the_mean_unchanged(agent, vs, rules):
    result = evaluate(agent, vs, 6000, rules=rules)
    removed = result.scores.mean(axis=1) - result.adjusted
    assert abs(removed.mean()) < 3.5 * stats.sem(removed)


def test_the_control_variate_narrows_the_interval_and_changes_no_game():
    adjusted, plain = (evaluate("counter", deals=2000, control_variate=on) for on in (True, False))
    assert adjusted.ci95 < 0.85 * plain.ci95
    assert (adjusted.raw_mean, adjusted.raw_ci95) == (plain.mean, plain.ci95)


def test_a_cheat_is_marked_and_gets_no_control_variate(tmp_path):
    path = tmp_path / "games.jsonl"
    for agent, vs in (("oracle:lines=4", "greedy"), ("greedy", "oracle:lines=4")):
        result = evaluate(agent, vs, 3, record=path)
        assert "oracle:lines=4 (cheats)" in str(result)
        assert "oracle:lines=4 (cheats)" in repr(result)
        assert result.to_dict()["cheating"] == ["oracle:lines=4"]
        assert not result.control_variate
        assert result.mean == result.raw_mean
    assert all("oracle:lines=4 (cheats)" in record.players for record in read_records(path))


def test_more_deals_extend_the_same_games():
    short, long = (evaluate(bots.Fickle(), "random", deals) for deals in (70, 100))
    assert short.scores.tolist() == long.scores[:70].tolist()


def test_each_seed_and_stream_has_its_own_deals_and_none_is_trainings():
    games = [evaluation_game(0, 0), evaluation_game(1, 0), evaluation_game(0, 1), Game(seed=0)]
    games.append(evaluation_game(0, 0, stream="validation"))
    assert len({game.deck for game in games}) == len(games)


def test_a_result_holds_what_it_takes_to_get_it_again():
    first = evaluate("pimc:worlds=2", ["random", "greedy"], 20, None, rules="players=3")
    saved = json.loads(json.dumps(first.to_dict(), allow_nan=False))
    assert saved["package_version"] == __version__
    assert saved["expert_version"] == expert.VERSION
    again = evaluate(
        *(saved[key] for key in ("agent", "vs", "deals", "seed")), rules=saved["rules"]
    )
    assert again == first


def test_one_deal_has_no_interval():
    result = evaluate("counter", deals=1)
    assert result.ci95 == np.inf
    assert result.to_dict()["ci95"] is None


def test_scores_that_were_not_kept_cannot_be_saved(tmp_path):
    with pytest.raises(ValueError, match="keep_scores=True"):
        evaluate("counter", deals=2, keep_scores=False).save_scores(tmp_path / "scores.csv")


def test_memory_is_flat_in_the_number_of_deals():
    def peak(deals):
        tracemalloc.start()
        evaluate("greedy", deals=deals, keep_scores=False, workers=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(20_000) < 1.2 * peak(2_000)


def test_no_copy_of_a_bot_sees_a_deal_from_two_seats():
    class Spy(bots.First):
        def __init__(self):
            self.seats = {}

        def act(self, view):
            seen = self.seats.setdefault((view.opening_table, view.leader), [])
            assert all(seat == view.seat and turn <= view.turn for seat, turn in seen)
            seen.append((view.seat, view.turn))
            return super().act(view)

    for vs in (Spy(), [Spy(), bots.recurrent(), "greedy"]):
        assert evaluate(Spy(), vs, 20).deals == 20


def test_a_batched_function_plays_as_its_plain_twin_in_large_batches():
    sizes = []

    def function(observations, masks):
        assert observations.shape == (len(masks), Layout(history=True, features=True).size)
        assert observations.dtype == masks.dtype == np.int8
        sizes.append(len(masks))
        return bots.first_of_masks(observations, masks)

    batched = evaluate(BatchAgent(function, history=True, features=True), deals=50)
    assert batched.scores.tolist() == evaluate(bots.First(), deals=50).scores.tolist()
    assert max(sizes) == 200


@pytest.mark.parametrize("rules", ["default", "players=2,capture=optional"])
def test_a_recurrent_function_has_a_state_for_each_seat_of_each_game(rules):
    expected = evaluate(bots.CountsMoves(), bots.CountsMoves(), 20, rules=rules).scores.tolist()
    for vs in (bots.recurrent(), bots.CountsMoves()):
        assert evaluate(bots.recurrent(), vs, 20, rules=rules).scores.tolist() == expected


def test_a_bot_that_raises_is_reported_with_all_it_takes_to_meet_it_again():
    with pytest.raises(AgentError) as caught:
        evaluate(bots.Raises(), deals=2000, seed=3)
    error, lines = caught.value, str(caught.value).splitlines()
    fields = dict(line.split(": ", 1) for line in lines if ": " in line)
    assert lines[0] == "Raises raised KeyError: 'two aces'"
    assert "arena_bots.py, line" in lines[1]
    assert isinstance(error.__cause__, KeyError)
    assert error.deal > 0
    assert fields["Agent"].endswith(f"seed 3, deal {error.deal}")
    assert fields["The deal"].endswith(f"evaluation_game(seed=3, deal={error.deal})")
    game = evaluation_game(3, error.deal)
    for action in fields["Actions so far"].split():
        game.step(action)
    assert game.view() == parse_position(fields["Position"]) == error.view


@pytest.mark.parametrize(
    ("opponent", "message"),
    [
        (bots.Cheeky(), r"Cheeky chose badly: .* is not in player_.'s hand; legal cards"),
        (BatchAgent(lambda o, m: m.argmin(axis=1), name="net"), "net chose badly: "),
        (BatchAgent(lambda o, m: m, name="net"), "net .* must have shape"),
    ],
)
def test_an_opponents_illegal_card_is_blamed_on_the_opponent(opponent, message):
    with pytest.raises(AgentError, match=message) as caught:
        evaluate("greedy", ["random", opponent, "greedy"], 5)
    assert f"seed 0, deal {caught.value.deal}" in str(caught.value)


def test_a_bot_that_cannot_be_made_is_named():
    class Broken(bots.First):
        def __init__(self):
            raise KeyError("weights")

    with pytest.raises(AgentError, match="Broken could not be made: KeyError: 'weights'\n  in "):
        evaluate(Broken)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agent": "gredy"}, "known: random, greedy, counter, pimc, ismcts, expert, expert_v0"),
        ({"agent": bots.first_of_masks}, "wrap a batched function in BatchAgent"),
        ({"vs": ["greedy", "random"]}, "names 3 opponents, not 2"),
        ({"vs": []}, "names 3 opponents, not 0"),
        ({"deals": 0}, "deals must be from 1"),
        ({"deals": 10**11}, "400,000,000,000 games, and the limit"),
        ({"deals": 10**8}, "400,000,000 games' scores are too many to keep"),
        ({"agent": ["greedy", "counter"]}, r"give Group\("),
        ({"workers": 10**9}, "workers must be from 1 to 1024"),
        ({"deals": 1e3}, "deals must be a whole number"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"workers": 0}, "workers must be from 1"),
        ({"stream": "deals"}, "what agents train on"),
        ({"control_variate": "no"}, "control_variate must be True or False"),
    ],
)
def test_a_bad_argument_is_named_and_no_record_is_started(options, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        evaluate(**{"agent": "greedy", "record": tmp_path / "games.jsonl"} | options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("call", [evaluate, compare, lambda *a, **k: tournament(a, **k)])
def test_a_printed_result_names_a_stream_that_is_not_the_default(call):
    assert "stream 'tuning'" in str(call("counter", "greedy", deals=2, stream="tuning"))
    assert "stream" not in str(call("counter", "greedy", deals=2))


def test_playing_the_same_starts_more_often_does_not_narrow_the_interval():
    starts = [Game(seed=seed) for seed in range(4)]
    once, often = (evaluate("counter", deals=deals, starts=starts) for deals in (4, 600))
    low, high = stats.ttest_1samp(once.scores[:, 0], 0).confidence_interval()
    assert (once.ci95, often.ci95) == pytest.approx([(high - low) / 2] * 2)
    assert "interval over positions" in str(often)


def test_starts_from_one_hand_of_a_deal_count_once():
    games, later = ([Game(seed=seed) for seed in range(5)] for _ in range(2))
    for game in later:
        while game.turn < 4:
            game.step(game.legal_actions()[0])
    result = evaluate("counter", deals=10, starts=games + later)
    low, high = stats.ttest_1samp(result.scores.reshape(2, 5).mean(axis=0), 0).confidence_interval()
    assert result.ci95 == pytest.approx((high - low) / 2)


def test_other_hands_at_the_same_opening_table_count_apart():
    starts = [f"hand {card} 3H 5D 9C JH KS / start 2H 5S 7C KD" for card in ("AS", "4C", "QD")]
    result = evaluate("counter", deals=30, starts=starts)
    low, high = stats.ttest_1samp(
        result.scores.reshape(-1, 3).mean(axis=0), 0
    ).confidence_interval()
    assert result.ci95 == pytest.approx((high - low) / 2)


def test_a_single_view_gets_the_interval_of_that_position():
    result = evaluate("counter", deals=300, starts=[Game(seed=0).view()])
    assert result.ci95 == pytest.approx(1.97 * stats.sem(result.scores[:, 0]), rel=0.01)


def test_a_few_tied_deals_do_not_pass_for_certainty():
    result = evaluate("greedy:epsilon=0.001", deals=5)
    assert (result.mean, result.ci95) == (0, 6)


def test_a_mix_is_scored_as_one_of_its_members_on_each_deal_whatever_the_opponents_draw(tmp_path):
    mix = {"counter": 3, "random": 1}
    result, members = evaluate(mix, deals=400), [evaluate(each, deals=400) for each in mix]
    is_counter, is_random = ((result.scores == each.scores).all(axis=1) for each in members)
    assert (is_counter | is_random).all()
    assert is_counter.mean() == pytest.approx(0.75, abs=0.06)
    assert (result.agent, dict(result.mix)["random"]) == ("counter (75%) or random (25%)", 0.25)
    evaluate(mix, mix, 100, record=tmp_path / "games.jsonl")
    assert any(len(set(each.players)) == 2 for each in read_records(tmp_path / "games.jsonl"))


def test_groups_on_both_sides_meet_run_by_run_and_each_widens_the_interval():
    ours, theirs = ["counter", "greedy:epsilon=0.1", "random"], ["greedy", "counter:epsilon=0.1"]
    result = evaluate(Group(ours, "ours"), Group(theirs), 100)
    cells = np.array([[evaluate(a, b, 100).adjusted for b in theirs] for a in ours])
    samples = (cells.mean(axis=axes) for axes in ((1, 2), (0, 2), (0, 1)))
    widths = [np.ptp(stats.ttest_1samp(each, 0).confidence_interval()) / 2 for each in samples]
    assert (result.mean, result.ci95) == pytest.approx((cells.mean(), np.hypot.reduce(widths)))
    assert result.runs[0].runs[1] == evaluate(ours[0], theirs[1], 100)
    assert (result.agent, result.games) == ("ours", 2400)
    assert "interval over runs and deals" in str(result)


@pytest.mark.parametrize(
    "agent", [Group(["greedy", "oracle:lines=2"]), {"greedy": 9, "oracle:lines=2": 1}]
)
def test_one_cheat_marks_its_whole_group_or_mix(agent):
    assert "(cheats) against" in repr(evaluate(agent, deals=2))
    assert "(cheats)" in repr(evaluate("random", agent, deals=2)).partition("against")[2]
