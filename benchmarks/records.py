"""Stream a million records, and show that memory stays flat.

    python benchmarks/records.py [--records N]

The file is gzip, and holds 10,000 different games over and over. The reader remembers no game, so
each line is parsed and replayed through the rules afresh. It reads in a process of its own, whose
peak memory owes nothing to making the file.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from redpoint_env.records import read_records
from redpoint_training import evaluate

DIFFERENT_GAMES = 10_000
SEATS = 4
MOST_GROWTH = 2.0  # MiB. A million of even the smallest Python objects would take 30.


def write_file(folder: Path, records: int) -> Path:
    part, whole = folder / "part.jsonl.gz", folder / "games.jsonl.gz"
    deals = DIFFERENT_GAMES // SEATS
    evaluate("greedy", vs="random", deals=deals, record=part, workers=1, progress=False)
    with whole.open("wb") as file:
        for _ in range(records // DIFFERENT_GAMES):
            file.write(part.read_bytes())
    return whole


def peak_mib() -> float:
    """Linux's `ru_maxrss` starts at the parent's peak, which would hide any growth below it."""
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def stream(path: Path, marks: set[int]) -> list[tuple[int, float, float]]:
    """The CPU seconds and the peak memory at each mark, timed from the first record."""
    records, rows = read_records(path), []
    next(records)
    start = time.process_time()
    for count, _ in enumerate(records, 2):
        if count in marks:
            rows.append((count, time.process_time() - start, peak_mib()))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=1_000_000, help="(default: %(default)s)")
    records = parser.parse_args().records
    if records < 1 or records % DIFFERENT_GAMES:
        parser.error(f"--records must be a multiple of {DIFFERENT_GAMES}")
    marks = {records // 10**power for power in range(4)}
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawn) as reader:
        path = write_file(Path(folder), records)
        print(f"{path.stat().st_size / records:.0f} bytes a record, as gzip")
        rows = reader.submit(stream, path, marks).result()
    print("  records  CPU seconds  peak MiB")
    for count, seconds, peak in rows:
        print(f"{count:9,}  {seconds:11.1f}  {peak:8.1f}")
    (count, seconds, peak), first_peak = rows[-1], rows[0][2]
    print(f"{count / seconds:,.0f} records a CPU second; peak memory {peak - first_peak:+.1f} MiB")
    if count != records or peak - first_peak > MOST_GROWTH:
        sys.exit("the records did not all stream in flat memory")


if __name__ == "__main__":
    main()
