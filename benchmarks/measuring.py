"""What the benchmarks share: fresh deals, processor time, and rows of a Markdown table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from scipy import stats

from redpoint_training.arena import Estimate

FRESH_SEED = 2026  # No network, checkpoint or setting was chosen on this seed's deals.
NETWORK = "expert:worlds=0"  # `expert` without its search.


class HasInterval(Protocol):
    """A result with a mean, and the half-width of that mean's 95% interval."""

    @property
    def mean(self) -> float: ...

    @property
    def ci95(self) -> float: ...


class Times(NamedTuple):
    """How long a command took, in seconds.

    Attributes:
        wall: By the clock on the wall, which other work on the machine lengthens.
        processor: The processor time of the command and all its workers.
    """

    wall: float
    processor: float


def figure(result: HasInterval) -> str:
    """A result as the docs write it, such as `−2.56 ± 0.15`."""
    return str(Estimate(result.mean, result.ci95)).replace("-", "−")


def mean_of(samples: Sequence[float]) -> Estimate:
    """The mean of independent samples, with Student's 95% interval."""
    standard_errors = stats.t.ppf(0.975, df=len(samples) - 1)
    return Estimate(sum(samples) / len(samples), standard_errors * stats.sem(samples))


def print_row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*titles: str) -> None:
    """Print the first two lines of a Markdown table."""
    print_row(*titles)
    print("|---" * len(titles) + "|")


def processor_seconds(work: Callable[[], object]) -> float:
    """Call a function, and return the processor time that this process spent on it."""
    began = time.process_time()
    work()
    return time.process_time() - began


def time_python(arguments: Sequence[str], variables: Mapping[str, str] | None = None) -> Times:
    """Run a new Python with these arguments and further environment variables, and time it."""
    environment = {**os.environ, **(variables or {})}
    wall_before = time.perf_counter()
    processor_before = _processor_time_of_children()
    subprocess.run(
        [sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL, check=True
    )
    return Times(
        wall=time.perf_counter() - wall_before,
        processor=_processor_time_of_children() - processor_before,
    )


def time_redpoint(*arguments: str) -> Times:
    """Run the `redpoint` command without its progress bar, and time it."""
    return time_python(["-m", "redpoint_training", *arguments, "--quiet"])


def _processor_time_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system
