"""LeagueCallback: a learner meets its earlier copies, as they were."""

import multiprocessing

import gymnasium
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import SubprocVecEnv, VecNormalize

from redpoint_agents import make
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_env import Game, redpoint_v1
from redpoint_training import CardPolicy, LeagueCallback, RedPointVecEnv, SelfPlayPPO

QUICK = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "learning_rate": 0.01, "seed": 0}
VIEW = Game(seed=0).view()


def menus():
    return RedPointVecEnv(2, "random", encoding="menu")


def values(agents):
    return [list(agent.values(VIEW).values()) for agent in agents]


class Watching(BaseCallback):
    """Keeps the live model's values at every step."""

    def _on_training_start(self):
        self.seen = {0: values([make(self.model)])[0]}

    def _on_step(self):
        self.seen[self.num_timesteps] = values([make(self.model)])[0]
        return True


@pytest.mark.parametrize(
    "new",
    [
        lambda: MaskablePPO("MlpPolicy", menus(), **QUICK),
        lambda: MaskablePPO("MlpPolicy", VecNormalize(menus()), **QUICK),
        lambda: MaskablePPO(CardPolicy, RedPointVecEnv(2, features=True), **QUICK),
        lambda: DQN("MlpPolicy", menus(), buffer_size=64, learning_starts=0, learning_rate=0.01),
    ],
    ids=["MaskablePPO", "normalised", "CardPolicy", "DQN"],
)
@pytest.mark.filterwarnings("ignore:.*random legal card")
def test_the_pool_holds_the_latest_copies_as_they_were(new):
    league, watching = LeagueCallback(16, pool_size=3), Watching()
    model = new().learn(64, [league, watching])
    for kept, step in zip(values(league.pool), (32, 48, 64), strict=True):
        then = watching.seen[step]
        gaps = [[value - each[0] for value in each] for each in (kept, then)]
        assert gaps[0] == pytest.approx(gaps[1], abs=1e-4)
    assert watching.seen[32] != watching.seen[64]
    assert isinstance(league.pool[0], NetworkAgent) == isinstance(model.policy, CardPolicy)


def test_the_frozen_copies_share_the_weight_of_self_among_the_other_opponents():
    env = menus()
    league = LeagueCallback(16, opponents={"self": 6, "counter": 1})
    MaskablePPO("MlpPolicy", env, **QUICK).learn(32, league)
    seated = env.batch._opponents
    assert [member.name for member in seated.members] == ["self"] * 3 + ["counter"]
    assert seated.weights == [2, 2, 2, 1]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_frozen_copies_play_in_other_processes():
    class Telling(gymnasium.Wrapper):
        def seated(self):
            return values(player.agent for player in self.unwrapped._driver.players)

    env = SubprocVecEnv([lambda: Telling(gymnasium.make("RedPoint-v1"))] * 2, "fork")
    MaskablePPO("MlpPolicy", env, **QUICK).learn(32, league := LeagueCallback(16))
    assert env.env_method("seated") == [values(league.pool)] * 2
    assert len(league.pool) == 3
    env.close()


def test_a_run_goes_on_with_its_pool_and_another_run_is_refused_its_folder(tmp_path):
    def league():
        return LeagueCallback(16, pool_size=3, folder=tmp_path / "pool")

    MaskablePPO("MlpPolicy", menus(), **QUICK).learn(48, first := league()).save(tmp_path / "last")
    model = MaskablePPO.load(tmp_path / "last", menus())
    model.learn(16, second := league(), reset_num_timesteps=False)
    assert values(second.pool)[:2] == values(first.pool)[1:]
    files = sorted((tmp_path / "pool").iterdir())
    assert len(files) == 5
    assert values(map(make, files[2:])) == values(second.pool)
    with pytest.raises(FileExistsError, match="another run"):
        MaskablePPO("MlpPolicy", menus(), **QUICK).learn(16, league())


def test_a_league_needs_one_seat_and_a_place_for_self():
    with pytest.raises(TypeError, match="one seat"):
        SelfPlayPPO("MlpPolicy", redpoint_v1.env()).learn(1, LeagueCallback())
    with pytest.raises(ValueError, match="need 'self'"):
        MaskablePPO("MlpPolicy", menus()).learn(1, LeagueCallback(opponents="greedy"))
