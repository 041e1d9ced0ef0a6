"""The checks that CI leans on can fail."""

import shutil
import subprocess
import sys
from pathlib import Path

from processes import python

STRAY = """
import numpy as np
from redpoint_env.compiler import compiled
from redpoint_env.core.rules.state import DEAL

@compiled
def pile(deals, seat):
    return deals[0].piles[seat]
for seat in 4, -1:
    try:
        pile(np.zeros(2, DEAL), seat)
    except IndexError:
        print("caught")
"""
BRANCH = """
from redpoint_env.compiler import compiled, reach

@compiled(inline=True)
def usual():
    return 1
@compiled
def rare():
    return 2
@compiled
def either(is_rare):
    return rare() if is_rare else usual()
either(False)
print([name for name in reach.never_run() if name.startswith("branch")])
"""
SKIPPING = """
import pytest
def test_extra():
    pytest.importorskip("no_such_library")
def test_gpu():
    pytest.skip("needs a GPU")
"""


def test_with_bounds_checks_a_stray_index_raises_though_the_plain_build_is_cached(tmp_path):
    (tmp_path / "stray.py").write_text(STRAY)
    assert python("import stray", tmp_path, NUMBA_BOUNDSCHECK="0") == ""
    assert python("import stray", tmp_path, NUMBA_BOUNDSCHECK="1").split() == ["caught"] * 2


def test_with_bounds_checks_it_is_known_what_never_ran_even_from_the_cache(tmp_path):
    (tmp_path / "branch.py").write_text(BRANCH)
    for _ in range(2):
        assert python("import branch", tmp_path, NUMBA_BOUNDSCHECK="1") == "['branch.rare']"


def test_a_test_that_lacks_an_extra_is_listed_and_may_not_skip_a_second_time(tmp_path):
    def pytest(*arguments):
        command = [sys.executable, "-m", "pytest", "--disable-warnings", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_it.py").write_text(SKIPPING)
    assert " 2 skipped in " in pytest("--list-skips=skipped")
    assert " 1 failed in " in pytest("--no-skips", "@skipped")
