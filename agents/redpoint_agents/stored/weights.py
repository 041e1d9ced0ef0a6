"""A trained network on disk: safetensors, with a JSON description under the key "redpoint"."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from redpoint_agents.kernels import network, ranks
from redpoint_env import FEATURE_SCALES, Rules, __version__
from redpoint_env.compiler.intrinsics import LANES
from redpoint_env.game.encodings import CARDS, ENCODERS
from redpoint_env.game.rules import as_rules
from redpoint_env.util.checks import one_of, shown
from redpoint_env.util.files import StrPath, as_path, write_atomically
from redpoint_env.util.formats import Format

DESCRIPTION = "redpoint"  # One key, because safetensors writes several in no fixed order.
_LENGTH_BYTES = 8
# What a network may read of each legal card, and what it divides each input by.
FEATURES, RANKS = "features", "ranks"
SCALES = {FEATURES: FEATURE_SCALES, RANKS: ranks.SCALES}

Tensors = dict[str, np.ndarray]


def _name_inputs(content: tuple[Tensors, dict[str, Any]]) -> tuple[Tensors, dict[str, Any]]:
    """Version 1 had one kind of row, and its first files had one encoding."""
    return content[0], {"encoding": CARDS, "rows": FEATURES} | content[1]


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


def described(kind: Format, **facts: Any) -> str:
    """What a file keeps under the key DESCRIPTION."""
    heading = {"format": kind.name, "format_version": kind.version, "package_version": __version__}
    return json.dumps(heading | facts)


def save_tensors(path: StrPath, tensors: Tensors, kind: Format, **facts: Any) -> None:
    write_atomically(path, safetensors.numpy.save(tensors, {DESCRIPTION: described(kind, **facts)}))


def load_tensors(path: StrPath, kind: Format) -> tuple[Tensors, dict[str, Any]]:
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

    def save(self, path: StrPath) -> None:
        reads = {"encoding": CARDS, "observation_version": ENCODERS[CARDS].version}
        save_tensors(path, self.tensors, POLICY, rules=asdict(self.rules), **reads, rows=self.rows)

    @classmethod
    def load(cls, path: StrPath) -> "Weights":
        tensors, description = load_tensors(path, POLICY)
        reads = description.get("encoding"), description.get("observation_version")
        if reads != (CARDS, ENCODERS[CARDS].version):
            raise CheckpointError(
                f"{path} needs observation version {shown(reads[1])} of the encoding "
                f"{shown(reads[0])}, which this release's networks lack: upgrade redpoint-env"
            )
        tensors = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
        try:
            return cls(tensors, as_rules(description.get("rules")), description.get("rows", ""))
        except (ValueError, TypeError) as error:
            raise CheckpointError(f"{path} is damaged: {error}") from None

    def packed(self, worlds: int, temperature: float = 0) -> np.ndarray:
        """The flat array that kernels/network.py reads."""
        padding = -self.width % LANES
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
        size = sum(part.size for part in parts)
        room = np.empty(size + network.HEADER, np.float32)
        start = -room.ctypes.data // room.itemsize % network.HEADER  # On a cache line.
        flat = np.concatenate([part.ravel() for part in parts], out=room[start : start + size])
        fields = [network.SIZE, network.WIDTH, network.BLOCKS, network.WORLDS, network.INPUTS]
        flat.view(np.int32)[fields] = size, self.width + padding, self.blocks, worlds, len(first)
        flat[network.TEMPERATURE] = temperature
        return flat
