"""A Stable-Baselines3 model plays as it learned, or is refused."""

import shutil
import tomllib
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import NormalizeObservation, TransformAction, TransformObservation
from sb3_contrib import QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import (
    SubprocVecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecNormalize,
)

from processes import python_with_torch
from redpoint_agents import CheckpointError, OtherRulesWarning, make
from redpoint_env import Game, Rules
from redpoint_training import RedPointVecEnv, evaluate

SHORT = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0}
pytestmark = pytest.mark.filterwarnings("ignore:.*A random legal card")
VIEW = Game(seed=0).view()
RELEASED = Path(__file__).parents[1] / "released" / "3c3dbff"


def menus(**options):
    return RedPointVecEnv(2, encoding="menu", seed=0, **options)


def single():
    return gymnasium.make("RedPoint-v1")


def trained(env):
    return MaskablePPO("MlpPolicy", env, **SHORT).learn(16)


def assert_plays(agent, model, prepare=lambda seen: seen):
    seen = torch.tensor(prepare(VIEW.observation(encoding="menu")))[None]
    logits = model.policy.get_distribution(seen).distribution.logits[0].tolist()
    values = make(agent).values(VIEW)
    assert [values[card] for card in VIEW.menu] == pytest.approx(logits, abs=1e-6)


@pytest.mark.parametrize(
    ("model_file", "statistics", "name"),
    [
        ("a.zip", "a.zip.vecnormalize.pkl", "a"),
        ("a.zip", "a.vecnormalize.pkl", "a.zip"),
        ("rl_model_64_steps.zip", "rl_model_vecnormalize_64_steps.pkl", "rl_model_64_steps.zip"),
        ("best_model.zip", "vecnormalize.pkl", "."),
        ("RedPoint-v1.zip", "RedPoint-v1/vecnormalize.pkl", "."),
    ],
)
def test_a_file_finds_its_statistics_or_is_refused(tmp_path, model_file, statistics, name):
    (model := trained(env := VecNormalize(menus()))).save(tmp_path / model_file)
    with pytest.raises(CheckpointError, match=r"normalised.*vecnormalize\.pkl"):
        make(tmp_path / name)
    (tmp_path / statistics).parent.mkdir(exist_ok=True)
    env.save(tmp_path / statistics)
    assert_plays(tmp_path / name, model, env.normalize_obs)


@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
def test_a_normalised_model_that_is_saved_again_is_never_played_raw(tmp_path, algorithm):
    options = {"buffer_size": 32} if algorithm is DQN else SHORT
    model = algorithm("MlpPolicy", env := VecNormalize(menus()), **options).learn(16)
    model.save(tmp_path / "first.zip")
    algorithm.load(tmp_path / "first.zip", env).save(tmp_path / "second.zip")
    with pytest.raises(CheckpointError, match="normalised"):
        make(tmp_path / "second.zip")
    env.save(tmp_path / "vecnormalize.pkl")
    assert make(tmp_path / "second.zip").values(VIEW) == make(model).values(VIEW)


@pytest.mark.parametrize("wrap", [lambda env: env, lambda env: VecNormalize(env, norm_obs=False)])
def test_a_model_that_saw_raw_observations_ignores_anothers_statistics(tmp_path, wrap):
    trained(other := VecNormalize(menus()))
    other.save(tmp_path / "vecnormalize.pkl")
    (model := trained(wrap(menus()))).save(tmp_path / "raw.zip")
    assert_plays(tmp_path / "raw.zip", model)


def test_an_off_policy_model_plays_after_it_is_loaded_with_its_environment(tmp_path):
    (model := DQN("MlpPolicy", menus(), buffer_size=32).learn(16)).save(tmp_path / "dqn.zip")
    assert make(DQN.load(tmp_path / "dqn.zip", menus())).values(VIEW) == make(model).values(VIEW)


class Doubled(gymnasium.ObservationWrapper):
    def observation(self, observation):
        return 2 * observation


