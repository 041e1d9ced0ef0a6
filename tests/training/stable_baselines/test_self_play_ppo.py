"""SelfPlayPPO: every seat learns, from its own rewards."""

from contextlib import nullcontext

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from processes import python_with_torch
from redpoint_env import BatchEnv, redpoint_v0, redpoint_v1
from redpoint_training import ArenaCallback, RedPointVecEnv, SelfPlayPPO, evaluate

QUICK = {"n_epochs": 1, "seed": 0, "policy_kwargs": {"net_arch": [8]}}


class Script(AECEnv):
    """Five moves by a, b, b, c and a, whose rewards are fixed. It shows the game and the move."""

    MOVERS = "abbca"
    REWARDS = ((1, 0, 7), (0, 2, 0), (4, 8, 0), (0, 0, 16), (32, 64, 128))
    metadata, possible_agents = {"name": "script"}, ("a", "b", "c")

    def __init__(self, mask="observation", is_truncated=False):
        self.mask, self.is_truncated, self.games = mask, is_truncated, -1

    def observation_space(self, agent):
        box, mask = spaces.Box(0, 1000, (2,)), spaces.Box(0, 1, (3,), np.int8)
        return {
            "observation": spaces.Dict(observation=box, action_mask=mask),
            "among others": spaces.Dict(clock=box, seat=spaces.Discrete(3), action_mask=mask),
        }.get(self.mask, box)

    def action_space(self, agent):
        return spaces.Discrete(3)

    def observe(self, agent):
        clock, mask = np.array([self.games, self.move], np.float32), self._legal()
        return {
            "observation": {"observation": clock, "action_mask": mask},
            "among others": {"clock": clock, "seat": "abc".index(agent), "action_mask": mask},
        }.get(self.mask, clock)

    def _legal(self):
        return (np.arange(3) == self.move % 3).astype(np.int8)

    def reset(self, seed=None, options=None):
        self.agents, self.games, self.move = list("abc"), self.games + 1, 0
        self.rewards, self._cumulative_rewards = dict.fromkeys("abc", 0), dict.fromkeys("abc", 0)
        self._call()

    def step(self, action):
        if self.move == 5:
            return self._was_dead_step(action)
        assert self.mask is None or self._legal()[action]
        self._cumulative_rewards[self.agent_selection] = 0
        self.rewards = dict(zip("abc", self.REWARDS[self.move], strict=True))
        self._accumulate_rewards()
        self.move += 1
        self._call()

    def _call(self):
        self.agent_selection, is_over = self.MOVERS[self.move % 5], self.move == 5
        self.terminations = dict.fromkeys("abc", is_over and not self.is_truncated)
        self.truncations = dict.fromkeys("abc", is_over and self.is_truncated)
        info = {"action_mask": self._legal()} if self.mask == "info" else {}
        self.infos = dict.fromkeys("abc", info)


class Learned(BaseCallback):
    """Keeps each move that the model is given to learn from."""

    def __init__(self, stop_at=None):
        super().__init__()
        self.rollouts, self.stop_at = [], stop_at

    def _on_step(self):
        return self.num_timesteps != self.stop_at

    def _on_rollout_end(self):
        (moves,) = self.model.rollout_buffer.get()
        self.rollouts.append(moves)

    def of(self, name):
        parts = [getattr(moves, name) for moves in self.rollouts]
        return torch.cat([part["clock"] if isinstance(part, dict) else part for part in parts])

    def by_move(self, name):
        """Sorted triples of the game, the move and a value."""
        columns = *self.of("observations").T.tolist(), self.of(name).tolist()
        return sorted(zip(*columns, strict=True))


def critic_says(value, env, policy="MlpPolicy", **arguments):
    model = SelfPlayPPO(policy, env, learning_rate=0, **QUICK | arguments)
    torch.nn.init.zeros_(model.policy.value_net.weight)
    torch.nn.init.constant_(model.policy.value_net.bias, value)
    return model


def in_every_game(games, values):
    return [(game, move, value) for game in range(games) for move, value in enumerate(values)]


# Until its seat's next move, each move earns 1 + 4, 2, 8 + 64, 16 + 128 and 32. The 7 that c is
# paid before it has moved is nobody's doing. With every value at 10 and gamma at 1/2, the errors
# are 5 + 5 - 10, 2 + 5 - 10, 62, 134 and 22.
ERRORS = [0, -3, 62, 134, 22]


