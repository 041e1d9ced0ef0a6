"""How long a new Python takes to its first result, with an empty compile cache and with a full one.

It gives the compile times in docs/speed.md.
"""

import argparse
import tempfile

from measuring import Times, print_heading, print_row, time_python

# The arguments that Python is run with.
COMMANDS = {
    "imports": ["-c", "import numba, pettingzoo"],
    "reset": ["-c", "from redpoint_env import redpoint_v0; redpoint_v0.env().reset(seed=0)"],
    "eval": ["-m", "redpoint_training", "eval", "greedy", "--vs", "random", "--quiet"],
    "expert": [
        "-c",
        "from redpoint_agents import make; from redpoint_env import Game;"
        "make('expert').act(Game(seed=0).view())",
    ],
}


def time_from_an_empty_cache(name: str, runs: int) -> list[Times]:
    """Run a command several times. The first run compiles, and the others find the cache full."""
    with tempfile.TemporaryDirectory() as cache:
        return [time_python(COMMANDS[name], {"NUMBA_CACHE_DIR": cache}) for _ in range(runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    options = parser.parse_args()
    print_heading("command", "processor time with an empty cache", "with a full one")
    for name in options.only:
        empty, full = time_from_an_empty_cache(name, runs=2)
        print_row(name, f"{empty.processor:.1f} s", f"{full.processor:.1f} s")


if __name__ == "__main__":
    main()
