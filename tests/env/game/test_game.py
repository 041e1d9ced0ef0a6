"""The rules, one at a time, and what `Game` does with bad input."""

import copy
import pickle
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from positions import EACH_RULE, names, rigged, rigged_deck, walk
from redpoint_env import BatchEnv, Card, Game, IllegalActionError, Rules
from redpoint_env.core.loops import replaying
from redpoint_env.game.rules import blank_deals
from reference import DECK, EVERY_RULES, NUMBER, RANK, SELF_MATCHING


def test_a_card_is_four_times_its_rank_less_one_plus_its_suit():
    assert [Card(number).name for number in range(52)] == DECK
    assert (Card("AS"), Card("10H"), Card("KC")) == (0, 37, 51)
    assert f"{Card(37)} {Card(37):>4} {Card(37):d} {[Card(0)]}" == "10H  10H 37 [AS]"
    assert sum(Card(number).points for number in range(52)) == 280


@pytest.mark.parametrize("typed", ["10h", "TH", "10♥", "♥10", " t h ", "１０Ｈ", "10♥️", "♡10"])
def test_card_names_read_as_people_type_them(typed):
    assert Card(typed) == 37


@pytest.mark.parametrize("typed", ["", "1H", "11H", "10", "HH", "10H 2S", "A" * 10_000, -1, 52])
def test_what_names_no_card_is_refused_briefly(typed):
    with pytest.raises(ValueError, match="not a card") as error:
        Card(typed)
    assert len(str(error.value)) < 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"capture": "always"}, "capture must be one of 'if_matching', 'compulsory', 'optional'"),
        ({"double_red_five": False}, "double_red_five must be one of"),
        ({"redeal": ["standard"]}, "redeal must be one of"),
        ({"players": 5}, "players must be from 2 to 4"),
        ({"players": 3.0}, "players must be a whole number"),
        ({"peek": "no"}, "peek must be True or False"),
        ({"player": 3}, "did you mean 'players'"),
    ],
)
def test_an_unknown_rule_value_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Game(arguments)


def test_rules_read_back_from_their_text():
    for rules in (Rules(**values) for values in EVERY_RULES):
        assert Rules.parse(str(rules)) == rules


def test_a_matching_card_captures_but_need_not_be_chosen():
    game = rigged(["3H KS"], "7D 2S 4S QS", "JS")
    assert {Card("3H"), Card("KS")} <= set(game.legal_actions())
    game.step("3H")
    assert (names(game.piles[0]), game.points[0], game.player) == ("3H 7D", 10, 1)


def test_flipped_card_may_take_the_card_just_laid_down():
    game = rigged(["9H"], "7D 2S 4S QS", "AC")
    game.step("9H")
    assert (names(game.piles[0]), game.points[0]) == ("AC 9H", 50)


def test_several_targets_are_the_players_choice_for_a_play_and_for_a_flip():
    game = rigged(["3H"], "7D 7S QH QS", "QC")
    game.step("3H")
    assert (game.pending, names(game.legal_actions())) == (Card("3H"), "7S 7D")
    game.step("7S")
    assert (game.pending, names(game.legal_actions()), game.player) == (Card("QC"), "QS QH", 0)
    game.step("QH")
    assert names(game.piles[0]) == "3H 7S QH QC"


def test_the_fourth_card_sweeps_three_that_were_dealt_without_asking():
    game = rigged(["5D"], "5S 5C 5H QS", "JS")
    game.step("5D")
    assert (names(game.piles[0]), game.double_red_five, game.player) == ("5S 5H 5D 5C", 0, 1)


def test_three_laid_down_later_are_not_swept():
    game = rigged(["KH", "KD"], "KS KC 2S 3S", "JS", capture="optional")
    for card in ("KH", "KH", "KD", "KS"):
        game.step(card)
    assert names(game.piles[1])[-5:] == "KS KD"
    assert {Card("KH"), Card("KC")} <= set(game.table)


def test_optional_capture_always_asks_and_any_card_of_a_sweep_takes_all():
    game = rigged(["KD"], "KS KC KH 3S", "JS", capture="optional")
    game.step("KD")
    assert names(game.legal_actions()) == "KS KH KD KC"
    game.step("KC")
    assert names(game.piles[0]) == "KS KH KD KC"


def test_compulsory_capture_refuses_a_card_that_matches_nothing():
    game = rigged(["3H KS"], "7D 2S 4S QS", capture="compulsory")
    with pytest.raises(IllegalActionError, match="K♠ matches nothing, and capture is compulsory"):
        game.step("KS")


@pytest.mark.parametrize(
    ("redeal", "refused"), [("standard", 485), ("any_three", 965), ("four_only", 5)]
)
def test_the_rules_refuse_the_stated_number_of_opening_tables(redeal, refused):
    deal, count = blank_deals(Rules(redeal=redeal)), 0
    deck = np.full(52, NUMBER["AH"], np.int8)  # The core checks nothing: every hand scores.
    for rank in range(1, 14):
        suits = [NUMBER[card] for card in DECK if RANK[card] == rank]
        tables = {frozenset((*three, n)) for three in combinations(suits, 3) for n in range(52)}
        for table in (table for table in tables if len(table) == 4):
            deck[24:28] = list(table)
            is_refused = replaying.lay_out(deal, deck, 0, 0) != 0
            assert rank in SELF_MATCHING or not is_refused
            count += is_refused
    assert count == refused


