"""`benchmark`: share a method's runs between the cores, keep each as it ends, and report."""

import contextlib
import platform
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from redpoint_env.util.checks import flag, shown
from redpoint_env.util.files import StrPath, as_path
from redpoint_training.benchmarking import suite
from redpoint_training.benchmarking.methods import Method, MethodLike, find_method
from redpoint_training.benchmarking.one_run import RunName, train_and_score
from redpoint_training.benchmarking.records import (
    RESULT_FILE,
    Origin,
    ResultRecord,
    RunRecord,
    as_json,
    read_record,
    write_json,
)
from redpoint_training.benchmarking.result import BenchmarkResult, Rival, rivals_named
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.folders import check_empty, library_versions, locked
from redpoint_training.results.progress import progress_bar

_ORIGIN_FILE = "origin.json"


def benchmark(
    method: MethodLike,
    out: StrPath | None = None,
    *,
    name: str | None = None,
    quick: bool = False,
    resume: bool = False,
    against: Iterable[Rival] | Rival | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
) -> BenchmarkResult:
    """Train a method on the benchmark's three tasks, with five seeds each, and score it.

    Args:
        method: A function `learn(task, seed)` that returns an agent, or yields agents as it goes;
            "my_method.py:learn"; or a baseline: "self_play", "ppo_mlp" or "ppo_rank".
        out: A new folder for the result. Only a quick trial may go without.
        name: What the report calls the method. By default, `method`.
        quick: Only try the method, with one seed and a small budget. That is no result.
        resume: Carry on in `out`, keeping the runs that are finished.
        against: Results to compare it with, or their folders. By default, the baselines.
        workers: How many runs at once. Each has one core, and the number never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> def learn(task, seed):
    ...     env = task.batch_env(100)
    ...     env.reset()
    ...     env.step(env.random_actions())
    ...     return "random"
    >>> benchmark(learn, quick=True, workers=1).headline.mean < 0
    True
    """
    size = suite.QUICK if flag("quick", quick) else suite.FULL
    if out is None and (resume or not quick):
        raise ValueError("a benchmark needs a folder to keep its runs in; give it as out")
    if not isinstance(name, str | None):
        raise TypeError(f"name must be text, not {shown(name)}")
    rivals = rivals_named(against, quick)
    found = find_method(method)
    wanted = Origin(
        name=name or found.typed,
        method=found.typed,
        files=found.files,
        benchmark_version=suite.VERSION,
        quick=quick,
        versions=library_versions(),
        platform=platform.platform(),
    )
    pool = Workers(workers, ray, processes=True)
    with _folder_for(out) as folder, pool, _claimed(folder, wanted, flag("resume", resume)):
        runs = _finish_runs(found, size, folder, pool, progress)
        result = BenchmarkResult(ResultRecord(wanted, runs), rivals)
        if out is not None:
            result.save(folder)
    return result


@contextlib.contextmanager
def _folder_for(out: StrPath | None) -> Iterator[Path]:
    """The user's folder, or without one, a temporary folder."""
    if out is None:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
        return
    try:
        yield as_path(out)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"finished runs are kept: resume the benchmark in {out}")
        raise


@contextlib.contextmanager
def _claimed(folder: Path, wanted: Origin, resume: bool) -> Iterator[None]:
    """Hold a folder for a benchmark, if that would neither lose nor mix up any runs."""
    origin_file = folder / _ORIGIN_FILE
    if origin_file.exists():
        read_record(origin_file, Origin)  # It refuses another program's file of that name.
    else:
        check_empty(folder, "a benchmark")
    with locked(folder, "running a benchmark"):
        # A method that failed in its first run has left nothing to lose, so it may be mended.
        if any(folder.glob("run-*.json")) or (folder / RESULT_FILE).exists():
            if not resume:
                advice = "resume it, or choose another folder"
                raise FileExistsError(f"{folder} already holds a benchmark: {advice}")
            _check_unchanged(folder, read_record(origin_file, Origin), wanted)
        write_json(origin_file, as_json(wanted))
        yield


def _check_unchanged(folder: Path, begun: Origin, wanted: Origin) -> None:
    """Refuse to add runs to those of another method, or of another benchmark."""
    if begun.quick != wanted.quick:
        fault = "a quick trial" if begun.quick else "a whole benchmark, not a quick trial"
    elif _without_path(begun.method) != _without_path(wanted.method):
        fault = f"runs of {shown(begun.method)}"
    elif begun.files != wanted.files:
        fault = "runs from before the method's files were changed"
    elif begun.versions != wanted.versions:
        replaced = sorted(begun.versions.items() - wanted.versions.items())
        fault = "runs that were made with " + ", ".join(map(" ".join, replaced))
    else:
        return
    raise ValueError(f"{folder} holds {fault}; put that back, or choose another folder")


def _without_path(method: str) -> str:
    """A method's function and options. Its file may have moved, and the digest knows it again."""
    return method.rpartition(".py")[2]


def _finish_runs(
    method: Method, size: suite.Size, folder: Path, pool: Workers, progress: bool | None
) -> list[RunRecord]:
    """Do the runs that the folder lacks, and return all of them."""
    # Each task comes once before any comes twice, so that a fault in one shows early.
    files = {
        RunName(task, seed): folder / f"run-{task}-{seed}.json"
        for seed in range(size.seeds)
        for task in suite.TASKS
    }
    runs = {name: read_record(file, RunRecord) for name, file in files.items() if file.exists()}
    missing = [name for name in files if name not in runs]
    with progress_bar("benchmark", len(files), progress, initial=len(runs), unit=" runs") as bar:
        finished = pool.map(partial(train_and_score, method, size), missing)
        for name, run in zip(missing, finished, strict=True):
            write_json(files[name], as_json(run))
            runs[name] = run
            bar.update()
    return [runs[name] for name in files]
