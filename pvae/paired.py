"""The paired autoencoders and the loss that binds them."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn

from pvae.losses import action_loss, binding_loss, kl_loss, language_loss
from pvae.recipes import Recipe
from pvae.recurrent import ActionDecoder, Encoder, LanguageDecoder, Latent

JOINT_SPAN = 0.8  # training angles fill ±0.8, clear of where tanh saturates


@dataclass(frozen=True)
class Actions:
    """Episodes in their corpus's units, padded to one length by holding the last frame."""

    joints: Tensor  # (B, T, J), every `stride`th frame
    features: Tensor  # (B, T, F), likewise
    commands: Tensor  # (B, T × stride, J)
    lengths: Tensor  # (B,) in frames

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: Tensor | slice) -> "Actions":
        return Actions(*(getattr(self, field.name)[rows] for field in fields(self)))

    def to(self, device: torch.device) -> "Actions":
        return Actions(*(getattr(self, field.name).to(device) for field in fields(self)))

    @property
    def unpadded(self) -> Tensor:
        """(B, T × stride): the commands that a recorded frame follows."""
        frames = torch.arange(self.commands.shape[1], device=self.lengths.device)
        return frames < self.lengths[:, None] - 1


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


class Paired(nn.Module):
    """The PVAE, or without `variational` the PRAE. Its methods take and give a corpus's units."""

    def __init__(
        self, words: int, joints: int, features: int, recipe: Recipe, variational: bool
    ) -> None:
        super().__init__()
        self.recipe = recipe
        latent, self._binding_weight = (50, 2) if variational else (100, 1)
        self.joint_scale, self.feature_scale = Scale(joints), Scale(features)
        self.language_encoder = Encoder(words, recipe.hidden, 1, latent, variational)
        self.language_decoder = LanguageDecoder(words, latent, recipe)
        self.action_encoder = Encoder(joints + features, recipe.hidden, 2, latent, variational)
        self.action_decoder = ActionDecoder(joints, features, latent, recipe)

    def fit_scales(self, training: Actions) -> None:
        angles = torch.cat([training.joints[:, 0], training.commands.flatten(0, 1)])
        low, high = angles.aminmax(dim=0)
        if self.recipe.as_published:
            self.joint_scale.set(low, high - low)
        else:
            self.joint_scale.set((low + high) / 2, (high - low) / (2 * JOINT_SPAN))
            # First frames differ by the objects alone, so they set the scale.
            first = training.features[:, 0]
            self.feature_scale.set(first.mean(0), first.var(0).mean().sqrt().expand(first.shape[1]))

    @property
    def joint_range(self) -> Tensor:
        """(J,): how far each joint ranged in training."""
        return self.joint_scale.unit * (1 if self.recipe.as_published else 2 * JOINT_SPAN)

    @property
    def joint_low(self) -> Tensor:
        """(J,): each joint's lowest angle in training."""
        return self.joint_scale.centre - (0 if self.recipe.as_published else self.joint_range / 2)

    def encode_sentences(self, tokens: Tensor) -> Latent:
        """Tokens (B, N): 0, the sentence, and 0 to the end."""
        return self.language_encoder(self.language_decoder.one_hot(tokens), _lengths(tokens) + 2)

    def encode_actions(self, actions: Actions, noise: Tensor | float = 0) -> Latent:
        features = self._scaled(actions.features) + noise
        inputs = torch.cat([self.joint_scale(actions.joints), features], 2)
        return self.action_encoder(inputs, actions.lengths if self.recipe.as_published else None)

    def act(self, latent: Tensor, first_pose: Tensor, features: Tensor) -> Tensor:
        """Commands (B, T × stride, J) from a first pose (B, J) and features (B, T, F)."""
        scaled = self.joint_scale(first_pose), self._scaled(features)
        return self.joint_scale.undo(self.action_decoder(latent, *scaled))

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
        # Unless it is told an episode's length, a decoder must learn to stop and hold still.
        scored = actions.unpadded if recipe.as_published else torch.ones_like(actions.unpadded)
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
