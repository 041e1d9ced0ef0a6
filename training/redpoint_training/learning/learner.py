"""What the methods share: the `Learner` that each implements, and the `Round` that it is given."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch

from redpoint_agents.stored.weights import Tensors, Weights
from redpoint_env.util.checks import shown
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.league import Mix
from redpoint_training.muon import Muon

_NO_CUDA = (
    ". This torch was built without CUDA, as PyPI's for Windows is. For an NVIDIA GPU, run "
    "`pip uninstall torch`, then the command that https://pytorch.org/get-started/locally/ gives"
)


@dataclass
class Round:
    """One of a run's equal parts, measured in steps or else in time. A step is one decision.

    Attributes:
        config: The run's settings.
        index: Which round it is, from 0.
        seed: All of its chance follows from this.
        opponents: Whom the learner plays. If there are none, it plays every seat.
        on_progress: Is told the share of the whole run that is done, whenever that grows.
        earlier_steps: How many steps the earlier rounds took.
        steps: How many this one has taken so far.
    """

    config: TrainConfig
    index: int
    seed: int
    opponents: Mix
    on_progress: Callable[[float], object]
    earlier_steps: int
    steps: int = 0
    _started: float = field(default_factory=time.monotonic)

    @property
    def quota(self) -> int | None:
        """Its steps, less what earlier rounds overran by; or None if it runs by the clock."""
        if self.config.steps is None:
            return None
        due_at_its_end = divide_up(self.config.steps * (self.index + 1), self.config.rounds)
        return max(due_at_its_end - self.earlier_steps, 0)

    def steps_wanted(self, most: int) -> int:
        """How many steps to take next, up to `most`; 0 once the round is over."""
        if self.quota is not None:
            return max(min(self.quota - self.steps, most), 0)
        is_over = self.share_done >= 1 and self.steps > 0  # However short, it learns something.
        return 0 if is_over else most

    @property
    def share_done(self) -> float:
        """How much of this round is done, from 0 to 1."""
        if self.quota is not None:
            return self.steps / self.quota if self.steps < self.quota else 1.0
        seconds_allowed = 60 * self.config.minutes / self.config.rounds
        return float(min((time.monotonic() - self._started) / seconds_allowed, 1.0))

    @property
    def share_of_run(self) -> float:
        """How much of the whole run is done, from 0 to 1."""
        return (self.index + self.share_done) / self.config.rounds

    @property
    def learning_rate(self) -> float:
        """The rate that is due now. It falls in a straight line, to zero at the end of the run."""
        return float(self.config.learning_rate * (1 - self.share_of_run))

    def descend(self, optimizer: torch.optim.Optimizer) -> None:
        """Take one step down the gradients, at the learning rate that is due, and clear them."""
        for group in optimizer.param_groups:
            group["lr"] = self.learning_rate
        optimizer.step()
        optimizer.zero_grad()

    def count(self, steps: int) -> None:
        """Add to the steps that it has taken."""
        self.steps += steps
        self.on_progress(self.share_of_run)


class Learner(ABC):
    """A method of training. Between rounds, its three attributes hold all of its state."""

    module: torch.nn.Module
    optimizer: torch.optim.Optimizer
    replay_buffer: Sequence[Tensors] = ()  # Data that it will learn from again.

    @abstractmethod
    def train(self, round_: Round) -> dict[str, float]:
        """Learn for a round, and return figures to log."""

    @abstractmethod
    def weights(self) -> Weights | None:
        """The card-shared network as it stands, if that is what it learns."""

    def save(self, stem: Path) -> Path:
        """Write the policy to `stem` with a suffix, and return that path."""
        weights = self.weights()
        assert weights is not None
        path = stem.with_suffix(".safetensors")
        weights.save(path)
        return path


def divide_up(total: int, parts: int) -> int:
    """Whole-number division that rounds up."""
    return (total + parts - 1) // parts


OPTIMIZERS: dict[str, Callable[[Iterable[torch.nn.Parameter], float], torch.optim.Optimizer]] = {
    "muon": Muon,
    "adam": torch.optim.Adam,
}


@contextlib.contextmanager
def torch_on_one_thread() -> Iterator[None]:
    """Keep torch to one thread, since sums come out differently on other numbers of them."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def choose_device(name: str) -> torch.device:
    """The device that a user named, if this machine has it. "auto" takes a GPU if there is one."""
    gpus = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if name == "auto":
        present = [kind for kind, count in gpus.items() if count]
        return torch.device(present[0] if present else "cpu")
    kind, colon, number = name.partition(":")
    if kind not in ("cpu", *gpus) or (colon and not number.isdecimal()):
        raise ValueError(f"device must be cpu, auto, cuda, cuda:N or mps, not {shown(name)}")
    if kind != "cpu" and int(number or 0) >= gpus[kind]:
        lacks_cuda = kind == "cuda" and not torch.backends.cuda.is_built()
        remedy = _NO_CUDA if lacks_cuda else ""
        raise ValueError(f"there is no device {name} here; use cpu, or auto{remedy}")
    return torch.device(name)
