"""The digest of an agent's files, by which a result can tell that the agent has changed.

Stored results hold these digests, so the way of working them out must never change.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from redpoint_agents.names import file_of
from redpoint_agents.stored.stable_baselines.statistics_files import statistics_beside
from redpoint_agents.user_bots.sources import source_of, with_imports
from redpoint_env.util.files import StrPath


def files_digest(name: StrPath) -> str | None:
    """The digest of the file that a name stands for, and of those that go with it.

    It is None for a built-in bot. None of the files is run.
    """
    file = file_of(name)
    if file is None:
        return None
    if file.suffix == ".py":
        return _digest(source_of(module) for module in with_imports(file))
    files = (file, _companion_of(file))
    return _digest(each.read_bytes() for each in files if each is not None and each.is_file())


def _companion_of(policy: Path) -> Path | None:
    """Where the rest of a stored policy may lie: a model's statistics, or ONNX's weights."""
    if policy.suffix == ".zip":
        return statistics_beside(policy)
    return Path(f"{policy}.data")


def _digest(contents: Iterable[bytes]) -> str:
    """One digest of several files' contents, whatever their order."""
    digests = sorted({hashlib.blake2b(content).digest() for content in contents})
    return hashlib.blake2b(b"".join(digests), digest_size=8).hexdigest()
