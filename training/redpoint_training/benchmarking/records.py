"""The stored form of a benchmark: how it was made, and what each run came to."""

import json
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from redpoint_env.util.files import decode, write_atomically
from redpoint_env.util.formats import Format
from redpoint_training.benchmarking import suite

BENCHMARK = Format("benchmark")
RESULT_FILE = "result.json"

_LARGEST_FILE = 1 << 24
_Stored = TypeVar("_Stored")
_Points = Annotated[float, Meta(ge=-1000, le=1000)]  # The bounds also refuse NaN.
_Width = Annotated[float, Meta(ge=0, le=1000)]
_Count = Annotated[int, Meta(ge=0)]
_PartMeans = Annotated[list[_Points], Meta(min_length=suite.PARTS, max_length=suite.PARTS)]


class Origin(Struct, frozen=True):
    """Which method was run, on what."""

    name: str
    method: str  # As it was typed; for a function, its name.
    files: str | None  # A digest of the method's file, and of the user's files that it imports.
    benchmark_version: int
    quick: bool
    versions: dict[str, str]  # Of Python and the libraries.
    platform: str


class CurvePoint(Struct, frozen=True):
    """An agent's strength against the network, part of the way through a run."""

    decisions: _Count
    seconds: Annotated[float, Meta(ge=0)]  # Of training, less those of scoring.
    mean: _Points
    ci95: _Width


class GiveawayScore(Struct, frozen=True):
    """What a response that reads an agent gains from it."""

    mean: _Points
    ci95: _Width


class RunRecord(Struct, frozen=True):
    """What one task with one seed came to."""

    task: str
    seed: int
    curve: Annotated[list[CurvePoint], Meta(min_length=1)]  # The last point is the final agent's.
    scores: dict[str, _PartMeans]  # By opponent.
    no_points_rate: Annotated[float, Meta(ge=0, le=1)]  # Against the network.
    giveaway: GiveawayScore | None  # None in other tasks, and for an agent too slow to read.


class ResultRecord(Struct, frozen=True):
    """A whole result. The figures of a report all follow from it."""

    origin: Origin
    runs: list[RunRecord]


def as_json(record: Struct) -> dict[str, Any]:
    """A record as plain values, under the heading of its format."""
    heading = {"format": f"redpoint-{BENCHMARK.name}", "format_version": BENCHMARK.version}
    return heading | dict(msgspec.to_builtins(record))


def write_json(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps(content, ensure_ascii=False, allow_nan=False)
    write_atomically(path, text + "\n")


def read_record(path: Path, kind: type[_Stored]) -> _Stored:
    """The record in a JSON file. A file that holds no such record is a ValueError."""
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{path} is over {_LARGEST_FILE:,} bytes, so it is no benchmark's file")
    try:
        content = json.loads(decode(path.read_bytes())[0])
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(content, dict) or content.get("format") != f"redpoint-{BENCHMARK.name}":
        raise ValueError(f"{path} was not written by redpoint benchmark")
    content = BENCHMARK.upgraded(content, content.get("format_version"), path)
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"{path} is damaged: {error}") from None
