"""A pytest plugin that fails a run in which some compiled function never ran with bounds checks.

    NUMBA_BOUNDSCHECK=1 python -m pytest -p tests.reach

It sees one process, so a function that only workers or subprocesses run counts as missed.
"""

import importlib
import pkgutil

import numba
import pytest

from redpoint_env.compiler import choice, reach

PACKAGES = ("redpoint_env", "redpoint_agents", "redpoint_training")
MISSED = pytest.StashKey[list[str]]()


def import_compiled_modules():
    """Those that no test has imported count too."""
    for package in map(importlib.import_module, PACKAGES):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if {"core", "kernels"} & set(found.name.split(".")):
                importlib.import_module(found.name)


def pytest_configure(config):
    if choice.IS_STOCK or not numba.config.BOUNDSCHECK or config.getoption("numprocesses", None):
        raise pytest.UsageError("this needs NUMBA_BOUNDSCHECK=1, our compiler and one process")


def pytest_sessionfinish(session):
    import_compiled_modules()
    missed = [name for name in reach.never_run() if name.startswith(PACKAGES)]
    session.config.stash[MISSED] = missed
    if missed and session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    missed = config.stash[MISSED]
    terminalreporter.section(f"{len(missed)} compiled functions never ran with bounds checks")
    for name in missed:
        terminalreporter.line(name)
