"""The loss terms, numbered as in the paper."""

import torch
from torch import Tensor
from torch.nn import functional

MARGIN = 1.0


def language_loss(logits: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    """Equation 17: cross-entropy of logits (B, N, W), averaged over each sentence's mask (B, N)."""
    return _masked_mean(functional.cross_entropy(logits.mT, tokens, reduction="none"), mask)


def action_loss(predicted: Tensor, joints: Tensor, mask: Tensor) -> Tensor:
    """Equation 17: squared distance of poses (B, M, J), averaged over each action's mask (B, M)."""
    return _masked_mean((predicted - joints).square().sum(2), mask)


def kl_loss(mean: Tensor, log_variance: Tensor) -> Tensor:
    """Equation 18's divergence from the unit Gaussian, summed over dimensions (B, Z)."""
    return 0.5 * (mean.square() + log_variance.exp() - log_variance - 1).sum(1).mean()


def binding_loss(language: Tensor, action: Tensor) -> Tensor:
    """Equation 16 as its authors train it: averaged, with the hinge in both directions."""
    distances = torch.cdist(language, action, compute_mode="donot_use_mm_for_euclid_dist")
    paired = distances.diagonal()
    hinges = (MARGIN + paired - distances).relu() + (MARGIN + paired[:, None] - distances).relu()
    unpaired = 1 - torch.eye(len(paired), device=paired.device)
    return paired.mean() + (hinges * unpaired).mean()


def _masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return ((values * mask).sum(1) / mask.sum(1)).mean()
