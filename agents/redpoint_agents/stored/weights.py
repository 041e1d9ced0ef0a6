"""A trained network on disk: safetensors, with a JSON description under the key "redpoint"."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from redpoint_agents.kernels import history, network, ranks
from redpoint_env import FEATURE_SCALES, Rules, __version__
from redpoint_env.compiler.intrinsics import LANES
from redpoint_env.game.encodings import CARDS, ENCODERS
from redpoint_env.game.rules import as_rules
from redpoint_env.util.checks import one_of, shown
from redpoint_env.util.files import StrPath, as_path, write_atomically
from redpoint_env.util.formats import Format

DESCRIPTION = "redpoint"  # One key, because safetensors writes several in no fixed order.
_LENGTH_BYTES = 8  # A safetensors file begins with its header's length, and then that JSON.
_CACHE_LINE_BYTES = 64

# The kinds of row that a network may read for each legal card, and what it divides each input by.
FEATURES = "features"
RANKS = "ranks"
HISTORY = "ranks and history"
SCALES = {FEATURES: FEATURE_SCALES, RANKS: ranks.SCALES, HISTORY: history.SCALES}

Tensors = dict[str, np.ndarray]
Stored = tuple[Tensors, dict[str, Any]]  # What a file holds: its tensors and its description.


def _name_inputs(stored: Stored) -> Stored:
    """Migrate version 1, which had one kind of row, and in its first files one encoding."""
    tensors, description = stored
    return tensors, {"encoding": CARDS, "rows": FEATURES} | description


POLICY = Format("policy", (_name_inputs,))


class CheckpointError(ValueError):
    """A stored policy or training state that cannot be used, and why.

    >>> from pathlib import Path
    >>> from redpoint_agents import make
    >>> _ = Path("notes.txt").write_text("no policy")
    >>> try:
    ...     make("notes.txt")
    ... except CheckpointError:
    ...     print("refused")
    refused
    """


def described(kind: Format, **facts: object) -> str:
    """The JSON that a file keeps under the key DESCRIPTION."""
    heading = {"format": kind.name, "format_version": kind.version, "package_version": __version__}
    return json.dumps(heading | facts)


def save_tensors(path: StrPath, tensors: Tensors, kind: Format, **facts: object) -> None:
    """Write a file of this kind. The facts go into its description."""
    metadata = {DESCRIPTION: described(kind, **facts)}
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def load_tensors(path: StrPath, kind: Format) -> Stored:
    """The tensors and description of a file of this kind, in this version or an older one."""
    path = as_path(path)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            description = read_description(path, file.metadata() or {}, kind)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        with open(path, "rb") as raw:
            starts_well = raw.read(_LENGTH_BYTES + 1)[_LENGTH_BYTES:] in (b"", b"{")
        fault = "is truncated or damaged" if starts_well else "is not a safetensors file"
        raise CheckpointError(f"{path} {fault} ({error})") from None
    try:
        return kind.upgraded((tensors, description), description.get("format_version"), path)
    except (ValueError, TypeError) as error:
        raise CheckpointError(str(error)) from None


def read_description(path: StrPath, metadata: dict[str, str], kind: Format) -> dict[str, Any]:
    """The description in a file's metadata, if the file is of this kind."""
    try:
        description = json.loads(metadata[DESCRIPTION])
        found = description["format"]
    except (KeyError, TypeError, ValueError):
        raise CheckpointError(f"{path} is not a Red Point {kind.name}") from None
    if found != kind.name:
        raise CheckpointError(f"{path} holds a {shown(found)}, not a Red Point {kind.name}")
    return dict(description)


def tensor_shapes(inputs: int, width: int, blocks: int) -> dict[str, tuple[int, ...]]:
    """A network's tensors, named as in the state dict of `CardNetwork`."""
    shapes = {"scales": (inputs,), "first.weight": (width, inputs), "first.bias": (width,)}
    for block in range(blocks):
        shapes[f"blocks.{block}.context.weight"] = (width, width)
        shapes[f"blocks.{block}.context.bias"] = (width,)
        shapes[f"blocks.{block}.card.weight"] = (width, width)
    return shapes | {"head.weight": (1, width)}


def padded_for_history(matrix: np.ndarray) -> np.ndarray:
    """A first layer's matrix for RANKS, with zeros for the inputs that HISTORY adds."""
    return np.pad(matrix, ((0, 0), (0, history.WIDTH - ranks.WIDTH)))


