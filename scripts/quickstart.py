#!/usr/bin/env python3
"""Set up .venv, then train an agent and score it. Arguments go to `redpoint train`.

Runs go to runs/quickstart, runs/quickstart-2 and so on; --resume continues the latest.
"""

import os
import sys

from set_up import hand_over, set_up

if __name__ == "__main__":
    set_up()
    runs = ["runs/quickstart"]
    while os.path.exists(runs[-1]):
        runs.append(f"runs/quickstart-{len(runs) + 1}")
    if "--resume" in sys.argv and len(runs) > 1:
        runs.pop()
    hand_over("redpoint", "train", "--out", runs[-1], *sys.argv[1:])
