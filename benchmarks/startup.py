"""Seconds from starting Python to the first reset, with a cold and a warm compile cache."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

_LIBRARIES = "import numba, pettingzoo"
_FIRST_RESET = "from redpoint_env import redpoint_v0; redpoint_v0.env().reset(seed=0)"


class Startup(NamedTuple):
    libraries: float
    warm: float
    cold: float


def children_cpu_time() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(repeats: int = 5, clock: Callable[[], float] = time.perf_counter) -> Startup:
    def seconds(code: str) -> float:
        start, environment = clock(), os.environ | {"NUMBA_CACHE_DIR": cache}
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)
        return clock() - start

    with tempfile.TemporaryDirectory() as cache:
        cold = seconds(_FIRST_RESET)
        pairs = [(seconds(_LIBRARIES), seconds(_FIRST_RESET)) for _ in range(repeats)]
    libraries, warm = map(statistics.median, zip(*pairs, strict=True))
    return Startup(libraries, warm, cold)


if __name__ == "__main__":
    libraries, warm, cold = measure()
    print(f"importing numba and pettingzoo alone {libraries:6.2f} s")
    print(f"first reset, warm cache              {warm:6.2f} s")
    print(f"first reset, cold cache              {cold:6.2f} s")
