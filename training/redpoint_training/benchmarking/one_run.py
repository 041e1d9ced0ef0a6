"""One run of a method: train it on a task, scoring it on the way and at the end."""

import inspect
from collections.abc import Iterator
from time import monotonic
from typing import Any, NamedTuple

from redpoint_env.seats.agents import AgentError
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.reading.readable import UnreadableError, check_readable
from redpoint_env.seats.supervision.generators import seeded
from redpoint_env.util.checks import shown
from redpoint_env.util.users_code import origin
from redpoint_training.arena import Evaluation, evaluate
from redpoint_training.benchmarking import suite
from redpoint_training.benchmarking.methods import Method
from redpoint_training.benchmarking.records import CurvePoint, GiveawayScore, RunRecord
from redpoint_training.benchmarking.task import Task
from redpoint_training.learning.exploit import exploit

_DECIMALS = 4


class RunName(NamedTuple):
    """Which run of a benchmark is meant."""

    task: str
    seed: int


def train_and_score(method: Method, size: suite.Size, name: RunName) -> RunRecord:
    """Do one run, on one core. Whatever goes wrong is a ValueError that names the run."""
    from redpoint_training.learning.learner import torch_on_one_thread

    try:
        with torch_on_one_thread(), seeded(name.seed):
            return _Run(method, size, name).finish()
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        lines = [] if isinstance(error, AgentError) else origin(error)  # That has its own.
        where = f"{method.typed} failed on the task {name.task} with seed {name.seed}"
        raise ValueError("\n  ".join([f"{where}: {fault}", *lines])) from error


class _Run:
    def __init__(self, method: Method, size: suite.Size, name: RunName) -> None:
        self._method = method
        self._size = size
        self._seed = name.seed
        self._task = Task(name.task, name.seed, size.budget)
        self._curve: list[CurvePoint] = []
        self._training_seconds = 0.0

    def finish(self) -> RunRecord:
        agent = self._train()
        if not self._task.spent:
            raise ValueError(
                "it made no decision that the task counted; take the environments from the task, "
                "as in task.batch_env(256)"
            )
        player = _player_of(agent)
        scores = {name: self._score(player, name, self._size.deals) for name in suite.OPPONENTS}
        against_network = scores[suite.NETWORK]
        earlier = [point for point in self._curve if point.decisions < self._task.spent]
        return RunRecord(
            task=self._task.name,
            seed=self._seed,
            curve=[*earlier, self._point(against_network)],
            scores={name: _part_means(score) for name, score in scores.items()},
            no_points_rate=against_network.no_points_rate,
            giveaway=self._giveaway(player),
        )

    def _train(self) -> object:
        """Run the method to its end, and return its last agent.

        A method may yield as often as it likes. The first agent in each tenth of the budget is
        scored for the curve.
        """
        agent = None
        last_scored_part = 0
        began = monotonic()
        for agent in self._agents():
            self._training_seconds += monotonic() - began
            part = self._task.spent * suite.CURVE_POINTS // self._task.budget
            if last_scored_part < part < suite.CURVE_POINTS:
                last_scored_part = part
                score = self._score(_player_of(agent), suite.NETWORK, self._size.curve_deals)
                self._curve.append(self._point(score))
            began = monotonic()
        self._training_seconds += monotonic() - began
        return agent

    def _agents(self) -> Iterator[object]:
        """Each agent that the method yields, and the one that it returns."""
        outcome = self._method.learn(self._task, self._seed)
        if inspect.isgenerator(outcome):
            outcome = yield from outcome
        if outcome is not None:
            yield outcome

    def _score(self, player: Player, opponent: str, deals: int) -> Evaluation:
        vs = suite.opponent(opponent, self._task.name)
        rules = self._task.rules
        score = evaluate(
            player, vs, deals, rules=rules, stream=suite.STREAM, workers=1, progress=False
        )
        if score.cheating:
            raise ValueError(f"{player.name} knows hidden cards, so it cannot be scored")
        return score

    def _point(self, score: Evaluation) -> CurvePoint:
        return CurvePoint(
            decisions=self._task.spent,
            seconds=round(self._training_seconds, 1),
            mean=round(score.mean, _DECIMALS),
            ci95=round(score.ci95, _DECIMALS),
        )

    def _giveaway(self, player: Player) -> GiveawayScore | None:
        if self._task.name != suite.GIVEAWAY_TASK:
            return None
        try:
            check_readable(player, self._task.rules)
        except UnreadableError:
            return None
        found = exploit(
            player,
            method="reading",
            deals=self._size.giveaway_deals,
            seed=suite.FIRST_GIVEAWAY_SEED + self._seed,
            rules=self._task.rules,
            workers=1,
            progress=False,
        )
        return GiveawayScore(round(found.gain, _DECIMALS), round(found.ci95, _DECIMALS))


def _player_of(agent: Any) -> Player:
    if agent is None:
        raise ValueError("it gave no agent; learn must return one, or yield them as it goes")
    try:
        return as_player(agent)
    except TypeError as error:
        raise TypeError(f"it gave {shown(agent)}, which is no agent ({error})") from None


def _part_means(score: Evaluation) -> list[float]:
    assert score.adjusted is not None
    means = score.adjusted.reshape(suite.PARTS, -1).mean(axis=1)
    return [round(float(mean), _DECIMALS) for mean in means]