def test_a_live_model_plays_behind_its_observation_wrappers_and_its_file_is_refused(tmp_path):
    model = trained(Doubled(TransformObservation(single(), lambda seen: seen + 1, None)))
    assert_plays(model, model, lambda seen: 2 * (seen + 1))
    model.save(tmp_path / "model.zip")
    with pytest.raises(CheckpointError, match=r"wrapper.*BatchAgent"):
        make(tmp_path / "model.zip")


def test_playing_behind_normalize_observation_leaves_its_statistics_alone():
    model = trained(env := NormalizeObservation(single()))
    mean, deviation = env.obs_rms.mean.copy(), np.sqrt(env.obs_rms.var + env.epsilon)
    assert_plays(model, model, lambda seen: np.float32((seen - mean) / deviation))
    assert (env.update_running_mean, env.obs_rms.mean.tolist()) == (True, mean.tolist())


class Noisy(gymnasium.ObservationWrapper):
    def observation(self, observation):
        return observation * np.random.default_rng().random()


class Peeking(gymnasium.ObservationWrapper):
    def observation(self, observation):
        return observation * self.unwrapped.action_masks().sum()


def blinded(seen):
    """Within the bounds, and with the mask, so that nothing in it looks changed."""
    return seen * (np.arange(57) < 42)


class Blinding(gymnasium.Wrapper):
    def step(self, action):
        seen, *rest = self.env.step(action)
        return blinded(seen), *rest


class VecBlinding(VecEnvWrapper):
    def reset(self):
        return blinded(self.venv.reset())

    def step_wait(self):
        seen, *rest = self.venv.step_wait()
        return blinded(seen), *rest


class Shaping(gymnasium.Wrapper):
    steps = 0

    def step(self, action):
        seen, reward, *rest = self.env.step(action)
        self.steps += 1
        return seen, reward / 20, *rest


def test_a_wrapper_that_leaves_observations_alone_is_itself_left_alone():
    model = trained(env := Shaping(single()))
    game = env.unwrapped.game
    assert_plays(model, model)
    assert (env.steps, env.unwrapped.game.actions) == (16, game.actions)


def test_a_wrapper_that_seats_its_own_model_is_tried_once():
    resets = []

    class Mirror(gymnasium.Wrapper):
        def reset(self, **options):
            resets.append(self)
            self.unwrapped.set_opponents(model)
            return self.env.reset(**options)

    model = MaskablePPO("MlpPolicy", env := Mirror(single()), **SHORT)
    model.learn(16)
    assert sum(each is not env for each in resets) == 1


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (lambda: VecFrameStack(menus(), 2), "frame stack"),
        (lambda: Blinding(single()), "Blinding"),
        (lambda: VecBlinding(menus()), "VecBlinding"),
        (lambda: Noisy(single()), "Noisy"),
        (lambda: Peeking(single()), "Peeking"),
        (lambda: TransformAction(single(), lambda slot: 5 - slot, None), "TransformAction"),
        (lambda: "CartPole-v1", "not trained on Red Point"),
    ],
)
def test_a_model_that_cannot_be_played_names_the_cause(env, cause):
    with pytest.raises(CheckpointError, match=f"{cause}.*BatchAgent"):
        make(PPO("MlpPolicy", env(), **SHORT))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_model_plays_after_its_environment_is_closed():
    model = trained(env := SubprocVecEnv([single], "fork"))
    env.close()
    assert_plays(model, model)


@pytest.mark.parametrize("algorithm", [A2C, TRPO, QRDQN, PPO])
def test_a_file_plays_its_models_choice_among_the_legal_cards(tmp_path, algorithm):
    options = {"buffer_size": 8} if algorithm is QRDQN else {}
    (model := algorithm("MlpPolicy", menus(), seed=0, **options)).save(tmp_path / "model")
    agent = make(str(tmp_path / "model"))
    for view in (Game(seed=seed).view() for seed in range(5)):
        slot = model.predict(view.observation(encoding="menu"), deterministic=True)[0]
        assert agent.act(view) == view.menu[slot]
    assert evaluate(agent, deals=2, workers=1).deals == 2


