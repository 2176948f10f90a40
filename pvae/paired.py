"""The paired autoencoders and the loss that binds them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import ClassVar

import torch
from torch import Tensor, nn

from pvae.losses import action_loss, binding_loss, kl_loss, language_loss
from pvae.recipes import Recipe
from pvae.recurrent import ActionDecoder, Encoder, LanguageDecoder, Latent
from pvae.rows import Rows

WHITENED = 64  # directions at most


@dataclass(frozen=True)
class Actions(Rows):
    """Episodes in their corpus's units, padded to one length by holding the last frame."""

    joints: Tensor  # (B, T, J), every `stride`th frame
    features: Tensor  # (B, T, F), likewise
    commands: Tensor  # (B, T × stride, J)
    lengths: Tensor  # (B,) in frames

    @property
    def unpadded(self) -> Tensor:
        """(B, T × stride): the commands that a recorded frame follows."""
        frames = torch.arange(self.commands.shape[1], device=self.lengths.device)
        return frames < self.lengths[:, None] - 1

    def joint_limits(self) -> tuple[Tensor, Tensor]:
        """Each joint's lowest and highest angle, (J,) each."""
        low, high = torch.cat([self.joints[:, 0], self.commands.flatten(0, 1)]).aminmax(dim=0)
        return low, high


class Scale(nn.Module):
    """An affine map into the networks' units, fitted to training episodes alone."""

    centre: Tensor
    unit: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("unit", torch.ones(size))

    def set(self, centre: Tensor, unit: Tensor) -> None:
        self.centre.copy_(centre)
        self.unit.copy_(torch.where(unit > 1e-6, unit, 1))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.centre) / self.unit

    def undo(self, values: Tensor) -> Tensor:
        return values * self.unit + self.centre


class WhiteningScale(Scale):
    """It first shrinks the directions in which training features vary most, towards the others."""

    directions: Tensor  # (size, K)
    shrinkage: Tensor  # (K,)

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.register_buffer("directions", torch.zeros(size, min(size, WHITENED)))
        self.register_buffer("shrinkage", torch.zeros(min(size, WHITENED)))

    def whiten(self, values: Tensor, floor_share: float) -> None:
        """Fit it to values (N, size). Directions under a share of the mean variance stay faint."""
        centred = (values - values.mean(0)).cpu()
        _, singular, rows = torch.linalg.svd(centred, full_matrices=False)
        variances = singular[: len(self.shrinkage)].square()
        floor = floor_share * singular.square().sum() / values.shape[1] + 1e-12
        self.directions[:, : len(variances)] = rows[: len(variances)].T
        self.shrinkage[: len(variances)] = 1 - (floor / (variances + floor)).sqrt()

    def forward(self, values: Tensor) -> Tensor:
        scaled = super().forward(values)
        return scaled - (scaled @ self.directions * self.shrinkage) @ self.directions.T


