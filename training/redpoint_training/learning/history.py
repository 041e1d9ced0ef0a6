"""What each round of a run came to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Checkpoint:
    """A round's policy, with its strength on the validation deals."""

    round: int
    steps: int
    seconds: float
    mean: float
    ci95: float
    file: str


def best_of(history: list[Checkpoint]) -> Checkpoint:
    """The strongest, and of equals the latest."""
    return max(history, key=lambda checkpoint: (checkpoint.mean, checkpoint.round))
