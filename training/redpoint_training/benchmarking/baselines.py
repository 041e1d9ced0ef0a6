"""The methods of the baselines that are built in. Deep Monte Carlo is in examples/."""

from collections.abc import Iterator

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_training.benchmarking import suite
from redpoint_training.benchmarking.task import Task
from redpoint_training.learning.config import SELF_PLAY, TrainConfig
from redpoint_training.learning.methods.self_play import SelfPlay
from redpoint_training.learning.stable_baselines.self_play import SelfPlayPPO
from redpoint_training.learning.training_run.rounds import make_learner, start_round
from redpoint_training.muon import Muon
from redpoint_training.parallel.workers import Workers
from redpoint_training.sb3 import RankPolicy

_ROWS = 500
_ROLLOUT_STEPS = 20  # A tenth of either budget is then a whole number of rollouts.


def self_play(task: Task, seed: int) -> Iterator[NetworkAgent]:
    """`redpoint train --method self_play`, with its defaults.

    It plays in compiled code, and not in the task's environments, so it reports its decisions.
    """
    config = TrainConfig(
        method=SELF_PLAY, rules=task.rules, seed=seed, steps=task.budget, rounds=suite.CURVE_POINTS
    )
    learner = make_learner(config, start=None, workers=Workers(1))
    assert isinstance(learner, SelfPlay)
    for index in range(config.rounds):
        round_ = start_round(config, index, opponents={}, earlier_steps=task.spent)
        learner.train(round_)
        task.spend(round_.steps)
        yield NetworkAgent(learner.weights(), SELF_PLAY)


def ppo_mlp(task: Task, seed: int) -> Iterator[SelfPlayPPO]:
    """`SelfPlayPPO` with Stable-Baselines3's own flat network, and Adam."""
    yield from _in_tenths(task, _ppo(task, seed, "MlpPolicy", learning_rate=0.003))


def ppo_rank(task: Task, seed: int) -> Iterator[NetworkAgent]:
    """`SelfPlayPPO` with `RankPolicy`, and Muon."""
    model = _ppo(task, seed, RankPolicy, learning_rate=0.03, optimizer_class=Muon)
    for _ in _in_tenths(task, model):
        assert isinstance(model.policy, RankPolicy)
        yield NetworkAgent(model.policy.network.weights(), "ppo_rank")  # It plays faster so.


def _ppo(
    task: Task,
    seed: int,
    policy: str | type[RankPolicy],
    learning_rate: float,
    **policy_options: object,
) -> SelfPlayPPO:
    """A model whose learning rate falls to zero as the task's budget is spent."""
    return SelfPlayPPO(
        policy,
        task.batch_env(_ROWS, reward="dense"),
        reward_scale=1 / 20,
        n_steps=_ROLLOUT_STEPS,
        batch_size=1000,
        n_epochs=1,
        gamma=1,
        gae_lambda=0.5,
        ent_coef=0.01,
        learning_rate=lambda _: learning_rate * max(1 - task.spent / task.budget, 0),
        policy_kwargs=policy_options,
        seed=seed,
        device="cpu",
    )


def _in_tenths(task: Task, model: SelfPlayPPO) -> Iterator[SelfPlayPPO]:
    """Train a model through the budget, and yield it after each tenth."""
    while not task.is_spent:
        yield model.learn(task.budget // suite.CURVE_POINTS, reset_num_timesteps=False)
