"""A task's environments: what they show, and how their decisions are counted."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

from redpoint_env import IllegalActionError, Layout, Rules
from redpoint_training import Task
from redpoint_training.benchmarking import BudgetSpentError


def play_a_deal(env):
    env.reset()
    for _ in env.agent_iter():
        observation, _, terminated, _, _ = env.last()
        env.step(None if terminated else observation["action_mask"].argmax())
    return env.game


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("standard", "default"),
        ("two_players", "players=2"),
        ("optional_capture", "capture=optional"),
    ],
)
def test_each_environment_has_the_tasks_rules_and_the_raw_cards(name, rules):
    task = Task(name)
    for env in (task.env(), task.parallel_env(), task.batch_env(2)):
        assert str(env.rules) == rules
        assert env.layout.size == Layout().size
    assert task.batch_env(2, history=True).layout.size == Layout(history=True).size
    assert task.budget == 2_000_000


@pytest.mark.parametrize("make", ["env", "parallel_env", "batch_env"])
def test_a_task_offers_no_menu_features_bots_or_shaped_reward(make):
    arguments = (4,) if make == "batch_env" else ()
    make = getattr(Task("standard"), make)
    for option in ({"encoding": "menu"}, {"features": True}, {"opponents": "greedy"}):
        with pytest.raises(TypeError):
            make(*arguments, **option)
    with pytest.raises(ValueError, match="luck_cancelled"):
        make(*arguments, reward="luck_cancelled")


def test_every_action_in_every_environment_is_one_decision():
    task = Task("optional_capture")
    game = play_a_deal(task.env(reward="dense"))
    assert task.spent == len(game.actions)

    parallel = task.parallel_env()
    _, infos = parallel.reset()
    parallel.step({agent: info["action_mask"].argmax() for agent, info in infos.items()})
    batch = task.batch_env(7)
    batch.reset()
    batch.step(batch.random_actions())
    task.spend(100)
    assert task.spent == len(game.actions) + 1 + 7 + 100


def test_a_refused_action_costs_nothing():
    task = Task("standard")
    env = task.env()
    env.reset()
    with pytest.raises(IllegalActionError):
        env.step(env.last()[0]["action_mask"].argmin())
    batch = task.batch_env(3)
    with pytest.raises(IllegalActionError):
        batch.step(batch.reset().action_mask.argmin(axis=1))
    assert task.spent == 0


def test_a_rollout_may_be_finished_but_no_more():
    task = Task("standard", budget=5000)
    batch = task.batch_env(5000)
    batch.reset()
    assert not task.is_spent
    for _ in range(5):
        batch.step(batch.random_actions())
        assert task.is_spent
    before = batch.games.raw.copy()
    with pytest.raises(BudgetSpentError, match="5,000 decisions is spent"):
        batch.step(batch.random_actions())
    assert task.spent == 25_000
    assert np.array_equal(batch.games.raw, before)


def test_a_seed_repeats_a_tasks_deals_and_no_two_environments_deal_alike():
    def decks(seed):
        task = Task("standard", seed)
        batch = task.batch_env(1)
        batch.reset()
        return [play_a_deal(task.env()).deck, play_a_deal(task.env()).deck, batch.game(0).deck]

    assert decks(0) == decks(0)
    assert len({tuple(deck) for deck in decks(0) + decks(1)}) == 6


def test_copies_of_an_environment_spend_the_same_budget():
    task = Task("standard")
    env = task.env()
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), pickle.loads(pickle.dumps(env))]
    games = [play_a_deal(each) for each in copies]
    assert task.spent == sum(len(game.actions) for game in games)
    assert games[1].deck != games[2].deck


def test_an_environment_is_refused_in_a_process_where_it_cannot_be_counted(monkeypatch):
    task = Task("two_players")
    env = task.env()
    load = [sys.executable, "-c", "import pickle, sys; pickle.load(sys.stdin.buffer)"]
    loaded = subprocess.run(load, input=pickle.dumps(env), capture_output=True)
    assert b"sent to another process" in loaded.stderr

    monkeypatch.setattr("os.getpid", lambda: -1)  # As after a fork.
    with pytest.raises(ValueError, match="sent to another process"):
        play_a_deal(env)
    assert task.rules == Rules(players=2)