@pytest.mark.parametrize("mask", ["observation", "info", "among others", None])
def test_advantages_are_those_worked_out_by_hand(mask):
    policy, learned = "MultiInputPolicy" if mask == "among others" else "MlpPolicy", Learned()
    critic_says(10, Script(mask), policy, n_steps=10, gamma=0.5, gae_lambda=0.5).learn(10, learned)
    advantages = [0 + 22 / 4, -3 + 62 / 4, 62, 134, 22]
    assert learned.by_move("advantages") == in_every_game(2, advantages)
    assert learned.by_move("returns") == in_every_game(2, np.add(advantages, 10))


@pytest.mark.parametrize("mask", ["observation", "among others"])
@pytest.mark.parametrize("n_steps", [6, 7, 8, 9])
def test_each_move_is_learned_once_with_its_own_reward_wherever_a_rollout_ends(n_steps, mask):
    learned, envs = Learned(), [Script(mask), Script(mask)]
    model = critic_says(10, envs, "MultiInputPolicy", n_steps=n_steps, gamma=0.5, gae_lambda=0)
    model.learn(4 * n_steps, learned).learn(6 * n_steps, learned, reset_num_timesteps=False)
    assert learned.by_move("advantages") == sorted(2 * in_every_game(n_steps, ERRORS))
    legal = learned.of("observations")[:, 1] % 3
    assert torch.equal(learned.of("actions").flatten().float(), legal)
    assert torch.equal(learned.of("action_masks").argmax(dim=1).float(), legal)


def test_a_truncated_seat_is_paid_the_value_of_what_it_last_saw():
    learned, env = Learned(), Script(is_truncated=True)
    critic_says(10, env, n_steps=5, gamma=0.5, gae_lambda=0).learn(5, learned)
    assert learned.by_move("advantages") == in_every_game(1, [0, -3, 62 + 5, 134 + 5, 22 + 5])


@pytest.mark.parametrize("how", ["learn again", "set_env", "set_env unreset", "stopped", "used"])
def test_an_open_move_is_never_paid_from_another_game(how):
    env = Script()
    model, learned = critic_says(10, env, n_steps=7, gamma=0.5, gae_lambda=0), Learned()
    model.learn(14, Learned(stop_at=9)) if how == "stopped" else model.learn(7)
    if how.startswith("set_env"):
        model.set_env(env, force_reset=how == "set_env")
    if how == "used":
        model.get_env().reset()
    env.games = -1
    model.learn(35, learned, reset_num_timesteps=how == "learn again")
    assert learned.by_move("advantages") == in_every_game(7, ERRORS)


class Changing(BaseCallback):
    def _on_step(self):
        self.locals["seat_rewards"] *= 2
        self.locals["rewards"] += 1000
        return True


def test_what_a_callback_does_to_the_rewards_is_learned():
    learned, model = Learned(), critic_says(0, Script(), n_steps=5, gae_lambda=0)
    model.learn(5, [Changing(), learned])
    assert learned.by_move("returns") == in_every_game(1, [1010, 1004, 1144, 1288, 1064])


def test_rewards_are_scaled_and_the_log_has_the_seats_mean_unscaled():
    learned = Learned()
    model = critic_says(0, Script(), n_steps=5, gae_lambda=0, reward_scale=0.5).learn(5, learned)
    assert learned.by_move("returns") == in_every_game(1, [2.5, 1, 36, 72, 16])
    (episode,) = model.ep_info_buffer
    assert (episode["r"], episode["l"]) == (pytest.approx(np.sum(Script.REWARDS) / 3), 5)


@pytest.mark.parametrize("reward", ["final", "dense", "luck_cancelled"])
def test_a_batch_teaches_the_same_as_the_pettingzoo_environment_on_the_same_deals(reward):
    def learned_from(env):
        learned = Learned()
        SelfPlayPPO("MlpPolicy", env, n_steps=17, **QUICK).learn(102, learned)
        return learned

    table = learned_from(wrappers.OrderEnforcingWrapper(redpoint_v1.env(reward=reward)))
    batch = learned_from(BatchEnv(1, encoding="menu", reward=reward))
    assert table.of("returns").abs().max() > 5
    for name in ("observations", "actions", "old_log_prob", "advantages"):
        torch.testing.assert_close(batch.of(name), table.of(name), atol=1e-3, rtol=1e-4)


def test_no_batch_holds_a_single_move():
    model = SelfPlayPPO("MlpPolicy", BatchEnv(1, encoding="menu"), n_steps=7, batch_size=2, **QUICK)
    model.learn(70)
    assert all(weights.isfinite().all() for weights in model.policy.parameters())


