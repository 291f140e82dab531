import numpy as np
import pytest
import torch

from occamlab.analysis.occam.pulled_errors import pulled_errors


def test_errors_and_gradients_are_those_that_torch_finds_alone():
    rng = np.random.default_rng(0)
    whitener = torch.tensor(rng.normal(size=(3, 2, 5, 5)), requires_grad=True)
    pull = torch.tensor(rng.normal(size=3), requires_grad=True)
    departures, pulls = rng.normal(size=(2, 3, 5, 37)).astype(np.float32)
    weights = torch.tensor(rng.normal(size=(3, 2, 37)))

    residuals = torch.tensor(departures) - pull[:, None, None] * torch.tensor(pulls)
    plain = (whitener.tril() @ residuals[:, None]).square().sum(dim=2) / 2
    ours = pulled_errors(whitener.tril(), pull, departures, pulls)

    assert ours.detach().numpy() == pytest.approx(plain.detach().numpy(), rel=1e-4)
    gradients = (torch.autograd.grad((weights * e).sum(), (whitener, pull)) for e in (ours, plain))
    for found, expected in zip(*gradients, strict=True):
        assert found.numpy() == pytest.approx(expected.numpy(), rel=1e-3, abs=1e-3)
