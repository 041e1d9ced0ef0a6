"""Muon, which on these small networks needs a fraction of Adam's data.

torch's own needs release 2.9, works in bfloat16, which is slow on most CPUs, and takes matrices
only. This one is float32, and gives everything else to Adam.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Keller Jordan's coefficients, for five steps.
_MOMENTUM, _SECOND_MOMENTUM = 0.9, 0.99
_ADAM_SHARE = 0.15  # Adam's learning rate, as a share of Muon's.


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Nearly the same singular vectors, with every singular value near one."""
    linear, cubic, quintic = _NEWTON_SCHULZ
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = wide @ wide.T
        wide = wide.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide.T if is_tall else wide


class Muon(torch.optim.Optimizer):
    """A torch optimiser that steps as far in every direction of a weight matrix.

    Args:
        params: The weights. Those that are no matrix take Adam's steps.
        lr: The learning rate. It is about six times what suits Adam.

    >>> optimizer = Muon(torch.nn.Linear(4, 4).parameters(), lr=0.02)
    """

    def __init__(self, params: Iterable[Any], lr: float) -> None:
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._update(weight, weight.grad, group["lr"])

    def _update(self, weight: Tensor, gradient: Tensor, rate: float) -> None:
        state = self.state[weight]
        if not state:
            state.update(mean=torch.zeros_like(weight))
        mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)
        if weight.ndim == 2 and min(weight.shape) > 1:
            weight.sub_(_orthogonalised(gradient.lerp(mean, _MOMENTUM)), alpha=rate)
            return
        if "square" not in state:
            state.update(square=gradient.square())
        square = state["square"].lerp_(gradient.square(), 1 - _SECOND_MOMENTUM)
        weight.addcdiv_(mean, square.sqrt().add_(1e-8), value=-rate * _ADAM_SHARE)
