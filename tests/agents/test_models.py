"""A Stable-Baselines3 model plays as it learned, or is refused."""

import multiprocessing
import shutil
import threading
import tomllib
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import NormalizeObservation, TransformAction, TransformObservation
from sb3_contrib import QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

from processes import python_with_torch
from redpoint_agents import CheckpointError, OtherRulesWarning, make
from redpoint_env import Game, Games, Rules
from redpoint_env.envs.gym_env import RedPointEnv
from redpoint_training import CardPolicy, RedPointVecEnv, evaluate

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
    assert sum(each is not env for each in resets) == 3  # The deals of one trial.


class LateBlinding(gymnasium.Wrapper):
    def step(self, action):
        seen, *rest = self.env.step(action)
        return blinded(seen) if len(self.unwrapped.view().hand) < 3 else seen, *rest


class Remembering(gymnasium.ObservationWrapper):
    before = 0

    def observation(self, observation):
        change, self.before = observation - self.before, observation
        return change


class Locked(Blinding):
    def __init__(self, env):
        super().__init__(env)
        self.lock = threading.Lock()  # No copy can be made of this.


class OwnEnv(gymnasium.Env):
    def __init__(self):
        self.hidden = single()
        self.observation_space = self.hidden.observation_space
        self.action_space = self.hidden.action_space


class BlindEnv(RedPointEnv):
    def step(self, action):
        seen, *rest = super().step(action)
        return blinded(seen), *rest


class BlindVecEnv(RedPointVecEnv):
    def reset(self):
        return blinded(super().reset())


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (lambda: VecFrameStack(menus(), 2), "VecFrameStack.*its observations"),
        (lambda: Blinding(single()), "Blinding.*its observations"),
        (lambda: Shaping(LateBlinding(Shaping(single()))), "LateBlinding.*its observations"),
        (lambda: VecBlinding(menus()), "VecBlinding.*its observations"),
        (lambda: VecBlinding(DummyVecEnv([single] * 2)), "VecBlinding.*its observations"),
        (lambda: Noisy(single()), "Noisy.*no function"),
        (lambda: Remembering(single()), "Remembering.*no function"),
        (lambda: Peeking(single()), "Peeking"),
        (lambda: Locked(single()), "Locked.*cannot be tried"),
        (OwnEnv, "OwnEnv.*none of our environments"),
        (lambda: BlindEnv(encoding="menu"), "BlindEnv.*its observations"),
        (lambda: BlindVecEnv(2, encoding="menu"), "BlindVecEnv.*cannot be checked"),
        (lambda: TransformAction(single(), lambda slot: 5 - slot, None), "its actions"),
        (lambda: "CartPole-v1", "not trained on Red Point"),
    ],
)
def test_a_model_that_cannot_be_played_names_the_cause(env, cause):
    with pytest.raises(CheckpointError, match=f"{cause}.*BatchAgent"):
        make(PPO("MlpPolicy", env(), **SHORT))


class VecShaping(VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        seen, rewards, *rest = self.venv.step_wait()
        return seen, rewards / 20, *rest


def test_wrappers_of_a_vector_are_tried_above_those_of_its_environments():
    model = trained(VecShaping(VecNormalize(menus(), norm_obs=False)))
    assert_plays(model, model)
    model = trained(VecShaping(DummyVecEnv([lambda: Doubled(single())] * 2)))
    assert_plays(model, model, lambda seen: 2 * seen)


def test_a_trial_writes_to_no_log(tmp_path):
    model = PPO("MlpPolicy", Shaping(Monitor(single(), str(tmp_path))), **SHORT)
    before = (tmp_path / "monitor.csv").read_bytes()
    assert_plays(model, model)
    assert (tmp_path / "monitor.csv").read_bytes() == before


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("wrap", [Shaping, Blinding, Doubled, Locked])
def test_wrappers_in_another_process_are_tried_there(wrap):
    model = trained(env := SubprocVecEnv([lambda: Monitor(wrap(single()))], "fork"))
    if wrap is Shaping:
        assert_plays(model, model)
    else:
        with pytest.raises(CheckpointError, match="another process"):
            make(model)
    model.learn(8)  # The process has come to no harm.
    env.close()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_once_its_processes_are_closed_a_model_plays_as_its_policy_or_if_it_was_tried():
    env = SubprocVecEnv([single], "fork")
    model, tried = trained(env), trained(VecMonitor(env))
    make(tried)
    env.close()
    with pytest.raises(CheckpointError, match=r"closed.*model\.policy"):
        make(model)
    assert_plays(model.policy, model)
    assert_plays(tried, tried)


class Squares(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 8)
        self.layer = torch.nn.Linear(space.shape[0], 8)

    def forward(self, observations):
        return self.layer(observations**2)


@pytest.mark.parametrize(
    "new",
    [
        lambda: PPO("MlpPolicy", menus(rules="peek=false")),
        lambda: DQN("MlpPolicy", menus(rules="peek=false"), buffer_size=8),
        lambda: QRDQN("MlpPolicy", menus(rules="peek=false"), buffer_size=8),
        lambda: MaskablePPO(CardPolicy, RedPointVecEnv(2, features=True, rules="peek=false")),
        lambda: MaskablePPO(
            "MlpPolicy",
            menus(rules="peek=false"),
            policy_kwargs={"features_extractor_class": Squares, "share_features_extractor": False},
        ),
    ],
    ids=["PPO", "DQN", "QRDQN", "CardPolicy", "own extractors"],
)
def test_a_bare_policy_its_files_and_its_trainer_play_as_the_model_does(new, tmp_path):
    model = new()
    model.policy.save(tmp_path / "saved.zip")
    torch.save(model.policy, tmp_path / "whole.pt")
    trainer = SimpleNamespace(policy=model.policy)
    for form in (model.policy, trainer, tmp_path / "saved.zip", tmp_path / "whole.pt"):
        agent = make(form)
        assert agent.values(VIEW) == make(model).values(VIEW)
        assert agent.learned_rules == Rules(peek=False)


def test_the_file_of_a_policy_of_no_usual_class_is_refused_with_the_way(tmp_path):
    RecurrentPPO("MlpLstmPolicy", menus(), **SHORT).policy.save(tmp_path / "lstm.pth")
    with pytest.raises(CheckpointError, match=r"load it yourself.*pass the policy"):
        make(tmp_path / "lstm.pth")


@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_memory_is_shown_the_moves_that_it_was_shown_in_learning(skip_forced, tmp_path):
    env = RedPointEnv(encoding="menu", skip_forced=skip_forced, rules="capture=compulsory")
    model = RecurrentPPO("MlpLstmPolicy", env, policy_kwargs={"lstm_hidden_size": 8}, **SHORT)
    for weights in model.policy.parameters():
        weights.data.normal_()
    model.save(tmp_path / "model.zip")
    agents = make(model), make(tmp_path / "model.zip")
    for seed in range(12):
        seen, info = env.reset(seed=seed)
        start, memory = env.game, (torch.zeros(1, 1, 8),) * 2
        while not env.game.is_over:
            odds, memory = model.policy.get_distribution(
                torch.tensor(seen[None]), memory, torch.zeros(1)
            )
            best = odds.distribution.logits[0, : info["action_mask"].sum()].argmax()
            seen, *_, info = env.step(int(best))
        for agent in agents:
            scores = Games([start]).play_out([agent, *["greedy"] * 3], first=env.seat)
            assert scores[0].tolist() == env.game.scores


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
        evaluate(tmp_path / "a.zip", deals=1, rules="default", workers=1)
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
