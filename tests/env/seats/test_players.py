"""Asking an agent of any kind, and the memory that its player keeps for it."""

import itertools
import random

import gymnasium
import numpy as np
import pytest

from arena_bots import CountsMoves, Last, recurrent
from positions import random_steps, same
from recorded import random_game
from redpoint_agents import make
from redpoint_env import AgentError, BatchAgent, BatchEnv, Game, Games
from redpoint_env.seats.players import as_player
from redpoint_training import evaluate

both_encodings = pytest.mark.parametrize("encoding", ["cards", "menu"])


@both_encodings
@pytest.mark.parametrize("name", ["counter", "expert:worlds=0"])
def test_a_batch_gives_any_agents_action_and_values_in_each_row(encoding, name):
    batch, agent = BatchEnv(4, 0, encoding=encoding), make(name)
    for step in random_steps(batch, 30):
        actions, values, last = (
            batch.actions_of(name),
            batch.values_of(agent),
            batch.actions_of(Last()),
        )
        assert (np.isfinite(values) == step.action_mask).all()
        for row in range(4):
            view = batch.game(row).view()
            cards = view.menu if encoding == "menu" else range(52)
            assert (cards[actions[row]], cards[last[row]]) == (
                agent.act(view),
                view.legal_actions[-1],
            )
            for card, value in agent.values(view).items():
                assert values[row, cards.index(card)] == pytest.approx(value, abs=1e-4)


def test_an_adviser_with_a_state_is_first_shown_the_seats_earlier_moves():
    batch = BatchEnv(4, 0)
    *_, step = random_steps(batch, 12)
    assert (batch.actions_of(recurrent()) == batch.actions_of(CountsMoves())).all()
    assert (batch.actions_of(recurrent()) != step.action_mask.argmax(axis=1)).any()
    with pytest.raises(TypeError, match="has no values"):
        batch.values_of(Last())


@both_encodings
def test_an_agent_from_logits_masks_them_and_samples_by_its_temperature(encoding):
    size = 6 if encoding == "menu" else 52

    def logits(seen):
        return np.tile(np.arange(size) * 6 / size, (len(seen), 1))

    view, best = Game(seed=0).view(), BatchAgent.from_logits(logits, encoding=encoding)
    assert best.act(view) == (view.menu if encoding == "menu" else view.legal_actions)[-1]
    assert list(best.values(view)) == list(view.legal_actions)
    warm = BatchAgent.from_logits(logits, 2, encoding=encoding)
    odds = np.exp(np.array(list(best.values(view).values())) / 2)
    counts = np.bincount([view.legal_actions.index(warm.act(view)) for _ in range(2000)])
    assert counts / 2000 == pytest.approx(odds / odds.sum(), abs=0.04)
    short, long = (evaluate(warm, deals=deals).scores for deals in (3, 9))
    assert (long[:3] == short).all()


def test_logits_that_are_no_numbers_are_refused():
    broken = BatchAgent.from_logits(lambda seen: np.full((len(seen), 52), np.nan))
    with pytest.raises(ValueError, match="NaN"):
        broken.act(Game(seed=0).view())


class Diary:
    """Knows whether it was shown exactly its seat's positions of this deal, each once."""

    def __init__(self):
        self.views = []

    def reset(self, rng):
        self.views = []

    def act(self, view):
        past = [game.view() for game, _ in view.sample(0).positions() if game.player == view.seat]
        assert self.views == past
        self.views.append(view)
        return view.legal_actions[0]

    def values(self, view):
        return dict.fromkeys(view.legal_actions, len(self.views))


def own_moves(game):
    return sum(earlier.player == game.player for earlier, _ in game.positions())


def test_a_bot_is_shown_its_seats_past_however_it_is_asked_to_jump_about():
    positions = [game for seed in (0, 1) for game, _ in random_game(seed).positions()]
    player, rng = as_player(Diary()), np.random.default_rng(0)
    for picks in (*rng.integers(len(positions), size=(30, 3)), *[[9, 9, 9]] * 2):
        games = Games(positions[pick] for pick in picks)
        assert player.values(games).max(axis=1).tolist() == list(map(own_moves, games))
        assert player.choose(games).tolist() == [game.legal_actions()[0] for game in games]


def test_a_state_is_brought_up_to_date_and_values_leave_it_alone():
    def counting(seen, moves):
        return np.tile(moves, (1, 52)), moves + 1

    player = as_player(BatchAgent.from_logits(counting, initial_state=np.zeros(1)))
    games = Games(random_game(seed, actions=4 + seed) for seed in range(12))
    for _ in range(6):
        for _ in range(2):
            assert player.values(games).max(axis=1).tolist() == list(map(own_moves, games))
        games.step(player.choose(games))


