import numpy as np
import pytest
from scipy import stats

import arena_bots as bots
from redpoint_agents import make
from redpoint_env import AgentError, Game, Rules
from redpoint_training import Group, compare, evaluate
from redpoint_training.arena.deals import Deals


def test_the_difference_is_paired_on_the_deals_that_evaluate_plays():
    result = compare("counter", "random", "greedy", 300, 2)
    a, b = (evaluate(agent, "greedy", 300, 2) for agent in ("counter", "random"))
    assert (result.a, result.b) == ((a,), (b,))
    low, high = stats.ttest_rel(a.adjusted, b.adjusted).confidence_interval()
    assert (result.mean - result.ci95, result.mean + result.ci95) == pytest.approx((low, high))
    assert result.raw_mean == pytest.approx(a.raw_mean - b.raw_mean)
    assert result.better == "a"
    assert compare("random", "counter", deals=100).better == "b"


def test_the_sequential_mode_stops_early_with_a_wider_interval():
    result = compare("counter", "greedy", until_clear=True)
    assert result.better == "a"
    assert result.deals < 2000 < result.budget
    fixed = compare("counter", "greedy", deals=result.deals)
    assert result.mean == fixed.mean
    assert result.ci95 > 1.4 * fixed.ci95


def test_the_sequential_mode_spends_its_budget_between_equals():
    result = compare("counter", "counter", deals=700, until_clear=True)
    assert (result.better, result.deals) == (None, 700)
    assert "budget is spent" in str(result)


def test_the_sequential_mode_stops_at_the_same_deal_on_two_workers():
    one, two = (compare("counter", "greedy", until_clear=True, workers=n) for n in (1, 2))
    assert one == two


@pytest.mark.parametrize("other", ["redeal=four_only", "redeal=any_three", "players=3"])
def test_two_sets_of_rules_are_compared_on_decks_that_both_allow(other):

    both = (Rules(), Rules.parse(other))
    deals = Deals(0, shared=both)
    rows = [deals.games(rules, 0, 600) for rules in both]
    for deal in range(600):
        games = [each[deal] for each in rows]
        assert games[0].stock == games[1].stock
        for game in games:  # A Game refuses a deck that its rules would reshuffle.
            Game(game.rules, deck=game.deck, leader=game.leader)


def test_rules_that_differ_only_in_the_redeal_give_the_same_games():
    result = compare("counter", rules_b="redeal=four_only", deals=500)
    assert (result.mean, result.ci95) == (0, 0)


def test_the_peek_changes_only_the_last_players_result():
    result = compare("counter", rules_b="peek=false", deals=500)
    assert [estimate.ci95 > 0 for estimate in result.by_order] == [False, False, False, True]
    assert "under peek=false rules" in str(result)
    assert result.to_dict()["b"][0]["rules"]["peek"] is False


def test_rules_for_fewer_players_have_no_difference_by_order():
    result = compare("counter", rules_b="players=2", deals=50)
    assert result.by_order == ()
    assert (result.a[0].games, result.b[0].games) == (200, 100)


def test_a_failure_under_two_sets_of_rules_gives_the_deck():
    with pytest.raises(AgentError) as caught:
        compare(bots.Cheeky(), rules_b="players=3")
    recipe = str(caught.value).partition("The deal: redpoint_env.")[2].splitlines()[0]
    assert eval(recipe, {"Game": Game}).opening_table == caught.value.view.opening_table


def test_the_interval_of_two_groups_holds_each_ones_spread_between_runs_and_the_deals():
    result = compare(["counter", "greedy", "random"], Group(["random", bots.First()]), deals=200)
    a, b = (np.array([run.adjusted for run in side]) for side in (result.a, result.b))
    samples = a.mean(axis=1), b.mean(axis=1), a.mean(axis=0) - b.mean(axis=0)
    widths = [np.ptp(stats.ttest_1samp(each, 0).confidence_interval()) / 2 for each in samples]
    assert (result.mean, result.ci95) == pytest.approx(
        (a.mean() - b.mean(), np.hypot.reduce(widths))
    )
    assert result.method == "groups"


def test_groups_of_equal_runs_keep_the_deals_share_of_the_interval():
    groups = compare([make("counter"), make("counter")], [make("greedy"), "greedy"], deals=200)
    assert groups.ci95 == pytest.approx(compare("counter", "greedy", deals=200).ci95)


def test_the_same_runs_under_two_sets_of_rules_are_paired():
    result = compare(["counter", "random"], rules_b="redeal=four_only", deals=300)
    assert (result.mean, result.ci95) == (0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"a": "greedy"}, "nothing to compare"),
        ({"a": ["counter", "counter"], "b": "greedy"}, "one of its runs twice"),
        ({"a": [], "b": "greedy"}, "group of runs is empty"),
        ({"a": ["greedy", "counter"], "b": "greedy", "until_clear": True}, "groups cannot"),
    ],
)
def test_a_comparison_that_means_nothing_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        compare(**options)


def test_a_group_keeps_its_name_and_its_mean():
    runs = Group(["counter", "random"], "mine")
    result, alone = compare(runs, "greedy", deals=20), evaluate(runs, deals=20)
    assert result.sides[0] == alone
    assert result.to_dict()["sides"][0] == {"agent": "mine", "mean": alone.mean, "ci95": alone.ci95}
    assert list(result.to_frame()["agent"]) == ["mine", "counter", "random", "greedy", ""]
    assert f"{alone.mean:+.2f} ± {alone.ci95:.2f}  mine" in str(result)
