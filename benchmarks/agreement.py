"""Check the compiled core against the plain reference, move by move, under every house rule."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from tqdm import tqdm

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from lockstep import compare
from reference import EVERY_RULES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=1_000_000, help="in all, rounded up")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.deals < 1 or options.seed < 0:
        parser.error("--deals must be at least 1, and --seed at least 0")
    if not __debug__:
        parser.error("the checks are assertions, which python -O turns off")
    rng, met = np.random.default_rng(options.seed), Counter[str]()
    for rules in tqdm(EVERY_RULES, unit="rule set", disable=None):
        met += compare(rules, -(-options.deals // len(EVERY_RULES)), rng)
    print(f"The core and the reference agree under all {len(EVERY_RULES)} sets of rules:")
    for name, count in met.items():
        print(f"{count:>12,} {name}")


if __name__ == "__main__":
    main()
