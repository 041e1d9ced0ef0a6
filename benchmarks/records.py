"""How quickly records are read, and a data set is made: the figures in docs/records.md."""

import argparse
import tempfile
from pathlib import Path

from measuring import NETWORK, processor_seconds

from redpoint_env.records import read_records
from redpoint_training import evaluate, generate


def print_reading_speed(deals: int, folder: Path) -> None:
    """Time the reading of a gzip file, in which each game is parsed and replayed."""
    path = folder / "games.jsonl.gz"
    games = evaluate("greedy", "random", deals, record=path, workers=1, progress=False).games

    def read() -> int:
        return sum(1 for _ in read_records(path))

    games_read = read()  # This also loads the compiled code.
    seconds = processor_seconds(read)
    print(f"read {games_read:,} of {games:,} games, at {games / seconds:,.0f} a second")


def print_generation_time(decisions: int, folder: Path) -> None:
    """Time the making of a data set on disk, with the values of `expert`'s network."""
    generate(NETWORK, 100, values=True)  # So that loading the code is not timed.
    settings = {"values": True, "out": folder / "data", "workers": 1, "progress": False}
    seconds = processor_seconds(lambda: generate(NETWORK, decisions, **settings))
    print(f"generated {decisions:,} decisions with values in {seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=5000, help="to record and read")
    parser.add_argument("--decisions", type=int, default=1_000_000, help="to generate")
    options = parser.parse_args()
    print("By processor time, on one core:")
    with tempfile.TemporaryDirectory() as folder:
        print_reading_speed(options.deals, Path(folder))
        print_generation_time(options.decisions, Path(folder))


if __name__ == "__main__":
    main()
