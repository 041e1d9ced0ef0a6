"""The OpenSpiel game and its states."""

import copy
import pickle

import numpy as np
import pytest

from positions import EACH_RULE, walk
from recorded import EVERY_RULES, random_game
from redpoint_env import BatchEnv, Card, Game, IllegalActionError
from redpoint_env.position import parse_position

pyspiel = pytest.importorskip("pyspiel")

from redpoint_env.openspiel import state_of  # noqa: E402


def after(names, **rules):
    state = pyspiel.load_game("python_redpoint", rules).new_initial_state()
    for action in (0, *map(Card, names.split())):
        state.apply_action(action)
    return state


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_openspiels_own_checks_pass(rules):
    pyspiel.random_sim_test(pyspiel.load_game("python_redpoint", vars(rules)), 2, True, False)


def test_games_replay_to_the_same_scores_by_outcomes_that_can_happen():
    for seed, rules in enumerate(EVERY_RULES[::7]):
        game = random_game(seed, rules)
        history = state_of(game).history()
        state = pyspiel.load_game("python_redpoint", vars(rules)).new_initial_state()
        for action in history:
            assert action in state.legal_actions()
            state.apply_action(action)
        assert state.returns() == game.scores


def test_a_card_that_would_force_a_redeal_has_no_chance():
    assert Card("KS") not in dict(after("KH KD 2S").chance_outcomes())
    assert Card("KS") in dict(after("KH KD 2S", redeal="four_only").chance_outcomes())
    blanks = ["2S", "3S", "4S", "6S", "7S"]
    reds = iter(card.name for card in map(Card, range(52)) if card.is_red)
    dealt = " ".join(" ".join([blank, next(reds), next(reds), next(reds)]) for blank in blanks)
    assert all(Card(card).points for card, _ in after(f"2C 3C 4C 6C {dealt}").chance_outcomes())


def test_the_deal_has_the_environments_distribution():
    """Redeals make a hand's first card more often one with points, and a table card less often."""
    batch = BatchEnv(400_000, 0)
    step, part = batch.reset(), batch.layout.part
    scoring = np.array([Card(card).points > 0 for card in range(52)])
    seen = part(step.observation, "table")[:, scoring].mean() * scoring.sum() / 4
    exact = sum(chance for card, chance in after("").chance_outcomes() if scoring[card])
    assert exact == pytest.approx(seen, abs=0.001)
    assert exact < scoring.mean() - 0.002


def test_two_states_have_one_information_state_exactly_when_their_views_are_equal():
    pairs = set()
    for seed, rules in enumerate(EVERY_RULES[::40]):
        for game in walk(Game(rules, seed=seed), seed):
            for world in (game, game.view(0).sample(0)):
                state = state_of(world)
                for seat in (0, 1):
                    pairs.add((state.information_state_string(seat), world.view(seat)))
    assert len({text for text, _ in pairs}) == len({view for _, view in pairs}) == len(pairs)


def test_resampling_keeps_what_a_seat_knows_and_changes_the_rest():
    state, sampler = state_of(random_game(0, actions=9)), pyspiel.UniformProbabilitySampler(0, 0, 1)
    for each in (state, state.child(state.legal_actions()[0])):
        for seat in range(4):
            other = each.resample_from_infostate(seat, sampler)
            assert other.information_state_string(seat) == each.information_state_string(seat)
            assert other.information_state_tensor(seat) == each.information_state_tensor(seat)
            assert other.history() != each.history()


def test_an_illegal_action_is_refused_and_changes_nothing():
    state = state_of(Game(seed=0))
    with pytest.raises(IllegalActionError):
        state.apply_action(state.view().unseen[0])
    assert state.history() == state_of(Game(seed=0)).history()


@pytest.mark.parametrize("again", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_copy_of_a_game_or_a_state_keeps_the_house_rules(again):
    played = random_game(0, "players=2,capture=optional,peek=false", 9)
    state = state_of(played)
    assert again(state.get_game()).rules == again(state).get_game().rules == played.rules
    assert (again(state).view(), again(state).history()) == (played.view(), state.history())
    assert again(state).information_state_tensor() == state.information_state_tensor()


def test_the_state_of_a_snapshot_knows_that_its_past_is_made_up():
    text = "hand 3S 4C 6S 9C KS / table 2H 4S 4D 7C 9S KD / pile0 5S 5D / pile2 2D 8C QS QH"
    view = parse_position(text + " / rules capture=compulsory")
    state = state_of(view.sample(0))
    for each in (state, copy.deepcopy(state), state.resample_from_infostate(0, lambda: 0.5)):
        assert each.view() == view


@pytest.mark.parametrize("rules", ["default", "players=2,capture=optional"])
def test_the_stated_length_leaves_room_for_chance_as_shimmy_counts_it(rules):
    state = state_of(random_game(0, rules))
    assert len(state.history()) + 1 <= state.get_game().max_game_length()