def test_the_highest_draw_leads_and_those_tied_draw_again():
    ties = 0
    for seed in range(200):
        game, contenders = Game(seed=seed), {0, 1, 2, 3}
        for drawn in game.lead_draw:
            assert set(drawn) == contenders
            assert len(set(drawn.values())) == len(drawn)
            highest = max(card.rank for card in drawn.values())
            contenders = {seat for seat, card in drawn.items() if card.rank == highest}
        assert contenders == {game.leader} == {game.player}
        ties += len(game.lead_draw) > 1
    assert ties > 10


def test_the_shuffle_and_the_lead_are_even():
    batch = BatchEnv(52_000, seed=0, rules=Rules(redeal="four_only"))
    leaders = Counter(batch.reset().player.tolist())
    assert all(abs(leaders[seat] - 13_000) < 400 for seat in range(4))
    counts = np.array([np.bincount(place, minlength=52) for place in batch._games.raw["stock"].T])
    assert abs(((counts - 1000) ** 2 / 1000).mean() - 51 / 52) < 0.15


def test_a_seed_gives_the_same_deal_on_every_platform_and_for_every_leader():
    game = Game(seed=0)
    assert (game.leader, names(game.table), names(game.stock[:4])) == (
        2,
        "AH 6C 10S KH",
        "JH QD 8D 4H",
    )
    assert all(Game(seed=0, leader=leader).deck == game.deck for leader in range(4))
    assert Game(seed=1).deck != game.deck
    assert Game(seed=1 << 200).deck != game.deck
    assert Game().deck != Game().deck


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_deck_leader_and_actions_give_the_game_again_and_scores_sum_to_zero(rules):
    *_, game = walk(Game(rules, seed=3))
    again = Game(rules, deck=game.deck, leader=game.leader)
    for action in game.actions:
        again.step(action)
    assert (again.history, again.scores) == (game.history, game.scores)
    assert sum(game.scores) == pytest.approx(0)
    for seat in game.settlement:
        assert seat.over_base + seat.double_red_five + seat.no_points == pytest.approx(seat.score)


def test_there_are_no_scores_before_the_end():
    with pytest.raises(ValueError, match="no scores before the deal ends"):
        _ = Game(seed=0).scores


@pytest.mark.parametrize(
    "duplicate", [Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_of_a_game_plays_on_alone(duplicate):
    game = Game(seed=0)
    twin = duplicate(game)
    *_, _ = walk(twin)
    assert (game.turn, twin.turn, twin.lead_draw) == (0, 24, game.lead_draw)
    *_, _ = walk(game)
    assert game.scores == twin.scores


@pytest.mark.parametrize(
    ("action", "kind", "message"),
    [
        ("7C", ValueError, "7♣ is not in player_0's hand"),
        (52, ValueError, "52 is not a card"),
        (-1, ValueError, "-1 is not a card"),
        (1 << 70, ValueError, "is not a card"),
        ("ace", ValueError, "'ace' is not a card name"),
        (1.0, TypeError, "not 1.0"),
        (True, TypeError, "not True"),
        (None, TypeError, "not None"),
        (np.array([1, 2]), TypeError, r"not array\(\[1, 2\]\)"),
    ],
)
def test_a_bad_action_is_named_with_the_legal_cards_and_changes_nothing(action, kind, message):
    game = rigged(["AH 3S 9D JS QS KS"])
    before = pickle.dumps(game)
    with pytest.raises(kind, match=f"{message}.*; legal cards: A♥ 3♠ 9♦ J♠ Q♠ K♠$"):
        game.step(action)
    assert pickle.dumps(game) == before


@pytest.mark.parametrize("action", [1, np.uint8(1), np.int64(1), np.array(1), Card(1), "ah"])
def test_an_action_may_be_any_whole_number_or_a_name(action):
    game = rigged(["AH"])
    game.step(action)
    assert game.actions == (Card("AH"),)


def test_a_hand_card_is_no_target():
    game = rigged(["3H KS"], "7D 7S QH 2S")
    game.step("3H")
    with pytest.raises(IllegalActionError, match=r"K♠ is not a target for 3♥; legal cards: 7♠ 7♦"):
        game.step("KS")


def test_a_finished_game_takes_no_step():
    *_, game = walk(Game(seed=0))
    assert game.legal_actions() == []
    with pytest.raises(IllegalActionError, match="A♠ cannot be played: the deal is over"):
        game.step("AS")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"deck": DECK[:-1]}, "missing: K♣"),
        ({"deck": [*DECK[:-1], "AS"]}, "doubled: A♠; missing: K♣"),
        ({"deck": []}, "not these 0"),
        ({"deck": set(DECK)}, "a sequence of 52 cards"),
        ({"deck": rigged_deck(), "leader": 4}, "leader must be from 0 to 3"),
        ({"deck": rigged_deck(), "seed": 0}, "a seed or a deck, not both"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"seed": 0.5}, "seed must be a whole number"),
        ({"rules": 7}, "rules must be a Rules"),
    ],
)
def test_a_bad_start_is_refused_with_its_cause(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Game(**arguments)


@pytest.mark.parametrize(
    ("typed", "name"), [("鑽石5", "5D"), ("紅心十", "10H"), ("黑桃老K", "KS"), ("梅花 七", "7C")]
)
def test_a_card_may_be_named_as_players_say_it_in_chinese(typed, name):
    assert Card(typed) == Card(name)


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_the_stages_of_a_deal_are_how_the_cards_lay_after_each_move(rules):
    turns = {}
    for game in walk(Game(rules, seed=5)):
        if game.pending is None and game.turn:
            turns[game.turn] = (game.table, game.piles, game.points, game.double_red_five)
        assert len(game.view(1).stages()) == len(game.history) - (game.pending is not None)
    assert game.stages()[1::2] == list(turns.values())
