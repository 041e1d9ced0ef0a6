"""Claiming a folder for work that takes long and can be resumed: a training run, or a benchmark."""

import contextlib
import platform
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import filelock

from redpoint_env import __version__

_LOCK = ".lock"
_DRAFTS = f".*.{'[0-9a-f]' * 8}.tmp"  # What a kill leaves of an atomic write.
_LIBRARIES = ("numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")


def check_empty(folder: Path, user: str) -> None:
    """Refuse a file, or a folder that holds anything. `user` is who needs it, such as "a run"."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise FileExistsError(f"{folder} is a file; {user} needs a new or empty folder")
    if not all(map(_is_debris, folder.iterdir())):
        raise FileExistsError(f"{folder} is not empty; {user} needs a new or empty folder")


def _is_debris(path: Path) -> bool:
    """Whether a file is only what a file manager leaves, or a kill before the first write."""
    return path.name in (_LOCK, ".DS_Store") or path.match(_DRAFTS)


@contextlib.contextmanager
def locked(folder: Path, work: str) -> Iterator[None]:
    """Make a folder, and hold it against other processes. On most disks a kill frees it.

    `work` says what another holder would be doing, such as "training".
    """
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        advice = f"if none is, a killed run has left its lock: delete {folder / _LOCK}"
        raise FileExistsError(f"another process is {work} in {folder}; {advice}") from None
    with lock:
        remove_drafts(folder)
        yield


def remove_drafts(folder: Path) -> None:
    """Delete the files that a kill left half written."""
    for draft in folder.glob(_DRAFTS):
        draft.unlink()


def library_versions() -> dict[str, str]:
    """The versions of Python, and of the libraries that can change what is learned."""
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    # An editable install's metadata keeps the version that it was installed at.
    return {"python": platform.python_version(), "redpoint-env": __version__, **libraries}
