"""Pressing Ctrl-C at any line of the code that writes files."""

import contextlib
import random
import sys

WRITERS = (
    "files.py",
    "writer.py",
    "journal.py",
    "folder.py",
    "state.py",
    "recording.py",
    "generation.py",
)


def interrupted(work, line=None):
    """Press Ctrl-C at a numbered line of the code that writes, and count the lines that ran."""
    count = 0

    def trace(frame, event, _):
        nonlocal count
        file = frame.f_code.co_filename
        if not (file.endswith(WRITERS) and "redpoint_" in file):
            return None
        count += event == "line"
        if count == line and event == "line":
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            work()
    finally:
        sys.settrace(None)
    return count


def moments(work, count):
    return random.Random(0).choices(range(1, interrupted(work) + 1), k=count)
