"""Which compiler runs: our quicker pipeline, or Numba's stock one. Both give the same results."""

import os

import numba
from numba import config

# The releases of Numba that our pipeline has been tested with.
OLDEST_TESTED = (0, 63)
NEWEST_TESTED = (0, 68)

# Numba's switches that change how code is built, and their defaults. Our pipeline fixes these.
_BUILD_SWITCHES: dict[str, object] = {
    "OPT": 3,
    "DEBUGINFO_DEFAULT": 0,
    "EXTEND_VARIABLE_LIFETIMES": 0,
    "DEBUG_NRT": 0,
    "LLVM_REFPRUNE_PASS": 1,
}
# Those that report on stages which our pipeline leaves out.
_REPORT_SWITCHES = {
    "DUMP_FUNC_OPT": 0,
    "LLVM_PASS_TIMINGS": 0,
    "DEBUG_PRINT_BEFORE": "none",
    "DEBUG_PRINT_AFTER": "none",
    "DEBUG_PRINT_WRAP": "none",
}
# Those that change the code, and that both compilers follow.
_SHARED_SWITCHES = ("BOUNDSCHECK", "FULL_TRACEBACKS", "LOOP_VECTORIZE", "SLP_VECTORIZE")


def _switch(name: str) -> object:
    return getattr(config, name, None)


def _wants_stock() -> bool:
    asked = os.environ.get("REDPOINT_COMPILER", "")
    if asked not in ("", "stock"):
        raise ValueError(f"REDPOINT_COMPILER must be 'stock' or empty, not {asked!r}")
    release = numba.version_info.short
    if asked or None in release or not OLDEST_TESTED <= release <= NEWEST_TESTED:
        return True
    defaults = _BUILD_SWITCHES | _REPORT_SWITCHES
    return config.OPT.is_opt_max or any(_switch(name) != defaults[name] for name in defaults)


IS_STOCK = _wants_stock()


def build_settings() -> tuple[object, ...]:
    """What, besides a function and the processor, decides its machine code."""
    switches = tuple(map(_switch, (*_BUILD_SWITCHES, *_SHARED_SWITCHES)))
    return numba.__version__, IS_STOCK, switches
