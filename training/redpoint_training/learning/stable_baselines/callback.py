"""Scoring a Stable-Baselines3 model as it learns, and saving it."""

import io
import pickle
import time
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from redpoint_agents.stored.model_files import statistics_path
from redpoint_agents.stored.sb3 import live_model
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath, as_path, write_atomically
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.arena import Evaluation, evaluate
from redpoint_training.arena.deals import VALIDATION
from redpoint_training.results.statistics import estimate_of


def save_model(model: Any, path: StrPath) -> None:
    """`model.save`, with any `VecNormalize`. A crash leaves no half-written file."""
    content = io.BytesIO()
    model.save(content, exclude=["lr_schedule"])  # Loading makes that again.
    if (scaler := model.get_vec_normalize_env()) is not None:
        write_atomically(statistics_path(path), pickle.dumps(scaler))
    write_atomically(path, content.getvalue())
    if scaler is None:
        statistics_path(path).unlink(missing_ok=True)  # They were an earlier model's.


class ArenaCallback(BaseCallback):
    """Scores a Stable-Baselines3 model in the arena as it trains, and once more at the end.

    `results` keeps `(steps, evaluation)` pairs. `history` has a row for each: `steps`, `seconds` of
    training, `mean` and `ci95`, which are also logged under `arena/`. The deals are the validation
    stream's, so a later `evaluate` is not flattered by the choice.

    Args:
        every: Steps between two scores.
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: How many to score on.
        seed: Which deals.
        rules: The house rules. By default, those of the model's environment.
        best_path: Where to save the best model so far. Its `VecNormalize`, if any, goes beside it.
        log_path: A CSV file for `history`, which `learning_curves` reads.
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
        log_path: StrPath | None = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(verbose)
        self._every, self._deals = whole_number("every", every, 1), whole_number("deals", deals, 2)
        self._vs, self._seed = vs, seed
        self._best_path, self._log_path = (
            None if path is None else as_path(path) for path in (best_path, log_path)
        )
        self._rules = None if rules is None else as_rules(rules)
        self.results: list[tuple[int, Evaluation]] = []
        self.history: list[dict[str, float]] = []

    def _init_callback(self) -> None:
        """Whatever would stop a score stops the run now, before any training."""
        self._evaluate(2)
        for path in filter(None, (self._best_path, self._log_path)):
            path.parent.mkdir(parents=True, exist_ok=True)
        self._scored_at, self._since = self.model.num_timesteps, time.monotonic()
        self.history = [row for row in self.history if row["steps"] <= self._scored_at]

    def _on_step(self) -> bool:
        if self.num_timesteps >= self._scored_at + self._every:
            self._score()
        return True

    def _on_training_end(self) -> None:
        self._score()

    def _evaluate(self, deals: int) -> Evaluation:
        agent = live_model(self.model)
        return evaluate(
            agent,
            self._vs,
            deals,
            self._seed,
            rules=self._rules or agent.learned_rules,
            stream=VALIDATION,
            keep_scores=False,
            progress=False,
        )

    def _score(self) -> None:
        before = self.history[-1]["seconds"] if self.history else 0.0
        seconds = round(before + time.monotonic() - self._since, 3)
        result = self._evaluate(self._deals)
        if self._best_path is not None and all(result.mean > old.mean for _, old in self.results):
            save_model(self.model, self._best_path)
        steps = self.num_timesteps
        self.results.append((steps, result))
        row = {"steps": steps, "seconds": seconds, "mean": result.mean, "ci95": result.ci95}
        self.history = [old for old in self.history if old["steps"] < steps] + [row]
        if self._log_path is not None:
            save_table(self.history, self._log_path)
        for name, value in row.items():
            self.logger.record(f"arena/{name}", value)
        self.logger.dump(steps)
        if self.verbose:
            print(f"{steps:,} steps: {estimate_of(result)}")
        self._scored_at, self._since = steps, time.monotonic()
