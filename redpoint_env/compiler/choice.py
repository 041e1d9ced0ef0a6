"""Which compiler runs: our quicker pipeline, or Numba's stock one. Both give the same results."""

import os

import numba
from numba import config

# The releases of Numba that our pipeline has been tested with.
OLDEST_TESTED = (0, 63)
NEWEST_TESTED = (0, 68)

# Numba's switches that change how code is built, and their defaults. Our pipeline ignores these.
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
    """The value of one of Numba's switches, or None if this release lacks it."""
    return getattr(config, name, None)


def _is_tested_release() -> bool:
    release = numba.version_info.short
    if None in release:  # Numba could not parse its own version.
        return False
    return OLDEST_TESTED <= release <= NEWEST_TESTED


def _has_default_switches() -> bool:
    """Whether the user has left alone every switch that our pipeline would ignore."""
    if config.OPT.is_opt_max:  # NUMBA_OPT=max compares as equal to the default.
        return False
    defaults = _BUILD_SWITCHES | _REPORT_SWITCHES
    return all(_switch(name) == default for name, default in defaults.items())


def _wants_stock() -> bool:
    asked = os.environ.get("REDPOINT_COMPILER", "")
    if asked not in ("", "stock"):
        raise ValueError(f"REDPOINT_COMPILER must be 'stock' or empty, not {asked!r}")
    return asked == "stock" or not _is_tested_release() or not _has_default_switches()


IS_STOCK = _wants_stock()


def build_settings() -> tuple[object, ...]:
    """What, besides a function and the processor, decides its machine code."""
    switches = tuple(_switch(name) for name in (*_BUILD_SWITCHES, *_SHARED_SWITCHES))
    return numba.__version__, IS_STOCK, switches
