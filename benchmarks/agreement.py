"""Check the compiled core against the plain reference, move by move, under every house rule.

It gives the count of deals in docs/rules.md. The tests make the same check on fewer deals.
"""

import argparse
import math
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

    rng = np.random.default_rng(options.seed)
    deals_each = math.ceil(options.deals / len(EVERY_RULES))
    cases_met = Counter[str]()
    for rules in tqdm(EVERY_RULES, unit="rule set", disable=None):
        cases_met += compare(rules, deals_each, rng)

    print(f"The core and the reference agree under all {len(EVERY_RULES)} sets of rules:")
    for case, count in cases_met.items():
        print(f"{count:>12,} {case}")


if __name__ == "__main__":
    main()