def test_a_recurrent_model_and_its_file_play_with_a_memory_for_each_seat(tmp_path):
    size = {"lstm_hidden_size": 8, "n_lstm_layers": 2}
    model = RecurrentPPO("MlpLstmPolicy", menus(), policy_kwargs=size, **SHORT)
    model.policy.lstm_actor.weight_hh_l1.data *= 10
    model.save(tmp_path / "model.zip")

    class ByHand:
        def __init__(self, forgets):
            self.forgets = forgets

        def reset(self, rng):
            self.memory = (torch.zeros(2, 1, 8),) * 2

        @torch.no_grad()
        def act(self, view):
            seen, starts = view.observation(encoding="menu")[None], torch.full([1], self.forgets)
            odds, self.memory = model.policy.get_distribution(
                torch.tensor(seen), self.memory, starts
            )
            return view.menu[odds.distribution.logits[0, : len(view.menu)].argmax()]

    agents = ByHand(1.0), ByHand(0.0), model, tmp_path / "model.zip"
    blank, *others = (evaluate(each, deals=4, workers=1).scores.tolist() for each in agents)
    assert blank != others[0] == others[1] == others[2]


def test_a_model_and_its_file_know_their_rules(tmp_path):
    PPO("MlpPolicy", gymnasium.make("RedPoint-v0", rules="players=3")).save(tmp_path / "a.zip")
    with pytest.warns(OtherRulesWarning, match="learned under players=3"):
        evaluate(tmp_path / "a.zip", deals=1, workers=1)
    going_on = PPO.load(tmp_path / "a.zip", gymnasium.make("RedPoint-v0", rules="peek=false"))
    assert make(going_on).learned_rules == Rules(peek=False)


@pytest.mark.parametrize("run", ["3c3dbff/half_menu_run", "7ac3011/flat_run"])
def test_an_old_runs_model_knows_its_rules(run):
    config = tomllib.loads((RELEASED.parent / run / "config.toml").read_text())
    assert make(RELEASED.parent / run).learned_rules == Rules(**config.get("rules", {}))


def test_a_normalised_model_meets_itself_with_its_latest_statistics():
    model = MaskablePPO("MlpPolicy", env := VecNormalize(inner := menus()), **SHORT)
    inner.set_opponents(model)
    model.learn(32)
    assert_plays(inner.batch.driver.players[0].agent, model, env.normalize_obs)


def test_a_file_samples_at_a_temperature(tmp_path):
    trained(menus()).save(tmp_path / "model.zip")
    for options, variety in (("", 1), (":temperature=1", 6)):
        agent = make(f"{tmp_path}/model.zip{options}")
        assert len({agent.act(VIEW) for _ in range(100)}) == variety


def test_a_new_process_opens_old_files_and_models_with_the_working_folders_modules(tmp_path):
    """The changelog shows this use of `upgraded_model`."""
    shutil.copy(RELEASED / "card_policy.zip", tmp_path)
    shutil.copy(RELEASED / "half_menu_run" / "best.zip", tmp_path)
    (tmp_path / "my_layers.py").write_text(
        "from stable_baselines3.common.torch_layers import FlattenExtractor\n"
        "class Mine(FlattenExtractor): ..."
    )
    code = """if True:
        import sys
        from sb3_contrib import MaskablePPO
        from redpoint_agents import upgraded_model
        from redpoint_training import RedPointVecEnv, cli

        reads = {"card_policy.zip": {"features": True}, "best.zip": {"encoding": "menu"}}
        for old, options in reads.items():
            MaskablePPO.load(upgraded_model(old)).save("new.zip")
            model = MaskablePPO.load("new.zip", RedPointVecEnv(2, **options)).learn(1)
            for kind in type(model.policy), type(model.policy.optimizer):
                assert kind is getattr(sys.modules[kind.__module__], kind.__name__)

        own = {"features_extractor_class": __import__("my_layers").Mine}
        MaskablePPO("MlpPolicy", "RedPoint-v1", policy_kwargs=own).save("own.zip")
        del sys.modules["my_layers"], sys.path[0]  # As the command starts.
        print(cli.main(["eval", "own.zip", "--deals", "2", "--workers", "1", "--json"]))
    """
    assert python_with_torch(code, tmp_path).endswith("}\n0")