def test_opponents_with_a_memory_may_sit_down_in_mid_deal():
    batch = BatchEnv(3, 0, opponents="greedy", starts=[random_game(0, actions=9)])
    batch.reset()
    batch.step(batch.random_actions())
    batch.set_opponents(Diary())
    assert sum(batch.step(batch.random_actions()).terminated.sum() for _ in range(12)) >= 3


def test_a_bot_that_cannot_reset_is_copied_anew_when_a_deal_goes_back():
    class Keeps:
        latest = -1

        def act(self, view):
            assert view.turn >= self.latest, "it has seen the future"
            self.latest = view.turn
            return view.legal_actions[0]

    positions = [game for game, _ in random_game(0).positions() if game.player == 0]
    assert len(as_player(Keeps(), copies=1).choose(Games(positions[::-1]))) == len(positions)


def test_a_bot_that_says_it_remembers_nothing_is_asked_only_once():
    asked = []

    class Forgets:
        remembers = False

        def act(self, view):
            asked.append(view.turn)
            return view.legal_actions[0]

    as_player(Forgets()).choose(Games([game := random_game(0, actions=20)]))
    assert asked == [game.turn]


def test_an_adviser_that_fails_is_named_with_what_it_saw():
    class Careless:
        def act(self, view):
            return view.unseen[0]

    games = Games.dealt(3, seed=0)
    with pytest.raises(AgentError, match="Careless chose badly") as caught:
        as_player(Careless()).choose(games, rows=[2])
    assert (caught.value.row, caught.value.view) == (2, games[2].view())


def test_a_mix_may_hold_every_line_up_of_four_agents():
    names = ["greedy", "random", "counter", "greedy:epsilon=0.5"]
    mix = dict.fromkeys(itertools.product(names, repeat=3), 1)
    batch = BatchEnv(2000, 0, opponents=mix, seat=0)
    drawn = batch.reset().opponents
    assert set(drawn) == set(range(64))
    seated = [tuple(batch.driver.names(lineup)[1:]) for lineup in batch.driver.lineups]
    assert seated == [list(mix)[entry] for entry in drawn]


class Gambler:
    """It has a generator of its own, and no `reset`."""

    def __init__(self, rng):
        self.rng = rng

    def act(self, view):
        return view.legal_actions[int(self.rng.random() * len(view.legal_actions))]


@pytest.mark.parametrize("kind", [random.Random, np.random.default_rng, np.random.RandomState])
def test_the_copies_of_a_bot_draw_apart_and_by_the_seed(kind):
    games, bot = Games.dealt(1, seed=0)[[0] * 12], Gambler(kind(0))
    scores = games.play_out(bot, seed=1)
    assert len(np.unique(scores, axis=0)) > 9
    assert same(games.play_out(Gambler(kind()), seed=1), scores)
    assert bot.rng.random() == kind(0).random()


def greedy_steps(batch, count, seed=None):
    batch.reset(seed)
    return [batch.step(batch.actions_of("greedy")) for _ in range(count)]


def test_a_bot_draws_anew_each_time_that_one_start_is_played():
    batch = BatchEnv(1, 0, opponents=Gambler(random.Random(0)), starts=[Game(seed=0)])
    assert len({step.scores.tobytes() for step in greedy_steps(batch, 80)}) > 6


def test_a_batchs_seed_repeats_whatever_its_bots_have_met_before():
    class Tires:
        moves = 0

        def act(self, view):
            self.moves += 1
            return view.legal_actions[0 if self.moves < 9 else -1]

    batch = BatchEnv(2, opponents=Tires())
    first, second = ([step.observation for step in greedy_steps(batch, 20, 0)] for _ in range(2))
    assert same(first, second)


def test_a_bot_whose_values_are_data_has_none_to_ask_for():
    class Table(Last):
        values = (1.0, 2.0)

    assert not as_player(Table()).has_values


def test_opponents_that_refuse_the_rules_leave_the_old_ones_seated():
    class Picky(Last):
        def check_rules(self, rules):
            raise ValueError("not these rules")

    env, twin = (gymnasium.make("RedPoint-v1").unwrapped for _ in range(2))
    for each in (env, twin):
        each.reset(seed=0)
    with pytest.raises(ValueError, match="not these rules"):
        env.set_opponents(Picky())
    assert same(env.step(0), twin.step(0))


def test_a_bot_with_its_own_generator_scores_in_the_arena_as_stored_tournaments_expect():
    scores = evaluate(Gambler(random.Random(0)), deals=5, control_variate=False).scores
    assert scores.sum(axis=1).tolist() == [-141, -56, -76, -81, -96]  # From version 0.1.0.
