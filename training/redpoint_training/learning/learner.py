"""What the methods share: a round's budget, the network, the optimiser and the device."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from redpoint_agents.stored.weights import Tensors, Weights
from redpoint_env.util.checks import shown
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.league import Mix
from redpoint_training.muon import Muon

OPTIMIZERS: dict[str, Any] = {"muon": Muon, "adam": torch.optim.Adam}
_NO_CUDA = (
    ". This torch was built without CUDA, as PyPI's for Windows is. For an NVIDIA GPU, run "
    "`pip uninstall torch`, then the command that https://pytorch.org/get-started/locally/ gives"
)


@dataclass
class Round:
    """One of a run's equal parts, measured in steps or else in time."""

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
        """Its steps, less what earlier rounds overran by; unless it runs by the clock."""
        if self.config.steps is None:
            return None
        by_its_end = -(-self.config.steps * (self.index + 1) // self.config.rounds)
        return int(max(by_its_end - self.earlier_steps, 0))

    def wanted(self, most: int) -> int:
        """How many steps to take next, up to `most`; 0 once it is over."""
        if self.quota is None:
            return most if self.share_done < 1 or not self.steps else 0
        return max(min(self.quota - self.steps, most), 0)

    @property
    def share_done(self) -> float:
        if self.quota is not None:
            return self.steps / self.quota if self.steps < self.quota else 1.0
        allowed = 60 * self.config.minutes / self.config.rounds
        return min((time.monotonic() - self._started) / allowed, 1.0)

    @property
    def learning_rate(self) -> float:
        return float(self.config.learning_rate * (1 - self.share_of_run))

    def descend(self, optimizer: torch.optim.Optimizer) -> None:
        """Take one step down the gradients, at the learning rate that is due, and clear them."""
        for group in optimizer.param_groups:
            group["lr"] = self.learning_rate
        optimizer.step()
        optimizer.zero_grad()

    def count(self, steps: int) -> None:
        self.steps += steps
        self.on_progress(self.share_of_run)

    @property
    def share_of_run(self) -> float:
        return (self.index + self.share_done) / self.config.rounds


class Learner(ABC):
    """Between rounds, `module`, `optimizer` and `memory` hold all of its state."""

    module: torch.nn.Module
    optimizer: torch.optim.Optimizer
    memory: Sequence[Tensors] = ()  # Data that it will learn from again.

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
        weights.save(path := stem.with_suffix(".safetensors"))
        return path


def choose_device(name: str) -> torch.device:
    found = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if name == "auto":
        return torch.device(next((kind for kind, count in found.items() if count), "cpu"))
    kind, _, number = name.partition(":")
    if kind not in ("cpu", *found) or not (name == kind or number.isdecimal()):
        raise ValueError(f"device must be cpu, auto, cuda, cuda:N or mps, not {shown(name)}")
    if kind != "cpu" and int(number or 0) >= found[kind]:
        remedy = _NO_CUDA if kind == "cuda" and not torch.backends.cuda.is_built() else ""
        raise ValueError(f"there is no device {name} here; use cpu, or auto{remedy}")
    return torch.device(name)
