#!/usr/bin/env python3
"""Set up .venv, then train an agent and score it. Arguments go to `redpoint train`.

Runs go to runs/quickstart, runs/quickstart-2 and so on; --resume continues the latest.
"""

import os
import sys

from set_up import hand_over, set_up


def run_folder(number):
    return "runs/quickstart" if number == 1 else f"runs/quickstart-{number}"


def choose_folder(resume):
    """The first folder that is not taken; or to resume, the one before it, if there is one."""
    number = 1
    while os.path.exists(run_folder(number)):
        number += 1
    if resume and number > 1:
        number -= 1
    return run_folder(number)


if __name__ == "__main__":
    set_up()
    folder = choose_folder(resume="--resume" in sys.argv)
    hand_over("redpoint", "train", "--out", folder, *sys.argv[1:])
