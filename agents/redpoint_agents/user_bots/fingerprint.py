"""The digest of an agent's files. Results hold it, so its recipe never changes."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from redpoint_agents.names import file_of
from redpoint_agents.stored.model_files import statistics_beside
from redpoint_agents.user_bots.sources import source_of, with_imports
from redpoint_env.util.files import StrPath


def files_digest(name: StrPath) -> str | None:
    """Of the file that a name stands for, and those that go with it. None of them is run."""
    if (file := file_of(name)) is None:
        return None
    if file.suffix == ".py":
        return _digest(map(source_of, with_imports(file)))
    beside = statistics_beside(file) if file.suffix == ".zip" else Path(f"{file}.data")  # ONNX's.
    return _digest(each.read_bytes() for each in (file, beside) if each and each.is_file())


def _digest(parts: Iterable[bytes]) -> str:
    digests = sorted({hashlib.blake2b(part).digest() for part in parts})
    return hashlib.blake2b(b"".join(digests), digest_size=8).hexdigest()
