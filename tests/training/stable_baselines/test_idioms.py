"""What Stable-Baselines3's own pages do, done with SelfPlayPPO, in our game and in others."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo import AECEnv
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common import callbacks
from stable_baselines3.common.vec_env import VecCheckNan, VecMonitor

from redpoint_agents import make
from redpoint_env import BatchEnv, Rules, redpoint_v0, redpoint_v1
from redpoint_env.pictures import to_rgb
from redpoint_training import RankPolicy, SelfPlayPPO

QUICK = {"n_steps": 8, "n_epochs": 1, "seed": 0, "policy_kwargs": {"net_arch": [8]}}
MASK = spaces.MultiBinary(3)


class Sampled(AECEnv):
    """Four moves by two agents, who see samples of a space. Each move has one legal action."""

    metadata, possible_agents = {"name": "sampled"}, ("a", "b")

    def __init__(self, space):
        self.space = space

    def observation_space(self, agent):
        return self.space

    def action_space(self, agent):
        return spaces.Discrete(3)

    def observe(self, agent):
        seen = self.space.sample()
        if isinstance(seen, dict) and "action_mask" in seen:
            seen["action_mask"] = self.infos[agent]["action_mask"]
        return seen

    def reset(self, seed=None, options=None):
        self.agents, self.move = ["a", "b"], 0
        self.rewards, self._cumulative_rewards = {"a": 0, "b": 0}, {"a": 1, "b": -1}
        self._call()

    def step(self, action):
        if self.move == 4:
            return self._was_dead_step(action)
        assert action == self.move % 3
        self.move += 1
        self._call()

    def _call(self):
        self.agent_selection = "ab"[self.move % 2]
        self.terminations = {"a": self.move == 4, "b": False}
        self.truncations = {"a": False, "b": self.move == 4}
        mask = [action == self.move % 3 for action in range(3)]
        self.infos = {agent: {"action_mask": mask, "who": agent} for agent in "ab"}


BOARD = spaces.Box(0, 1, (3, 3, 2), np.int8)
PICTURE = spaces.Box(0, 255, (36, 36, 3), np.uint8)
SHAPES = {
    "board": BOARD,
    "picture": PICTURE,
    "number": spaces.Discrete(5),
    "number from 1": spaces.Discrete(5, start=1),
    "scalar": spaces.Box(0, 1, ()),
    "counts": spaces.MultiDiscrete([2, 3]),
    "grid of counts": spaces.MultiDiscrete([[3, 3], [3, 3]], start=[[-1, -1], [-1, -1]]),
    "flags": spaces.MultiBinary([2, 2]),
    "tuple": spaces.Tuple([BOARD, spaces.Discrete(2)]),
    "dict": spaces.Dict({"items": BOARD, "my.hand": spaces.Discrete(3, start=1), "eye": PICTURE}),
    "nested": spaces.Dict(me=spaces.Dict(hand=BOARD), rest=spaces.Tuple([spaces.Discrete(2)] * 2)),
}


@pytest.mark.parametrize("is_masked", [False, True], ids=["mask in info", "mask in observation"])
@pytest.mark.parametrize("shape", SHAPES)
def test_it_learns_and_predicts_on_any_shape_of_observation(shape, is_masked, tmp_path):
    space = spaces.Dict(observation=SHAPES[shape], action_mask=MASK) if is_masked else SHAPES[shape]
    trained = SelfPlayPPO("MlpPolicy", [Sampled(space), Sampled(space)], **QUICK).learn(16)
    trained.save(tmp_path / "model.zip")
    model, env = SelfPlayPPO.load(tmp_path / "model.zip"), Sampled(space)
    env.reset()
    for move in range(4):
        seen, *_, info = env.last()
        masks = None if is_masked else info["action_mask"]
        action, _ = model.predict(seen, action_masks=masks)
        assert action.tolist() == move % 3
        env.step(action)
    assert model.predict(trained.get_env().reset())[0].shape == (2,)


def test_an_observation_of_no_one_size_is_refused_with_the_way():
    with pytest.raises(ValueError, match="pad it"):
        SelfPlayPPO("MlpPolicy", Sampled(spaces.Sequence(spaces.Discrete(2))))


@pytest.mark.parametrize("version", [redpoint_v0, redpoint_v1])
@pytest.mark.parametrize("mask_in_info", [False, True])
def test_predict_plays_legal_cards_from_the_observation_alone(version, mask_in_info):
    model, env = (
        SelfPlayPPO("MlpPolicy", version.env(), **QUICK),
        version.env(mask_in_info=mask_in_info),
    )
    agent = make(model)
    env.reset(seed=0)
    while not env.game.is_over:
        view = env.view()
        env.step(model.predict(env.last()[0], deterministic=True)[0])
        assert env.game.actions[-1] == agent.act(view)


def test_the_quickstarts_loop_runs_and_draws():
    table = redpoint_v1.env(render_mode="rgb_array")
    model = SelfPlayPPO("MlpPolicy", [table, redpoint_v1.env()], **QUICK)
    model.set_env(VecCheckNan(model.get_env()))
    env = model.learn(16).get_env()
    seen = env.reset()
    for _ in range(40):
        seen, *_ = env.step(model.predict(seen)[0])
    assert np.array_equal(env.render(), to_rgb(table.game))


def test_the_models_own_games_give_no_score():
    model = SelfPlayPPO("MlpPolicy", redpoint_v1.env(), **QUICK)
    env = model.get_env()
    for score in (
        lambda: evaluate_policy(model, env),
        lambda: VecMonitor(env),
        lambda: model.learn(8, [callbacks.CallbackList([MaskableEvalCallback(env)])]),
    ):
        with pytest.raises(TypeError, match=r"every seat.*evaluate\(model\)"):
            score()
    assert model.num_timesteps == 0


@pytest.mark.filterwarnings("ignore:.*(same type|Monitor)")
def test_stable_baselines_callbacks_score_it_on_one_seat_save_it_and_stop_it(tmp_path):
    model = SelfPlayPPO("MlpPolicy", redpoint_v1.env(), **QUICK)
    one_seat = gymnasium.make("RedPoint-v1", on_illegal="raise")
    scoring = MaskableEvalCallback(one_seat, eval_freq=16, best_model_save_path=tmp_path, verbose=0)
    saving = callbacks.EveryNTimesteps(16, callbacks.CheckpointCallback(1, tmp_path))
    model.learn(1000, [scoring, saving, callbacks.StopTrainingOnMaxEpisodes(1)])
    assert 24 <= model.num_timesteps < 48
    assert -70 <= scoring.best_mean_reward < 100
    for file in ("best_model.zip", "rl_model_16_steps.zip"):
        assert make(tmp_path / file).learned_rules == Rules()


class Told(callbacks.BaseCallback):
    def _on_training_start(self):
        self.infos = []

    def _on_step(self):
        self.infos += self.locals["infos"]
        return True


def test_a_callback_is_told_the_movers_info():
    SelfPlayPPO("MlpPolicy", Sampled(BOARD), **QUICK).learn(8, told := Told())
    assert [(info["seat"], info["who"]) for info in told.infos] == [(0, "a"), (1, "b")] * 4
    ours = []
    for env in (redpoint_v1.env(), BatchEnv(1, encoding="menu")):
        SelfPlayPPO("MlpPolicy", env, **QUICK | {"n_steps": 40}).learn(40, told)
        ours.append([(info["seat"], info["score"]) for info in told.infos])
    assert ours[0] == ours[1]
    assert any(score for _, score in ours[0])


def test_a_saved_model_names_the_rules_that_it_learned_last(tmp_path):
    SelfPlayPPO("MlpPolicy", redpoint_v0.env(), **QUICK).learn(8).save(tmp_path / "a.zip")
    SelfPlayPPO.load(tmp_path / "a.zip", redpoint_v0.env("players=3")).learn(8).save(tmp_path / "b")
    assert make(tmp_path / "b.zip").learned_rules == Rules(players=3)


def test_a_network_that_is_saved_by_itself_names_the_rules_that_it_learned_last(tmp_path):
    model = SelfPlayPPO(RankPolicy, redpoint_v0.env(), n_steps=8, n_epochs=1)
    model.set_env(redpoint_v0.env("players=3"))
    model.learn(8).policy.network.save(tmp_path / "ranks.safetensors")
    assert make(tmp_path / "ranks.safetensors").learned_rules == Rules(players=3)
