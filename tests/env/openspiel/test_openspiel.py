"""The OpenSpiel game, agents on both sides of it, and the endgames."""

import json
import runpy
from collections import Counter, defaultdict
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pytest

from positions import EACH_RULE, walk
from recorded import EVERY_RULES, random_game
from redpoint_agents import make
from redpoint_env import BatchEnv, Card, Game, IllegalActionError
from redpoint_training import evaluate, exploitability
from redpoint_training.cli import main

pyspiel = pytest.importorskip("pyspiel")

from redpoint_env.openspiel import ENDGAMES, Endgame, as_agent, as_bot, as_policy, state_of  # noqa: E402

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/open_spiel_agents.py"))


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


def test_our_agents_play_there_and_come_back_unchanged():
    game = pyspiel.load_game("python_redpoint")
    expected = evaluate("counter", deals=3).scores
    for player in (as_bot("counter"), as_policy(game, "counter", draws=1)):
        assert (evaluate(as_agent(player), deals=3).scores == expected).all()
    bots = [as_bot(name) for name in ("expert", "greedy", "random", "counter")]
    assert sum(pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)) == pytest.approx(0)
    shares = as_policy(game, "random", draws=600).action_probabilities(state_of(Game(seed=0)))
    assert list(shares.values()) == pytest.approx([1 / 6] * 6, abs=0.06)
    with pytest.raises(ValueError, match="cheats"):
        as_bot("oracle")


def test_openspiels_search_and_learner_play_in_our_arena():
    for agent in (BENCHMARK["ismcts"](simulations=3), BENCHMARK["policy_gradient"](episodes=150)):
        assert evaluate(agent, "random", deals=1).games == 4


def brute_force_gain(endgame, agent, seat):
    """A best response's mean score, from every order of the unseen cards, in our own `Game`."""
    start, worlds = endgame.starts[0].sample(0), []
    deck, unseen = list(start.deck), endgame.unseen
    places = [place for place, card in enumerate(deck) if card in unseen]
    for order in permutations(unseen):
        for place, card in zip(places, order, strict=True):
            deck[place] = card
        world = Game(endgame.rules, deck=deck, leader=0)
        for action in start.actions:
            world.step(action)
        worlds.append(world)

    def stepped(game, card):
        game = game.copy()
        game.step(card)
        return game

    def total(games):
        alike, scores = defaultdict(list), 0
        for game in games:
            while not game.is_over and game.player != seat:
                game = stepped(game, agent.act(game.view()))
            if game.is_over:
                scores += game.scores[seat]
            else:
                alike[game.view()].append(game)
        for view, same in alike.items():
            scores += max(total([stepped(g, card) for g in same]) for card in view.legal_actions)
        return scores

    return total(worlds) / len(worlds)


def test_a_brute_force_best_response_agrees_on_a_tiny_endgame():
    tiny = Endgame("tiny", ENDGAMES["red-aces"].history + ", 6S QD")
    assert len(tiny.unseen) == 6
    for name in ("greedy", "counter"):
        gains = [brute_force_gain(tiny, make(name), seat) for seat in (0, 1)]
        result = exploitability(name, [tiny])
        assert (result.mean, result.draws) == (pytest.approx(sum(gains) / 2), None)
    assert exploitability("greedy", [tiny]).mean > 0.1
    estimate = exploitability("random", [tiny], draws=200)
    exact = pyspiel.exploitability(tiny.game, pyspiel.UniformRandomPolicy(tiny.game))
    assert (estimate.draws, estimate.mean) == (200, pytest.approx(exact, rel=0.15))


def test_an_endgame_is_the_same_game_in_our_environments_and_cfr_solves_it():
    endgame = ENDGAMES["red-fives"]
    assert Counter(view.hand for view in endgame.starts) == Counter(combinations(endgame.unseen, 2))
    policy = pyspiel.TabularPolicy(endgame.policy_of("greedy"))
    value = pyspiel.expected_returns(endgame.game.new_initial_state(), policy, -1, True)[0]
    played = evaluate("greedy", deals=28_000, rules=endgame.rules, starts=endgame.starts)
    assert value == pytest.approx(played.mean, abs=played.ci95)
    solver = pyspiel.CFRPlusSolver(endgame.game)
    for _ in range(30):
        solver.evaluate_and_update_policy()
    assert pyspiel.exploitability(endgame.game, solver.average_policy()) < 0.01


def test_the_command_finds_greedy_exploitable_in_every_endgame(capfd):
    assert main(["exploit", "greedy", "--exact", "--json", "--quiet"]) == 0
    figures = json.loads(capfd.readouterr().out)["endgames"]
    assert (list(figures), min(figures.values()) > 0.25) == (list(ENDGAMES), True)
    assert main(["exploit", "greedy", "--exact", "--minutes", "1"]) == 2