@pytest.mark.parametrize(
    "make",
    [
        lambda: redpoint_v1.env("players=3"),
        lambda: [redpoint_v0.env("players=3", mask_in_info=True) for _ in range(2)],
        lambda: BatchEnv(4, rules="players=3", encoding="menu"),
    ],
    ids=["one", "a list", "a batch"],
)
def test_the_model_is_an_agent_under_its_own_rules(make):
    callback = ArenaCallback(deals=4)
    model = SelfPlayPPO("MlpPolicy", make(), n_steps=32, **QUICK).learn(32, callback)
    result = evaluate(model, deals=4, rules="players=3", stream="validation", workers=1)
    assert result.mean == callback.results[-1][1].mean


def test_a_saved_model_goes_on_learning_with_another_environment(tmp_path):
    SelfPlayPPO("MlpPolicy", Script(), n_steps=7, gamma=0.5, reward_scale=2, **QUICK).learn(7).save(
        tmp_path / "model"
    )
    given = SelfPlayPPO.load(tmp_path / "model", [Script(), Script()])
    later = SelfPlayPPO.load(tmp_path / "model")
    later.set_env(Script())
    for model, steps in ((given, 21), (later, 14)):
        model.learn(1, learned := Learned(), reset_num_timesteps=False)
        assert model.num_timesteps == steps
        assert (0, 4, 64) in [tuple(np.round(move, 3)) for move in learned.by_move("returns")]


def test_maskable_ppo_opens_a_saved_model_in_a_new_process_and_trains_it_on_one_seat(tmp_path):
    model = SelfPlayPPO("MlpPolicy", redpoint_v1.env(), n_steps=16, **QUICK).learn(32)
    model.save(tmp_path / "model.zip")
    script = """
import sys, gymnasium, sb3_contrib
model = sb3_contrib.MaskablePPO.load("model.zip", gymnasium.make("redpoint_env:RedPoint-v1"))
print(model.policy.action_net.bias.tolist())
print(model.learn(16, reset_num_timesteps=False).num_timesteps, "redpoint_training" in sys.modules)
"""
    expected = [str(model.policy.action_net.bias.tolist()), "48 False"]
    assert python_with_torch(script, tmp_path).splitlines() == expected


class Blind(wrappers.BaseWrapper):
    """Hides the situation, in the same space."""

    def observe(self, agent):
        seen = super().observe(agent)
        self.layout.part(seen["observation"], "situation")[:] = 0
        return seen


@pytest.mark.parametrize("wrap", [Blind, wrappers.OrderEnforcingWrapper])
def test_a_model_is_never_scored_on_other_observations_than_it_learned_on(wrap, tmp_path):
    model = SelfPlayPPO("MlpPolicy", wrap(redpoint_v1.env()), n_steps=16, **QUICK).learn(16)
    model.save(tmp_path / "model.zip")
    for agent in (model, tmp_path / "model.zip"):
        with pytest.raises(ValueError, match="wrapper") if wrap is Blind else nullcontext():
            evaluate(agent, deals=2, workers=1)


class Unequal(Script):
    def action_space(self, agent):
        return spaces.Discrete(3 + (agent == "c"))


class Continuous(Script):
    def action_space(self, agent):
        return spaces.Box(0, 1)


def stacked():
    return VecFrameStack(SelfPlayPPO("MlpPolicy", Script()).get_env(), 2)


def normalised():
    return VecNormalize(SelfPlayPPO("MlpPolicy", Script()).get_env())


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (lambda: gymnasium.make("RedPoint-v1"), {}, "use MaskablePPO"),
        (lambda: RedPointVecEnv(2), {}, "use MaskablePPO"),
        (normalised, {}, "reward_scale"),
        (stacked, {}, "no VecFrameStack.*Wrap the PettingZoo"),
        (redpoint_v1.parallel_env, {}, "AEC form"),
        (list, {}, "takes a PettingZoo AEC environment"),
        (lambda: [Script()] * 2, {}, "one environment twice"),
        (Unequal, {}, "the same observation and action spaces"),
        (Continuous, {}, "Discrete"),
        (Script, {"n_steps": 4}, "n_steps at least 5"),
        (Script, {"reward_scale": 0}, "above 0"),
        (Script, {"rollout_buffer_class": dict}, "its own rollout buffer"),
    ],
)
def test_what_cannot_be_learned_rightly_is_refused(make, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        SelfPlayPPO("MlpPolicy", make(), **arguments).learn(1)
