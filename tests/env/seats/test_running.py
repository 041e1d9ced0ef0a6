"""A seed repeats a Python bot wherever it plays, and a bot that hangs or ends is named."""

import functools
import os
import random
import threading

import gymnasium
import numpy as np
import pytest

import arena_bots as bots
from redpoint_env import AgentError, BatchAgent, BatchEnv, Games
from redpoint_env.seats import running
from redpoint_training import evaluate, generate

GAMES = Games.dealt(6, seed=0)
OWN = np.random.default_rng()


def any_card(view):
    return view.legal_actions[OWN.integers(len(view.legal_actions))]


class CallsAHelper:
    def act(self, view):
        return any_card(view)


class UsesAModule:
    def act(self, view):
        return max(view.legal_actions, key=lambda _: bots.MODULE_RNG.random())


class HasAClassGenerator:
    rng = random.Random()

    def act(self, view):
        return self.rng.choice(view.legal_actions)


def draws_from(rng, observations, masks):
    return (masks * rng.random(masks.shape)).argmax(axis=1)


def closure():
    rng = np.random.default_rng()
    return BatchAgent(lambda observations, masks: draws_from(rng, observations, masks))


def partial():
    return BatchAgent(functools.partial(draws_from, OWN))


DRAWING = [bots.Fickle, CallsAHelper, UsesAModule, HasAClassGenerator, closure, partial]


@pytest.mark.parametrize("make", DRAWING)
def test_a_seed_repeats_a_bot_in_a_play_out_and_in_the_arena(make):
    first, again, other = (GAMES.play_out(make(), seed).tolist() for seed in (0, 0, 1))
    assert first == again != other
    assert evaluate(make(), deals=3) == evaluate(make(), deals=3)


def test_a_play_out_puts_the_generators_back_and_without_a_seed_leaves_them_to_the_caller():
    class Careless:
        def act(self, view):
            return random.choice(view.legal_actions)

    def after(own_seed, seed):
        random.seed(own_seed)
        return GAMES.play_out(Careless(), seed).tolist(), random.random()

    assert after(1, None) == after(1, None) != after(2, None)
    assert after(1, 0)[1] == random.Random(1).random()


@pytest.mark.parametrize("draws", [True, False])
def test_the_global_generators_are_seeded_only_for_an_agent_that_may_draw(draws):
    random.seed(7)
    before, seen = random.getstate(), []

    def function(observations, masks):
        seen.append(random.getstate())
        return masks.argmax(axis=1)

    evaluate(BatchAgent(function, draws=draws), deals=1)
    assert (seen[0] == before) == (not draws)


def test_scoring_a_model_leaves_torchs_generator_to_other_threads():
    import torch
    from sb3_contrib import MaskablePPO

    model = MaskablePPO("MlpPolicy", gymnasium.make("RedPoint-v1"), policy_kwargs={"net_arch": []})
    drawn = []
    model.policy.action_net.register_forward_hook(lambda *_: drawn.append(torch.rand(1).item()))
    for _ in range(2):
        evaluate(model, deals=1)
    assert len(set(drawn)) == len(drawn) > 10


def test_a_bot_that_hangs_is_named(monkeypatch, caplog):
    named = threading.Event()

    class Stuck:
        def act(self, view):
            assert named.wait(300)  # Only so that a failure does not hang.
            return view.legal_actions[0]

    monkeypatch.setattr(running, "PATIENCE", 0.05)
    monkeypatch.setattr(caplog.handler, "emit", lambda r: (caplog.records.append(r), named.set()))
    evaluate(Stuck, deals=1)
    assert "Stuck has spent over" in caplog.messages[0]
    assert "test_running.py, line" in caplog.messages[0]


def test_a_bot_that_exits_is_an_error_and_the_interpreter_is_left_as_it_is():
    class Quitter:
        def act(self, view):
            raise SystemExit(os._exit.__module__)

    with pytest.raises(AgentError, match=r"Quitter raised SystemExit: (posix|nt)"):
        evaluate(Quitter, deals=1)


@pytest.fixture
def student():
    class Student(bots.First):
        ends = []  # noqa: RUF012

        def reset(self, rng):
            self.has_ended = False

        def finish(self, view):
            assert not self.has_ended
            self.has_ended = True
            self.ends.append(view)

    return Student


def test_a_bot_is_shown_the_end_of_each_of_its_games_in_the_arena(student):
    result = evaluate(student, "counter", deals=3)
    assert [view.scores[view.seat] for view in student.ends] == result.scores.ravel().tolist()
    assert all(len(view.history) == 48 for view in student.ends)


def test_a_bot_is_shown_the_end_in_a_play_out_an_environment_and_a_data_set(student):
    scores = GAMES.play_out([student(), "greedy", "greedy", "greedy"], seed=0)
    assert [(view.seat, view.scores) for view in student.ends] == [(0, s) for s in scores.tolist()]

    student.ends.clear()
    batch = BatchEnv(2, seed=0, opponents=student())
    batch.reset()
    finished = sum(batch.step(batch.random_actions()).terminated.sum() for _ in range(20))
    assert len(student.ends) == 3 * finished > 0

    student.ends.clear()
    env = gymnasium.make("RedPoint-v1", opponents=student(), seat=0)
    env.reset(seed=0)
    while not env.step(0)[2]:
        assert not student.ends
    assert [view.seat for view in student.ends] == [1, 2, 3]

    student.ends.clear()
    generate(student, 1)
    assert [view.seat for view in student.ends] == [0, 1, 2, 3]


def test_an_error_at_the_end_is_blamed_on_the_seat_that_raised_it():
    class Sore(bots.First):
        def finish(self, view):
            raise KeyError("rematch")

    with pytest.raises(AgentError, match="Sore raised KeyError") as caught:
        evaluate("greedy", ["greedy", Sore, "greedy"], deals=1)
    assert "Agent: Sore, in seat 2" in str(caught.value)
    assert caught.value.view.is_over
