"""A tournament as a teacher holds one, and what a limit on a move costs.

    python benchmarks/contest.py [--deals N] [--against CHECKOUT]

It ranks twenty bots in files, of which five fail, mends one, and checks the resumed numbers against
a fresh run. Times are CPU seconds of a command and its workers. With `--against`, it also times
compiled bots beside another checkout of the project. The exit status is 1 if a check fails.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
BOT = """import os, time
{top}
class Bot:
    def act(self, view):
        if view.turn > 8 and len(view.table) > 9:
            {fault}
        return max(view.legal_actions, key=lambda card: view.gain(card) + card * {style} % 7)
"""
FAULTS = {
    "typo": {"top": "def broken(:"},
    "raises": {"fault": "view.table[99]"},
    "illegal": {"fault": "return view.unseen[0]"},
    "hangs": {"fault": "time.sleep(3600)"},
    "exits": {"fault": "os._exit(0)"},
}
WORKING = 15
TURNS = 3  # Each timing is the quickest of so many, taken in turn with its peer's.


class Run(NamedTuple):
    status: int
    result: dict[str, Any]
    notes: str
    seconds: float


def write_bot(name: str, style: int, top: str = "", fault: str = "pass") -> str:
    Path(f"{name}.py").write_text(BOT.format(top=top, fault=fault, style=style))
    return f"{name}.py"


def redpoint(line: str, checkout: Path = ROOT) -> Run:
    paths = os.pathsep.join(str(checkout / folder) for folder in ("", "agents", "training"))
    command = [sys.executable, "-m", "redpoint_training", *line.split(), "--json", "--quiet"]
    before = os.times()
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": paths}
    )
    after = os.times()
    if not done.stdout:
        sys.exit(done.stderr)
    seconds = after.children_user - before.children_user
    seconds += after.children_system - before.children_system
    return Run(done.returncode, json.loads(done.stdout), done.stderr.strip(), seconds)


def numbers(run: Run) -> object:
    cells = [cell | {"seconds_per_decision": None} for cell in run.result["table"]]
    return run.result["ranking"], cells, run.result["failures"]


def contest(deals: int) -> bool:
    bots = [write_bot(f"bot{style}", style) for style in range(WORKING)]
    bots += [write_bot(name, WORKING, **parts) for name, parts in FAULTS.items()]
    line = f"tournament {' '.join(bots)} --deals {deals} --move-seconds 2"
    first = redpoint(f"{line} --out board")
    print(f"{len(first.result['ranking'])} of {len(bots)} ranked in {first.seconds:.0f} s")
    for failure in first.result["failures"]:
        print(f"  {failure['agent']} {failure['error']}")
    write_bot("raises", WORKING)
    resumed = redpoint(f"{line} --out board")
    fresh = redpoint(line)
    print(f"with one mended, {resumed.seconds:.0f} s; a fresh run takes {fresh.seconds:.0f} s")
    print(resumed.notes)
    is_same = numbers(resumed) == numbers(fresh)
    print(f"the same numbers as the fresh run: {is_same}")
    failed = {failure["agent"] for failure in first.result["failures"]}
    return is_same and first.status == 1 and failed == {f"{name}.py" for name in FAULTS}


def speed_ratio(ours: tuple[str, Path], peers: tuple[str, Path]) -> float:
    turns = [(redpoint(*ours).seconds, redpoint(*peers).seconds) for _ in range(TURNS)]
    our_seconds, their_seconds = map(min, zip(*turns, strict=True))
    print(f"{ours[0]}: {our_seconds:.1f} s, beside {their_seconds:.1f} s")
    return their_seconds / our_seconds


def limit(deals: int) -> bool:
    line = f"tournament {write_bot('plain', 0)} --vs greedy --deals {deals} --workers 1"
    ratio = speed_ratio((f"{line} --move-seconds 2", ROOT), (line, ROOT))
    print(f"under a limit, a Python bot keeps {ratio:.2f} of its speed, start-up included")
    return ratio >= 0.8


def compiled(deals: int, checkout: Path) -> bool:
    ratios = []
    for agents in ("eval counter", "tournament counter greedy"):
        line = f"{agents} --deals {deals} --workers 1"
        ratios.append(speed_ratio((line, ROOT), (line, checkout)))
        print(f"that is {ratios[-1]:.2f} times the other checkout's speed")
    return min(ratios) >= 0.95


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=128, help="for each pairing of the contest")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    options = parser.parse_args()
    checkout = options.against and options.against.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        checks = [contest(options.deals), limit(100 * options.deals)]
        if checkout:
            checks.append(compiled(500 * options.deals, checkout))
        os.chdir(ROOT)
    return 0 if all(checks) else 1


if __name__ == "__main__":
    sys.exit(main())