@dataclass(frozen=True)
class Weights:
    """A card-shared network's tensors, the rules that it learned under, and the rows it reads."""

    tensors: Tensors
    rules: Rules
    rows: str = FEATURES

    def __post_init__(self) -> None:
        shapes = {name: tensor.shape for name, tensor in self.tensors.items()}
        inputs = len(SCALES[one_of("rows", self.rows, list(SCALES))])
        if "first.bias" not in shapes or shapes != tensor_shapes(inputs, self.width, self.blocks):
            raise ValueError("its tensors are not those of a card-shared network")
        if not 0 < self.width <= network.MAX_WIDTH:
            raise ValueError(f"its width is {self.width}, and must be 1 to {network.MAX_WIDTH}")
        if not all(np.isfinite(tensor).all() for tensor in self.tensors.values()):
            raise ValueError("some of its weights are not finite")
        if not (self.tensors["scales"] > 0).all():
            raise ValueError("its scales are not all positive")

    @property
    def width(self) -> int:
        return self.tensors["first.bias"].size

    @property
    def blocks(self) -> int:
        return sum(name.endswith(".card.weight") for name in self.tensors)

    def rescaled(self, factor: float) -> "Weights":
        """The same policy, with every score multiplied by a positive factor."""
        head = self.tensors["head.weight"] * factor
        return replace(self, tensors=self.tensors | {"head.weight": head})

    def with_history(self) -> "Weights":
        """The same policy on HISTORY rows, if it reads RANKS. It ignores the new inputs."""
        if self.rows != RANKS:
            return self
        changed = {
            "first.weight": padded_for_history(self.tensors["first.weight"]),
            "scales": np.array(SCALES[HISTORY], np.float32),
        }
        return Weights(self.tensors | changed, self.rules, HISTORY)

    def save(self, path: StrPath) -> None:
        """Write a policy file."""
        save_tensors(
            path,
            self.tensors,
            POLICY,
            rules=asdict(self.rules),
            encoding=CARDS,
            observation_version=ENCODERS[CARDS].version,
            rows=self.rows,
        )

    @classmethod
    def load(cls, path: StrPath) -> "Weights":
        """Read a policy file. One that cannot be used is a `CheckpointError`."""
        tensors, description = load_tensors(path, POLICY)
        encoding = description.get("encoding")
        version = description.get("observation_version")
        if encoding != CARDS or version != ENCODERS[CARDS].version:
            raise CheckpointError(
                f"{path} needs observation version {shown(version)} of the encoding "
                f"{shown(encoding)}, which this release's networks lack: upgrade redpoint-env"
            )
        tensors = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
        try:
            return cls(tensors, as_rules(description.get("rules")), description.get("rows", ""))
        except (ValueError, TypeError) as error:
            raise CheckpointError(f"{path} is damaged: {error}") from None

    def packed(self, worlds: int, temperature: float = 0) -> np.ndarray:
        """The flat array that kernels/network.py reads, with a search's and a draw's settings."""
        padding = -self.width % LANES  # Compiled code works on LANES units at a time.
        tensors = {name: tensor.astype(np.float32) for name, tensor in self.tensors.items()}
        first = (tensors["first.weight"] / tensors["scales"]).T
        parts = [
            np.zeros(network.HEADER, np.float32),
            np.pad(tensors["first.bias"], (0, padding)),
            np.pad(first, ((0, 0), (0, padding))),
        ]
        for block in range(self.blocks):
            for name in ("context.bias", "context.weight", "card.weight"):
                parts.append(np.pad(tensors[f"blocks.{block}.{name}"].T, (0, padding)))
        parts.append(np.pad(tensors["head.weight"][0], (0, padding)))
        flat = _aligned_array(sum(part.size for part in parts))
        np.concatenate([part.ravel() for part in parts], out=flat)

        header = flat.view(np.int32)
        header[network.SIZE] = len(flat)
        header[network.WIDTH] = self.width + padding
        header[network.BLOCKS] = self.blocks
        header[network.WORLDS] = worlds
        header[network.INPUTS] = len(first)
        flat[network.TEMPERATURE] = temperature
        return flat


def _aligned_array(size: int) -> np.ndarray:
    """An empty float32 array that starts on a cache line."""
    buffer = np.empty(size + _CACHE_LINE_BYTES, np.float32)
    bytes_to_next_line = -buffer.ctypes.data % _CACHE_LINE_BYTES
    start = bytes_to_next_line // buffer.itemsize
    return buffer[start : start + size]
