"""A run's folder: claiming it, and the files that report on the run."""

import contextlib
import json
import platform
import warnings
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from itertools import zip_longest
from pathlib import Path
from typing import Any

import filelock
import msgspec

from redpoint_agents.names import BEST_POLICY, file_of, renamed
from redpoint_env.util.files import StrPath, as_path, unless_held, write_atomically
from redpoint_env.util.formats import Format
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.training_run.history import Checkpoint, best_of, picture_of
from redpoint_training.results.entries import Entry, drop_contents
from redpoint_training.results.reports import RESULTS

_LOCK, _AGENTS = ".lock", "agents.json"
_DRAFTS = f".*.{'[0-9a-f]' * 8}.tmp"  # What a kill leaves of an atomic write.
_LIBRARIES = ("redpoint-env", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")


def _number_expert(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Version 1 did not say which `expert` it had."""
    for entry in entries:
        if renamed(entry["spec"], "expert", "") != entry["spec"]:
            entry["contents"] = "expert 1"
    return entries


AGENTS = Format("a run's agents", (_number_expert, drop_contents))


class RunFolder:
    def __init__(self, path: StrPath) -> None:
        self.path = as_path(path)
        self.config = self.path / "config.toml"
        self.state = self.path / "state.safetensors"
        self.checkpoints = self.path / "checkpoints"
        self.strength = self.path / "strength.csv"
        self.tensorboard = self.path / "tensorboard"

    def check_unused(self) -> None:
        if self.config.exists():
            advice = "resume it, or choose another folder"
            raise FileExistsError(f"{self.path} already holds a run: {advice}")
        if self.path.exists() and not self.path.is_dir():
            raise FileExistsError(f"{self.path} is a file; a run needs a new or empty folder")
        if self.path.exists() and not all(map(_is_debris, self.path.iterdir())):
            raise FileExistsError(f"{self.path} is not empty; a run needs a new or empty folder")

    @contextlib.contextmanager
    def claimed(self, config: TrainConfig, is_new: bool) -> Iterator[None]:
        """Hold the folder against other processes; on most disks the lock dies with this one."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / _LOCK).acquire(blocking=False)
        except filelock.Timeout:
            advice = f"if none is, a killed run has left its lock: delete {self.path / _LOCK}"
            raise FileExistsError(f"another process is training in {self.path}; {advice}") from None
        with lock:
            if is_new:
                self.check_unused()
                write_atomically(self.config, config.to_toml())
            if not (self.path / "versions.json").exists():
                versions = {name: metadata.version(name) for name in _LIBRARIES}
                self.write_json("versions.json", {"python": platform.python_version(), **versions})
            self.checkpoints.mkdir(exist_ok=True)
            for draft in (*self.path.glob(_DRAFTS), *self.checkpoints.glob(_DRAFTS)):
                draft.unlink()
            yield

    def agents(self) -> list[Entry]:
        """The opponents that the run had when it last began, if it noted them."""
        path = self.path / _AGENTS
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
        """Note the run's opponents, and refuse any of the user's that has changed since a round."""
        if self.state.exists() and (earlier := self.agents()):
            for old, new in zip_longest(_distinct(earlier), _distinct(agents)):
                if old and new and not new.differs_from(old):
                    continue
                news = f"the agent {(new or old).name!r} has changed since {self.path} was started"
                if not (old and new and new.resolved and file_of(new.resolved) is None):
                    raise ValueError(f"{news}; put it back, or start a new run from this one")
                warnings.warn(f"{news}; the run goes on with this release's", stacklevel=3)
        self.write_json(_AGENTS, {"agents": list(map(asdict, agents))}, AGENTS)

    def write_json(self, name: str, content: dict[str, Any], kind: Format = RESULTS) -> None:
        text = json.dumps({"format_version": kind.version, **content}, indent=2, ensure_ascii=False)
        write_atomically(self.path / name, text + "\n")

    def report(self, history: list[Checkpoint], config: TrainConfig) -> None:
        """Write all that follows from the history, so that a kill in between loses nothing."""
        best = self.checkpoints / best_of(history, config).file
        if best.exists():  # The user may have cleared out old checkpoints.
            write_atomically((self.path / BEST_POLICY).with_suffix(best.suffix), best.read_bytes())
        with unless_held():
            save_table(list(map(asdict, history)), self.strength)
        with unless_held():
            write_atomically(self.path / "strength.png", picture_of(history, config))


def _distinct(entries: list[Entry]) -> list[Entry]:
    """One agent may be both an opponent and the one that a run is scored against."""
    return list({(each.meaning.options, each.fingerprint): each for each in entries}.values())


def _is_debris(path: Path) -> bool:
    """What a run leaves if it is killed before it has written its configuration."""
    return path.name in (_LOCK, ".DS_Store") or path.match(_DRAFTS)
