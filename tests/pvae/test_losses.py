"""Each loss against the paper's equations, written out in plain Python."""

from math import dist, exp, log

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.distributions import Normal, kl_divergence

from pvae.losses import action_loss, binding_loss, kl_loss, language_loss
from pvae.recurrent import Latent

SEEDS = st.integers(0, 1000).map(lambda seed: torch.Generator().manual_seed(seed))


def test_language_loss():
    chances = torch.tensor(
        [[[0.5, 0.25, 0.25], [0.1, 0.8, 0.1]], [[0.2, 0.2, 0.6], [0.9, 0.05, 0.05]]]
    )
    loss = language_loss(
        chances.log(), torch.tensor([[1, 1], [2, 1]]), torch.tensor([[1, 1], [1, 0]])
    )
    assert loss == pytest.approx((-(log(0.25) + log(0.8)) / 2 - log(0.6)) / 2)


def test_action_loss_ignores_padding():
    predicted = torch.tensor([[[1.0, 2.0], [0.0, 3.0], [99.0, 99.0]]])
    loss = action_loss(predicted, torch.zeros(1, 3, 2), torch.tensor([[True, True, False]]))
    assert loss == pytest.approx((1 + 4 + 9) / 2)


@given(SEEDS)
def test_kl_loss(generator):
    mean, log_variance = torch.randn(2, 4, 6, generator=generator)
    expected = kl_divergence(Normal(mean, (log_variance / 2).exp()), Normal(0, 1)).sum(1).mean()
    assert kl_loss(mean, log_variance) == pytest.approx(float(expected), rel=1e-5)


@given(SEEDS)
def test_binding_loss(generator):
    said, done = torch.randn(2, 5, 3, generator=generator)
    d = [[dist(x, y) for y in done.tolist()] for x in said.tolist()]
    pairs = [(i, j) for i in range(5) for j in range(5) if i != j]
    hinges = sum(max(0, 1 + d[i][i] - d[j][i]) + max(0, 1 + d[i][i] - d[i][j]) for i, j in pairs)
    expected = sum(d[i][i] for i in range(5)) / 5 + hinges / 25
    assert binding_loss(said, done) == pytest.approx(expected, rel=1e-5)


def test_sampling_follows_equation_15():
    samples = Latent(torch.full((20_000, 1), 3.0), torch.ones(20_000, 1)).sample(torch.Generator())
    assert samples.mean() == pytest.approx(3, abs=0.01)
    assert samples.std() == pytest.approx(0.1 * exp(0.5), rel=0.03)
