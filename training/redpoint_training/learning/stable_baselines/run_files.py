"""The files in which `ArenaCallback` keeps a run: its best model, its latest, and its scores."""

from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm

from redpoint_env.util.files import StrPath, as_path, warn_if_file_in_use
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.learning import score_logs
from redpoint_training.learning.stable_baselines.frozen_copies import load_frozen_copy
from redpoint_training.learning.stable_baselines.ownership import check_own_file, check_own_model
from redpoint_training.learning.stable_baselines.saving import save_model


class RunFiles:
    """A run's three files. The user may leave any out; it is then neither read nor written."""

    def __init__(
        self, best_path: StrPath | None, last_path: StrPath | None, log_path: StrPath | None
    ) -> None:
        self.best_path = None if best_path is None else as_path(best_path)
        self.last_path = None if last_path is None else as_path(last_path)
        self.log_path = None if log_path is None else as_path(log_path)
        paths = (self.best_path, self.last_path, self.log_path)
        self._paths = [path for path in paths if path is not None]
        if len(set(self._paths)) < len(self._paths):
            raise ValueError("best_path, last_path and log_path must be different files")

    def check_owner(self, model: BaseAlgorithm) -> None:
        """Refuse the paths if writing to them would lose anything but this model's own files."""
        for path in self._paths:
            if path.is_dir():
                raise IsADirectoryError(f"{path} is a folder; name a file in it")
            if path != self.log_path and _has_content(path):
                check_own_model(model, path)
        rows = self.read_log()
        if self.log_path is not None and rows:
            check_own_file(model, self.log_path, owner=rows[-1].get("run"))

    def make_folders(self) -> None:
        for path in self._paths:
            path.parent.mkdir(parents=True, exist_ok=True)

    def read_log(self) -> list[dict[str, Any]]:
        """A row for each score that the log has so far."""
        if self.log_path is None or not _has_content(self.log_path):
            return []
        try:
            return score_logs.read_scores(self.log_path)
        except ValueError as error:
            advice = "mend it, or choose another log_path"
            raise FileExistsError(f"the log cannot be continued: {error}; {advice}") from None

    def write_log(self, rows: list[dict[str, Any]]) -> None:
        """Replace the log with these rows. Training goes on if another program holds the file."""
        if self.log_path is not None:
            with warn_if_file_in_use():
                save_table(rows, self.log_path)

    def load_best(self, model: BaseAlgorithm) -> BaseAlgorithm | None:
        """A copy of the model as it was at its best, if that has been saved."""
        if self.best_path is None or not _has_content(self.best_path):
            return None
        return load_frozen_copy(model, self.best_path)

    def save_best(self, model: BaseAlgorithm) -> None:
        if self.best_path is not None:
            save_model(model, self.best_path)

    def save_last(self, model: BaseAlgorithm) -> None:
        if self.last_path is not None:
            save_model(model, self.last_path)


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
