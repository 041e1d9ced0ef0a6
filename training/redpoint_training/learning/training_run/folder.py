"""A run's folder: claiming it, and the files that report on the run."""

import contextlib
import json
import warnings
from collections.abc import Iterator
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

import msgspec

from redpoint_agents.names import BEST_POLICY, file_of, renamed
from redpoint_env.util.files import StrPath, as_path, warn_if_file_in_use, write_atomically
from redpoint_env.util.formats import Format
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.training_run.history import Checkpoint, best_of, picture_of
from redpoint_training.results.entries import Entry, drop_contents
from redpoint_training.results.folders import check_empty, library_versions, locked, remove_drafts
from redpoint_training.results.reports import RESULTS

_AGENTS_FILE = "agents.json"
_VERSIONS_FILE = "versions.json"


def _number_expert(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Migrate version 1, which did not say that its `expert` was the first one."""
    for entry in entries:
        is_expert = renamed(entry["spec"], "expert", "") != entry["spec"]
        if is_expert:
            entry["contents"] = "expert 1"
    return entries


AGENTS = Format("a run's agents", (_number_expert, drop_contents))


class RunFolder:
    """The files of one training run."""

    def __init__(self, path: StrPath) -> None:
        self.path = as_path(path)
        self.config = self.path / "config.toml"
        self.state = self.path / "state.safetensors"
        self.checkpoints = self.path / "checkpoints"
        self.strength = self.path / "strength.csv"
        self.tensorboard = self.path / "tensorboard"

    def check_unused(self) -> None:
        """Refuse a folder in which a new run would overwrite anything."""
        if self.config.exists():
            advice = "resume it, or choose another folder"
            raise FileExistsError(f"{self.path} already holds a run: {advice}")
        check_empty(self.path, "a run")

    @contextlib.contextmanager
    def claimed(self, config: TrainConfig, is_new: bool) -> Iterator[None]:
        """Hold the folder against other processes, and make it ready for training."""
        with locked(self.path, "training"):
            if is_new:
                self.check_unused()  # Another process may have begun a run since it was checked.
                write_atomically(self.config, config.to_toml())
            if not (self.path / _VERSIONS_FILE).exists():
                self.write_json(_VERSIONS_FILE, library_versions())
            self.checkpoints.mkdir(exist_ok=True)
            remove_drafts(self.checkpoints)
            yield

    def agents(self) -> list[Entry]:
        """The opponents that the run had when it last began, if it noted them."""
        path = self.path / _AGENTS_FILE
        if not path.exists():
            return []
        try:
            stored = json.loads(path.read_bytes())
            entries = AGENTS.upgraded(stored["agents"], stored["format_version"])
            return msgspec.convert(entries, list[Entry])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            advice = "delete it to go on without checking the opponents"
            raise ValueError(f"{path} cannot be used ({error}); {advice}") from None

    def keep_agents(self, agents: list[Entry]) -> None:
        """Store the run's opponents, unless one of the user's has changed since the last round."""
        earlier = self.agents() if self.state.exists() else []
        if earlier:
            for old, new in zip_longest(_distinct(earlier), _distinct(agents)):
                self._check_same_agent(old, new)
        self.write_json(_AGENTS_FILE, {"agents": list(map(asdict, agents))}, AGENTS)

    def _check_same_agent(self, old: Entry | None, new: Entry | None) -> None:
        """Refuse a changed agent. A built-in bot changes with a release, so that only warns."""
        if old is not None and new is not None and not new.differs_from(old):
            return
        either = new or old
        assert either is not None
        news = f"the agent {either.name!r} has changed since {self.path} was started"
        if old is None or new is None or not _is_built_in(new):
            raise ValueError(f"{news}; put it back, or start a new run from this one")
        warnings.warn(f"{news}; the run goes on with this release's", stacklevel=4)

    def write_json(self, name: str, content: dict[str, Any], kind: Format = RESULTS) -> None:
        text = json.dumps({"format_version": kind.version, **content}, indent=2, ensure_ascii=False)
        write_atomically(self.path / name, text + "\n")

    def report(self, history: list[Checkpoint], config: TrainConfig) -> None:
        """Write all that follows from the history, so that a kill in between loses nothing."""
        best = self.checkpoints / best_of(history, config).file
        if best.exists():  # The user may have cleared out old checkpoints.
            write_atomically((self.path / BEST_POLICY).with_suffix(best.suffix), best.read_bytes())
        with warn_if_file_in_use():
            save_table(list(map(asdict, history)), self.strength)
        with warn_if_file_in_use():
            write_atomically(self.path / "strength.png", picture_of(history, config))


def _distinct(entries: list[Entry]) -> list[Entry]:
    """Each agent once. One may be both an opponent and the one that a run is scored against."""
    by_identity = {(entry.meaning.options, entry.fingerprint): entry for entry in entries}
    return list(by_identity.values())


def _is_built_in(entry: Entry) -> bool:
    return entry.resolved is not None and file_of(entry.resolved) is None
