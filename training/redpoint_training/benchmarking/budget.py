"""A run's count of decisions, and the environments that add to it."""

import os
import secrets
from collections.abc import Callable
from typing import Any, Self
from weakref import WeakValueDictionary

from numpy.typing import ArrayLike

from redpoint_env import BatchEnv, Timestep
from redpoint_env.envs.aec import RedPointAEC
from redpoint_training.benchmarking import suite

_OTHER_PROCESS = (
    "a task's environment was sent to another process, where its decisions cannot be counted; "
    "keep it in this one. task.batch_env is quicker than several processes"
)


class BudgetSpentError(ValueError):
    """A method went on stepping a task's environment after the budget was spent.

    >>> from redpoint_training import Task
    >>> task = Task("standard", budget=1000)
    >>> try:
    ...     task.spend(50_000)
    ... except BudgetSpentError:
    ...     print("refused")
    refused
    """


class Budget:
    """How many decisions a run may make, and how many it has made.

    Every copy of an environment spends the same budget, so a copy of a budget is the budget itself.
    That cannot reach another process, and there it is refused.
    """

    def __init__(self, total: int) -> None:
        self.total = total
        self.spent = 0
        self._process = os.getpid()
        self._token = secrets.token_hex()
        _budgets_here[self._token] = self

    def check_room_for(self, decisions: int) -> None:
        if os.getpid() != self._process:  # It was forked.
            raise ValueError(_OTHER_PROCESS)
        if self.spent + decisions > self.total + suite.GRACE:
            raise BudgetSpentError(
                f"the budget of {self.total:,} decisions is spent: {decisions:,} more after "
                f"{self.spent:,} would overrun it by more than {suite.GRACE:,}; stop when "
                "task.is_spent, or use a shorter rollout"
            )

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __reduce__(self) -> tuple[Callable[[str], "Budget"], tuple[str]]:
        return _budget_with, (self._token,)  # SuperSuit copies an environment by pickling it.


_budgets_here: WeakValueDictionary[str, Budget] = WeakValueDictionary()


def _budget_with(token: str) -> Budget:
    if token not in _budgets_here:
        raise ValueError(_OTHER_PROCESS)
    return _budgets_here[token]


class CountedAEC(RedPointAEC):
    """An AEC environment that spends a budget. `seed` serves a first reset that is given none."""

    def __init__(self, budget: Budget, seed: int, **options: Any) -> None:
        super().__init__(**options)
        self._budget = budget
        self._seed_of_first_reset: int | None = seed

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is None and not self._is_unpickled:  # Pickled copies must not all deal alike.
            seed = self._seed_of_first_reset
        self._seed_of_first_reset = None
        super().reset(seed, options)

    def step(self, action: Any) -> None:
        decisions = 0 if action is None else 1  # With None, an agent leaves a finished deal.
        self._budget.check_room_for(decisions)
        super().step(action)
        self._budget.spent += decisions  # Only now, so that a refused action costs nothing.


class CountedBatch(BatchEnv):
    """A batch that spends a budget."""

    def __init__(self, budget: Budget, num_envs: int, seed: int, **options: Any) -> None:
        # The cores are shared out between the runs, so each keeps to one.
        super().__init__(num_envs, seed, threads=1, **options)
        self._budget = budget

    def step(self, actions: ArrayLike, *, out: Timestep | None = None) -> Timestep:
        self._budget.check_room_for(self.num_envs)
        timestep = super().step(actions, out=out)
        self._budget.spent += self.num_envs
        return timestep
