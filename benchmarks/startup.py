"""Seconds from starting Python to the first reset, with a cold and a warm compile cache."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

_LIBRARIES = "import numba, pettingzoo"
_FIRST_RESET = "from redpoint_env import redpoint_v0; redpoint_v0.env().reset(seed=0)"


class Startup(NamedTuple):
    libraries: float
    warm: float
    cold: float


def _seconds(code: str, cache: str) -> float:
    start = time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    return time.perf_counter() - start


def measure(repeats: int = 5) -> Startup:
    with tempfile.TemporaryDirectory() as cache:
        cold = _seconds(_FIRST_RESET, cache)
        pairs = [
            (_seconds(_LIBRARIES, cache), _seconds(_FIRST_RESET, cache)) for _ in range(repeats)
        ]
    libraries, warm = map(statistics.median, zip(*pairs, strict=True))
    return Startup(libraries, warm, cold)


if __name__ == "__main__":
    libraries, warm, cold = measure()
    print(f"importing numba and pettingzoo alone {libraries:6.2f} s")
    print(f"first reset, warm cache              {warm:6.2f} s")
    print(f"first reset, cold cache              {cold:6.2f} s")
