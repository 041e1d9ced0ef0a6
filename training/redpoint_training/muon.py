"""The Muon optimiser, which on these small networks needs a fraction of Adam's data.

For a weight matrix, Muon takes the step of gradient descent with Nesterov momentum, and replaces it
by roughly the nearest orthogonal matrix. So the weights move as far along the gradient's weak
directions as along its strong ones. See Keller Jordan and others, "Muon: An optimizer for hidden
layers in neural networks" (2024).

torch's own needs release 2.9, works in bfloat16, which is slow on most CPUs, and takes matrices
only. This one is float32, and gives any other weights Adam's step.

Saved models name this module, so it never moves. They also hold the state, under its keys.
"""

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT

# Keller Jordan's coefficients for x, x³ and x⁵, and the number of steps that they were tuned for.
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_STEPS = 5
_NORM_EPSILON = 1e-7

_MOMENTUM = 0.9  # How much of the running mean of the gradients is kept at each step.
_SQUARE_MOMENTUM = 0.99  # The same for the running mean of their squares, in Adam's step.
_ADAM_SHARE = 0.15  # Adam's learning rate, as a share of Muon's.
_ADAM_EPSILON = 1e-8


def _orthogonalised(matrix: Tensor) -> Tensor:
    """A matrix with the same singular vectors, and with every singular value near one.

    Each step of this Newton-Schulz iteration puts all singular values through one odd polynomial,
    which drives any value between 0 and 1 towards 1. Dividing by the norm puts them there first.
    """
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if is_tall else matrix  # A wide matrix has the smaller Gram matrix.
    wide = wide / (matrix.norm() + _NORM_EPSILON)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        # `a.addmm(b, c, beta=x, alpha=y)` is `x * a + y * b @ c`, in one call.
        gram = wide @ wide.T
        higher_terms = gram.addmm(gram, gram, beta=cubic, alpha=quintic)
        wide = wide.addmm(higher_terms, wide, beta=linear)
    return wide.T if is_tall else wide


class Muon(torch.optim.Optimizer):
    """A torch optimiser that steps as far in every direction of a weight matrix.

    Args:
        params: The weights. Those that are no matrix take Adam's steps.
        lr: The learning rate. It is about six times what suits Adam.

    >>> optimizer = Muon(torch.nn.Linear(4, 4).parameters(), lr=0.02)
    """

    def __init__(self, params: ParamsT, lr: float) -> None:
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._update(weight, weight.grad, group["lr"])

    def _update(self, weight: Tensor, gradient: Tensor, rate: float) -> None:
        """Move one tensor of weights, in place."""
        state = self.state[weight]
        if "mean" not in state:
            state["mean"] = torch.zeros_like(weight)
        # `a.lerp(b, share)` goes that share of the way from `a` to `b`.
        mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)

        is_matrix = weight.ndim == 2 and min(weight.shape) > 1
        if is_matrix:
            nesterov_step = gradient.lerp(mean, _MOMENTUM)
            weight.sub_(_orthogonalised(nesterov_step), alpha=rate)
        else:
            # Adam's step. It has no correction for bias: the mean square starts at the first one.
            if "square" not in state:
                state["square"] = gradient.square()
            mean_square = state["square"].lerp_(gradient.square(), 1 - _SQUARE_MOMENTUM)
            root_mean_square = mean_square.sqrt().add_(_ADAM_EPSILON)
            weight.addcdiv_(mean, root_mean_square, value=-rate * _ADAM_SHARE)