class Paired(nn.Module, ABC):
    """The PVAE, or without `variational` the PRAE. Its methods take and give a corpus's units.

    What the two architectures do differently is left to `pvae.published` and `pvae.planning`.
    """

    language_decoder_type: ClassVar[type[LanguageDecoder]]
    action_decoder_type: ClassVar[type[ActionDecoder]]
    threads: ClassVar[int | None]  # for PyTorch on the CPU; None leaves its own choice

    def __init__(
        self, recipe: Recipe, *, words: int, joints: int, features: int, variational: bool
    ) -> None:
        super().__init__()
        self.recipe = recipe
        latent, self._binding_weight = (50, 2) if variational else (100, 1)
        encoder = partial(Encoder, hidden=recipe.hidden, latent=latent, variational=variational)
        self.joint_scale = Scale(joints)
        self.feature_scale = (Scale if recipe.whitening == "none" else WhiteningScale)(features)
        self.language_encoder = encoder(inputs=words, layers=1)
        self.language_decoder = self.language_decoder_type(words, latent, recipe)
        self.action_encoder = encoder(inputs=joints + features, layers=2)
        self.action_decoder = self.action_decoder_type(joints, features, latent, recipe)

    @abstractmethod
    def fit_scales(self, training: Actions) -> None:
        """Set the maps from the corpus's units into the networks'."""

    @property
    @abstractmethod
    def joint_range(self) -> Tensor:
        """(J,): how far each joint ranged in training."""

    @property
    @abstractmethod
    def joint_low(self) -> Tensor:
        """(J,): each joint's lowest angle in training."""

    @abstractmethod
    def perform(
        self, latent: Tensor, first_pose: Tensor, look: Callable[[], Tensor], horizon: int
    ) -> Iterator[Tensor]:
        """A command (B, J) for each frame, without end. `look` gives its features (B, F)."""

    @abstractmethod
    def _encoded_lengths(self, actions: Actions) -> Tensor | None:
        """(B,): how many steps of each action the encoder reads, or None for all."""

    @abstractmethod
    def _scored(self, actions: Actions) -> Tensor:
        """(B, T × stride): the commands that count in the loss."""

    def encode_sentences(self, tokens: Tensor) -> Latent:
        """Tokens (B, N): 0, the sentence, and 0 to the end."""
        return self.language_encoder(self.language_decoder.one_hot(tokens), _lengths(tokens) + 2)

    def encode_actions(self, actions: Actions, noise: Tensor | float = 0) -> Latent:
        features = self._scaled(actions.features) + noise
        inputs = torch.cat([self.joint_scale(actions.joints), features], 2)
        return self.action_encoder(inputs, self._encoded_lengths(actions))

    def act(self, latent: Tensor, first_pose: Tensor, features: Tensor) -> Tensor:
        """Commands (B, T × stride, J) from a first pose (B, J) and features (B, T, F)."""
        scaled = self.joint_scale(first_pose), self._scaled(features)
        return self.joint_scale.undo(self.action_decoder(latent, *scaled))

    def plan(
        self, latent: Tensor, first_pose: Tensor, first_features: Tensor, horizon: int
    ) -> Tensor:
        """Commands for at least `horizon` frames, from the first frame's features (B, F) alone."""
        steps = ceil(horizon / self.recipe.stride)
        return self.act(latent, first_pose, first_features[:, None].expand(-1, steps, -1))

    def losses(
        self, tokens: Tensor, actions: Actions, generator: torch.Generator
    ) -> dict[str, Tensor]:
        """The weighted terms of equation 18."""
        recipe, device = self.recipe, tokens.device

        def chance(share: float, dimensions: int) -> Tensor:
            shape = (len(actions), *[1] * (dimensions - 1))
            return (torch.rand(shape, generator=generator) < share).to(device)

        noise = torch.randn(actions.features[:, :1].shape, generator=generator).to(device)
        noise *= recipe.feature_noise
        said, done = self.encode_sentences(tokens), self.encode_actions(actions, noise)
        to_say, to_do = said.sample(generator), done.sample(generator)
        if recipe.crossed:
            to_say, to_do = torch.cat([to_say, to_do]), torch.where(chance(0.75, 2), to_say, to_do)
            tokens = tokens.repeat(2, 1)
        seen = torch.where(chance(recipe.video_share, 3), actions.features, actions.features[:, :1])
        first_pose = self.joint_scale(actions.joints[:, 0])
        poses = self.action_decoder(to_do, first_pose, self._scaled(seen) + noise)
        scored = self._scored(actions)
        spoken = torch.arange(tokens.shape[1] - 1, device=device) <= _lengths(tokens)[:, None]
        binding = binding_loss(said.mean, done.mean)
        terms = {
            "language": language_loss(self.language_decoder(to_say, tokens), tokens[:, 1:], spoken),
            "action": recipe.action_weight
            * action_loss(poses, self.joint_scale(actions.commands), scored),
            "binding": recipe.binding_scale * self._binding_weight * binding,
        }
        if said.log_variance is not None and done.log_variance is not None:
            divergence = kl_loss(said.mean, said.log_variance) + kl_loss(
                done.mean, done.log_variance
            )
            terms["kl"] = recipe.kl_weight * divergence
        return terms

    def _scaled(self, features: Tensor) -> Tensor:
        """Features (B, T, F) in the networks' units, with the arm's large share of them damped."""
        scaled = self.feature_scale(features)
        return scaled[:, :1].lerp(scaled, self.recipe.motion_gain)


def _lengths(tokens: Tensor) -> Tensor:
    return (tokens != 0).sum(1)
