"""Muon's updates."""

import pytest
import torch

from redpoint_training.muon import Muon


def first_update(gradient, rate=0.1):
    weight = torch.nn.Parameter(torch.zeros_like(gradient))
    weight.grad = gradient
    Muon([weight], rate).step()
    return -weight.detach() / rate


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_a_matrix_moves_about_equally_along_each_singular_direction_of_its_gradient(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    along = left.T @ first_update(left @ torch.logspace(1, -0.5, 6).diag() @ right) @ right.T
    assert ((along.diag() > 0.65) & (along.diag() < 1.25)).all()
    assert torch.allclose(along, along.diag().diag(), atol=1e-3)


@pytest.mark.parametrize("shape", [(3,), (1, 3)])
def test_a_vector_moves_by_the_sign_of_its_gradient_whatever_its_size(shape):
    update = first_update(torch.tensor([100.0, -0.01, 0.0]).reshape(shape))
    assert update.flatten().tolist() == pytest.approx([0.015, -0.015, 0], abs=1e-6)


def test_momentum_carries_a_matrix_on_after_its_gradient_is_gone():
    weight = torch.nn.Parameter(torch.zeros(2, 2))
    optimizer = Muon([weight], 0.1)
    for gradient in (torch.eye(2), torch.zeros(2, 2)):
        before, weight.grad = weight.detach().clone(), gradient
        optimizer.step()
        assert ((before - weight).diag() > 0.06).all()
