"""`Task`: what a method is handed. It makes environments, and counts the decisions made in them."""

from typing import Any

from redpoint_env import BatchEnv, Rules
from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.parallel import RedPointParallel
from redpoint_env.util.checks import one_of, whole_number
from redpoint_env.util.seeding import stream_key
from redpoint_training.benchmarking import suite
from redpoint_training.benchmarking.budget import Budget, CountedAEC, CountedBatch


class Task:
    """One of the benchmark's tasks, for one run of a method. It makes the environments.

    In each of them you play every seat, from the raw cards. A decision is one action of one seat,
    and all are counted against the budget. Make a task yourself to debug or tune a method.

    Args:
        name: "standard", "two_players" or "optional_capture".
        seed: Which deals its environments start with, unless they are given a seed of their own.
        budget: How many decisions the method may make.

    >>> task = Task("two_players", budget=1000)
    >>> env = task.batch_env(100)
    >>> step = env.reset()
    >>> while not task.is_spent:
    ...     step = env.step(env.random_actions())
    >>> task.spent
    1000
    """

    def __init__(self, name: str, seed: int = 0, budget: int = suite.FULL.budget) -> None:
        self._name = one_of("task", name, list(suite.TASKS))
        self._seed = whole_number("seed", seed)
        self._budget = Budget(whole_number("budget", budget, 1))
        self._environments_made = 0

    @property
    def name(self) -> str:
        """Which task it is."""
        return self._name

    @property
    def rules(self) -> Rules:
        """Its house rules."""
        return suite.TASKS[self._name]

    @property
    def budget(self) -> int:
        """How many decisions the method may make."""
        return self._budget.total

    @property
    def spent(self) -> int:
        """How many it has made."""
        return self._budget.spent

    @property
    def is_spent(self) -> bool:
        """Whether the method should stop. It may finish a rollout of up to 20,000 decisions."""
        return self.spent >= self.budget

    def env(
        self, *, reward: str = "final", history: bool = False, mask_in_info: bool = False
    ) -> RedPointAEC:
        """A PettingZoo AEC environment, with the options of `redpoint_v0.env`."""
        options = self._options(reward, history)
        return CountedAEC(self._budget, self._next_seed(), mask_in_info=mask_in_info, **options)

    def parallel_env(
        self, *, reward: str = "final", history: bool = False, mask_in_info: bool = True
    ) -> RedPointParallel:
        """A PettingZoo parallel environment. Each step is one decision: that of the mover."""
        env = RedPointParallel(mask_in_info=mask_in_info, **self._options(reward, history))
        env.table = self.env(reward=reward, history=history)
        return env

    def batch_env(
        self, num_envs: int, *, reward: str = "final", history: bool = False, state: bool = False
    ) -> BatchEnv:
        """A `BatchEnv`. Each step is a decision in every row."""
        options = self._options(reward, history)
        return CountedBatch(self._budget, num_envs, self._next_seed(), state=state, **options)

    def spend(self, decisions: int) -> None:
        """Count decisions that were made outside the task's environments, such as in a `Games`."""
        decisions = whole_number("decisions", decisions)
        self._budget.check_room_for(decisions)
        self._budget.spent += decisions

    def _options(self, reward: str, history: bool) -> dict[str, Any]:
        """The arguments that every kind of environment takes."""
        one_of("reward", reward, list(suite.REWARDS))
        return {"rules": self.rules, "reward": reward, "history": history}

    def _next_seed(self) -> int:
        """A seed for a new environment, so that a run repeats and no two deal alike."""
        self._environments_made += 1
        return int(stream_key(self._seed, f"{self._name}, environment {self._environments_made}"))

    def __repr__(self) -> str:
        return f"<Task {self._name}: {self.spent:,} of {self.budget:,} decisions spent>"
