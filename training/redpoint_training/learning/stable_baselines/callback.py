"""Scoring a Stable-Baselines3 model as it learns, and keeping its curve and its best."""

import math
import time
from collections.abc import Callable
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback

from redpoint_agents.stored.sb3 import live_model
from redpoint_env import AgentLike
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.files import StrPath, as_path, unless_held
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.arena import Evaluation, evaluate
from redpoint_training.arena.deals import VALIDATION
from redpoint_training.learning import score_logs
from redpoint_training.learning.stable_baselines import saving
from redpoint_training.results.statistics import estimate_of

_SCREENS = ("stdout", "log", "tensorboard")  # Of Stable-Baselines3's outputs, those without text.


class ArenaCallback(BaseCallback):
    """Scores a Stable-Baselines3 model in the arena as it trains, and once more at the end.

    `results` keeps `(steps, evaluation)` pairs. `history` has a row for each: `steps`, `seconds` of
    training, `mean` and `ci95`, which are also logged under `arena/`, and what the score was of.
    The deals are the validation stream's, so a later `evaluate` is not flattered by the choice.

    A model that is loaded goes on with its run's files: the curve continues, and the best model
    stays until another beats it on the same deals. Another run's files are refused.

    Args:
        every: Steps between two scores.
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: How many to score on.
        seed: Which deals.
        rules: The house rules. By default, those of the model's environment.
        best_path: Where to save the best model so far. Its `VecNormalize`, if any, goes beside it.
        last_path: Where to save the model at every score, for a killed run to go on from.
        log_path: A CSV file for `history`, which `learning_curves` reads.
        agent: A function from a model to the agent that is scored, for one that cannot play as it
            is. It is also given the saved best, so it must play the model that it is given.
        callback_on_new_best: A callback to call after each best score, as for `EvalCallback`.
        callback_after_eval: A callback to call after every score, as for `EvalCallback`.
        verbose: 1 prints each score.

    >>> from sb3_contrib import MaskablePPO
    >>> from redpoint_training import RedPointVecEnv
    >>> callback = ArenaCallback(every=64, deals=10)
    >>> _ = MaskablePPO("MlpPolicy", RedPointVecEnv(4), n_steps=16).learn(64, callback)
    >>> callback.results[0][0]
    64
    """

    def __init__(
        self,
        every: int = 100_000,
        *,
        vs: OpponentsLike = "greedy",
        deals: int = 2000,
        seed: int = 0,
        rules: RulesLike = None,
        best_path: StrPath | None = None,
        last_path: StrPath | None = None,
        log_path: StrPath | None = None,
        agent: Callable[[Any], AgentLike] | None = None,
        callback_on_new_best: BaseCallback | None = None,
        callback_after_eval: BaseCallback | None = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(verbose)
        if agent is not None and not callable(agent):
            raise TypeError(f"agent must be a function of the model, not {shown(agent)}")
        self._every = whole_number("every", every, 1)
        self._vs = vs
        self._deals = whole_number("deals", deals, 2)
        self._seed = whole_number("seed", seed)
        self._given_rules = None if rules is None else as_rules(rules)
        self._best_path = None if best_path is None else as_path(best_path)
        self._last_path = None if last_path is None else as_path(last_path)
        self._log_path = None if log_path is None else as_path(log_path)
        self._paths = list(filter(None, (self._best_path, self._last_path, self._log_path)))
        if len(set(self._paths)) < len(self._paths):
            raise ValueError("best_path, last_path and log_path must be different files")
        self._agent_of = agent or live_model
        self._on_new_best = callback_on_new_best
        self._after_eval = callback_after_eval
        self._children = list(filter(None, (callback_on_new_best, callback_after_eval)))
        for child in self._children:
            if not isinstance(child, BaseCallback):
                raise TypeError(f"a callback must be a BaseCallback, not {shown(child)}")
            child.parent = self
        self._run: str | None = None
        self.results: list[tuple[int, Evaluation]] = []
        self.history: list[dict[str, Any]] = []
        # Stable-Baselines3's callbacks that stop training read these two.
        self.best_mean_reward = -math.inf
        self.last_mean_reward = -math.inf

    def _init_callback(self) -> None:
        """Whatever would stop a score, or lose a file, stops the run now, before any training."""
        learned = saving.note_environment(self.model)
        self._rules = self._given_rules or learned
        if self._rules is None:
            self._agent_of(self.model)  # If it is refused, that says more.
            raise ValueError("the environment's wrappers hide its rules; give ArenaCallback rules=")
        self._setting = score_logs.setting_of(self._evaluate(self.model, 2))
        self._check_files()
        if self._run != saving.run_of(self.model):
            self._take_up_run()
        score_logs.check_same_setting(self.history, self._setting, self._log_path or "its history")
        for path in self._paths:
            path.parent.mkdir(parents=True, exist_ok=True)
        # The curve counts all of a run's training, also what a kill lost or a reset forgot.
        reached = self.history[-1]["steps"] if self.history else 0
        self._steps_before = max(reached - self.model.num_timesteps, 0)
        self._scored_at = self.model.num_timesteps
        self._since = time.monotonic()
        for child in self._children:
            child.init_callback(self.model)

    def _check_files(self) -> None:
        """This is done before each write too, since another run may have started since."""
        for path in self._paths:
            if path.is_dir():
                raise IsADirectoryError(f"{path} is a folder; name a file in it")
            if path != self._log_path and saving.has_content(path):
                saving.check_own_model(self.model, path)
        if self._log_path and (rows := self._logged()):
            saving.check_own(self.model, self._log_path, rows[-1].get("run"))

    def _logged(self) -> list[dict[str, Any]]:
        if self._log_path and saving.has_content(self._log_path):
            try:
                return score_logs.read_scores(self._log_path)
            except ValueError as error:
                advice = "mend it, or choose another log_path"
                raise FileExistsError(f"the log cannot be continued: {error}; {advice}") from None
        return []

    def _take_up_run(self) -> None:
        """Read the run's files. The best is scored again, since the deals may be others now."""
        self.results = []
        self.history = self._logged()
        self.best_mean_reward = -math.inf
        if self._best_path and saving.has_content(self._best_path):
            best = saving.as_it_was(self.model, self._best_path)
            self.best_mean_reward = self._evaluate(best, self._deals).mean
        self._run = saving.run_of(self.model)

    def _on_training_start(self) -> None:
        for child in self._children:
            child.on_training_start(self.locals, self.globals)

    def update_child_locals(self, locals_: dict[str, Any]) -> None:
        for child in self._children:
            child.update_locals(locals_)

    def _on_step(self) -> bool:
        return self._score() if self.num_timesteps >= self._scored_at + self._every else True

    def _on_training_end(self) -> None:
        self._score()

    def _evaluate(self, model: BaseAlgorithm, deals: int) -> Evaluation:
        return evaluate(
            self._agent_of(model),
            self._vs,
            deals,
            self._seed,
            rules=self._rules,
            stream=VALIDATION,
            keep_scores=False,
            progress=False,
        )

    def _score(self) -> bool:
        """Score, save and log; and say whether training is to go on."""
        before = self.history[-1]["seconds"] if self.history else 0.0
        seconds = round(before + time.monotonic() - self._since, 3)
        result = self._evaluate(self.model, self._deals)
        self._check_files()
        if self._last_path is not None:  # First, so that no file is left without a way to go on.
            saving.save_model(self.model, self._last_path)
        self.last_mean_reward = result.mean
        is_best = result.mean > self.best_mean_reward
        if is_best:
            self.best_mean_reward = result.mean
            if self._best_path is not None:
                saving.save_model(self.model, self._best_path)
        self._log(result, seconds)
        goes_on = True
        if is_best and self._on_new_best is not None:
            goes_on = self._on_new_best.on_step()
        if goes_on and self._after_eval is not None:
            goes_on = self._after_eval.on_step()
        self._scored_at = self.num_timesteps
        self._since = time.monotonic()
        return goes_on

    def _log(self, result: Evaluation, seconds: float) -> None:
        steps = self._steps_before + self.num_timesteps
        figures = {"steps": steps, "seconds": seconds, "mean": result.mean, "ci95": result.ci95}
        seed = "" if self.model.seed is None else str(self.model.seed)
        facts = {**self._setting, "deals": str(self._deals), "seed": seed, "run": self._run}
        self.results.append((steps, result))
        self.history = [row for row in self.history if row["steps"] < steps] + [figures | facts]
        if self._log_path is not None:
            with unless_held():
                save_table(self.history, self._log_path)
        for name, figure in figures.items():
            self.logger.record(f"arena/{name}", figure)
        for name, fact in facts.items():
            self.logger.record(f"arena/{name}", fact, exclude=_SCREENS)
        self.logger.dump(self.num_timesteps)
        if self.verbose:
            print(f"{steps:,} steps: {estimate_of(result)}")
