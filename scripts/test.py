#!/usr/bin/env python3
"""Set up .venv, then run the tests on up to four cores. Arguments go to pytest."""

import os
import sys

from set_up import ROOT, hand_over, set_up

if __name__ == "__main__":
    set_up(extra="test", module="xdist")
    os.chdir(ROOT)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # The processes have a core each.
    in_parallel = ["--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]
    hand_over("python", "-m", "pytest", *in_parallel, *sys.argv[1:])
