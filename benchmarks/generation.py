"""The cost of making a data set, beside that of the agent's network alone."""

import tempfile
import time

from redpoint_env import BatchEnv
from redpoint_training import generate

AGENT, DECISIONS = "expert:worlds=0", 1_000_000


def network_seconds() -> float:
    """Asking for the agent's values in as many positions of its own play."""
    batch, seconds = BatchEnv(1000, seed=0, threads=1), 0.0
    batch.reset()
    batch.values_of(AGENT)  # It compiles.
    for _ in range(DECISIONS // batch.num_envs):
        began = time.process_time()
        values = batch.values_of(AGENT)
        seconds += time.process_time() - began
        batch.step(values.argmax(axis=1))
    return seconds


def main() -> None:
    generate(AGENT, 100, values=True)  # It compiles.
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        generate(AGENT, DECISIONS, values=True, out=folder, workers=1)
        seconds = time.process_time() - began
    ratio = seconds / network_seconds()
    print(f"{DECISIONS:,} decisions with values: {seconds:.1f} CPU s, {ratio:.2f} × the network's")


if __name__ == "__main__":
    main()
