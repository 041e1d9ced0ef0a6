"""What version 1 of the benchmark measures. A change to any of it needs a new version."""

from dataclasses import dataclass
from pathlib import Path

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env import AgentLike, Rules

VERSION = 1
DATA = Path(__file__).with_name(f"v{VERSION}")

TASKS = {
    "standard": Rules(),
    "two_players": Rules(players=2),
    "optional_capture": Rules(capture="optional"),
}
REWARDS = ("final", "dense")

NETWORK = "network"  # The task's own copy of `expert`'s network, which is never trained again.
OPPONENTS = ("greedy", "counter", NETWORK)
GIVEAWAY_TASK = "two_players"  # The task in which a response also reads the agent.

# Agents are scored on the deals of this stream, which no environment deals.
STREAM = f"benchmark {VERSION}"
# A run's score is stored as its means over this many equal parts of the deals. That is small enough
# to share, and still lets two results be compared deal for deal.
PARTS = 100
CURVE_POINTS = 10
FIRST_GIVEAWAY_SEED = 1_000_000  # Each run is read in deals of its own, from a later seed.

# A library may insist on finishing its rollout, so the budget may be overrun by this many.
GRACE = 20_000


@dataclass(frozen=True)
class Size:
    """How much is trained and played."""

    seeds: int
    budget: int  # Decisions for each run.
    deals: int  # Against each opponent.
    curve_deals: int  # For each point of a curve but the last.
    giveaway_deals: int  # For each run.


FULL = Size(seeds=5, budget=2_000_000, deals=10_000, curve_deals=500, giveaway_deals=20)
QUICK = Size(seeds=1, budget=100_000, deals=500, curve_deals=100, giveaway_deals=2)


def opponent(name: str, task: str) -> AgentLike:
    """One of OPPONENTS, as it plays in a task."""
    if name == NETWORK:
        return NetworkAgent(Weights.load(DATA / "networks" / f"{task}.safetensors"), NETWORK)
    return f"builtin:{name}"
