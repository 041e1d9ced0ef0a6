"""What each round of a run came to."""

from dataclasses import dataclass

from redpoint_training.learning.config import SELF_PLAY, TrainConfig


@dataclass(frozen=True)
class Checkpoint:
    """A round's policy, with its strength on the validation deals."""

    round: int
    steps: int
    seconds: float
    mean: float
    ci95: float
    file: str


def best_of(history: list[Checkpoint], config: TrainConfig) -> Checkpoint:
    """The checkpoint to keep: the latest whose strength is within the strongest one's interval.

    Rounds near the end differ by less than the luck of the deals, and the later has learned more.
    Self-play keeps its last, so that no bot has a say in what it comes to.
    """
    if config.method == SELF_PLAY:
        return history[-1]
    strongest = max(history, key=lambda checkpoint: checkpoint.mean)
    near_it = [each for each in history if each.mean >= strongest.mean - strongest.ci95]
    return near_it[-1]


def picture_of(history: list[Checkpoint], config: TrainConfig) -> bytes:
    """A PNG of one run's strength."""
    from redpoint_training.learning.curve_plot import draw_curves
    from redpoint_training.results.plots import to_png

    title = f"Strength against {config.to_dict()['eval_opponent']}, {config.rules} rules"
    return to_png(draw_curves({"": [history]}, title))
