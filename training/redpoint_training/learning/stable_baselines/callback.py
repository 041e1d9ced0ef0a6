"""Scoring a Stable-Baselines3 model as it learns, and keeping its curve and its best."""

import math
import time
from collections.abc import Callable
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback

from redpoint_agents.stored.stable_baselines.loading import live_model
from redpoint_env import AgentLike, Rules
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.files import StrPath
from redpoint_training.arena import Evaluation, evaluate
from redpoint_training.arena.deals import VALIDATION
from redpoint_training.learning import score_logs
from redpoint_training.learning.stable_baselines.ownership import run_of
from redpoint_training.learning.stable_baselines.run_files import RunFiles
from redpoint_training.learning.stable_baselines.saving import note_environment
from redpoint_training.results.statistics import estimate_of

_FEWEST_DEALS = 2  # An interval needs as many.
# The outputs of Stable-Baselines3's logger that are for reading, and so are given only the figures.
_OUTPUTS_FOR_PEOPLE = ("stdout", "log", "tensorboard")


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
        agent: Callable[..., AgentLike] | None = None,
        callback_on_new_best: BaseCallback | None = None,
        callback_after_eval: BaseCallback | None = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(verbose)
        if agent is not None and not callable(agent):
            raise TypeError(f"agent must be a function of the model, not {shown(agent)}")
        self._agent_of: Callable[..., AgentLike] = agent or live_model
        self._every = whole_number("every", every, 1)
        self._vs = vs
        self._deals = whole_number("deals", deals, _FEWEST_DEALS)
        self._seed = whole_number("seed", seed)
        self._given_rules = None if rules is None else as_rules(rules)
        self._files = RunFiles(best_path, last_path, log_path)

        self._on_new_best = callback_on_new_best
        self._after_eval = callback_after_eval
        self._children = [child for child in (callback_on_new_best, callback_after_eval) if child]
        for child in self._children:
            if not isinstance(child, BaseCallback):
                raise TypeError(f"a callback must be a BaseCallback, not {shown(child)}")
            child.parent = self

        self._run: str | None = None  # The name of the run that the scores below belong to.
        self.results: list[tuple[int, Evaluation]] = []
        self.history: list[dict[str, Any]] = []
        # Stable-Baselines3's callbacks that stop training read these two.
        self.best_mean_reward = -math.inf
        self.last_mean_reward = -math.inf

    def _init_callback(self) -> None:
        """Get ready for a call of `learn`. Whatever would fail at the first score fails now."""
        self._rules = self._choose_rules()
        # The opponents and the rules, in the words of a result.
        self._setting = score_logs.setting_of(self._evaluate(self.model, _FEWEST_DEALS))
        self._files.check_owner(self.model)
        if self._run != run_of(self.model):
            self._load_earlier_scores()
        log_name = self._files.log_path or "its history"
        score_logs.check_same_setting(self.history, self._setting, log_name)
        self._files.make_folders()

        # The curve counts all of a run's training, also what a kill lost or a reset forgot.
        steps_in_curve = self.history[-1]["steps"] if self.history else 0
        self._forgotten_steps = max(steps_in_curve - self.model.num_timesteps, 0)
        self._last_scored_step = self.model.num_timesteps
        self._training_since = time.monotonic()
        for child in self._children:
            child.init_callback(self.model)

    def _choose_rules(self) -> Rules:
        """The rules to score under: those that were given, or else the environment's."""
        env_rules = note_environment(self.model)
        rules = self._given_rules or env_rules
        if rules is None:
            self._agent_of(self.model)  # If it is refused, that error says more.
            raise ValueError("the environment's wrappers hide its rules; give ArenaCallback rules=")
        return rules

    def _load_earlier_scores(self) -> None:
        """Read the run's files. The best is scored again, since the deals may be others now."""
        self.results = []
        self.history = self._files.read_log()
        self.best_mean_reward = -math.inf
        best = self._files.load_best(self.model)
        if best is not None:
            self.best_mean_reward = self._evaluate(best, self._deals).mean
        self._run = run_of(self.model)

    def _on_training_start(self) -> None:
        for child in self._children:
            child.on_training_start(self.locals, self.globals)

    def update_child_locals(self, locals_: dict[str, Any]) -> None:
        for child in self._children:
            child.update_locals(locals_)

    def _on_step(self) -> bool:
        if self.num_timesteps < self._last_scored_step + self._every:
            return True
        return self._score()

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
        """Score the model, save it and log the score. Return whether training is to go on."""
        seconds = self._training_seconds()
        result = self._evaluate(self.model, self._deals)
        self._files.check_owner(self.model)  # Another run may have started since the last check.
        self._files.save_last(self.model)  # First, so that no file is left without a way to go on.
        self.last_mean_reward = result.mean
        is_best = result.mean > self.best_mean_reward
        if is_best:
            self.best_mean_reward = result.mean
            self._files.save_best(self.model)
        self._log(result, seconds)

        goes_on = True
        if is_best and self._on_new_best is not None:
            goes_on = self._on_new_best.on_step()
        if goes_on and self._after_eval is not None:
            goes_on = self._after_eval.on_step()
        self._last_scored_step = self.num_timesteps
        self._training_since = time.monotonic()
        return goes_on

    def _training_seconds(self) -> float:
        """How long the run has trained in all, without the time spent on scoring."""
        earlier = self.history[-1]["seconds"] if self.history else 0.0
        return round(earlier + time.monotonic() - self._training_since, 3)

    def _log(self, result: Evaluation, seconds: float) -> None:
        """Add a score to `results`, to `history` and its file, and to the model's logger."""
        steps = self._forgotten_steps + self.num_timesteps
        figures = {"steps": steps, "seconds": seconds, "mean": result.mean, "ci95": result.ci95}
        labels = {
            **self._setting,
            "deals": str(self._deals),
            "seed": "" if self.model.seed is None else str(self.model.seed),
            "run": self._run,
        }
        self.results.append((steps, result))
        # The score at the end of training replaces one that was taken at the same step.
        self.history = [row for row in self.history if row["steps"] < steps]
        self.history.append(figures | labels)
        self._files.write_log(self.history)

        for name, figure in figures.items():
            self.logger.record(f"arena/{name}", figure)
        for name, label in labels.items():
            self.logger.record(f"arena/{name}", label, exclude=_OUTPUTS_FOR_PEOPLE)
        self.logger.dump(self.num_timesteps)
        if self.verbose:
            print(f"{steps:,} steps: {estimate_of(result)}")
