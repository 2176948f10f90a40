"""The default architecture, which plans a whole movement from the first frame.

Its decoders' inputs are known in advance, so each learns a sequence in one call of its LSTM.
"""

from collections.abc import Callable, Iterator
from itertools import repeat

import torch
from torch import Tensor, nn

from pvae.paired import Actions, Paired, WhiteningScale
from pvae.recipes import Recipe
from pvae.recurrent import ActionDecoder, LanguageDecoder

JOINT_SPAN = 0.8  # training angles fill ±0.8, clear of where tanh saturates


class TokenLanguageDecoder(LanguageDecoder):
    """It hears the last token: in training the true one, and else the one that was chosen."""

    gain = 5  # a short training can't grow sharp logits

    def forward(self, latent: Tensor, tokens: Tensor) -> Tensor:
        return self.run(self.one_hot(tokens[:, :-1]), self.start(latent))

    def _heard(self, scores: Tensor, chosen: Tensor) -> Tensor:
        return self.one_hot(chosen)


class Goal(nn.Module):
    """Where to reach: what the latent asks for, times what the first frame shows.

    Given both side by side, a network learns each sentence's answer for each arrangement by heart,
    and reaches for the wrong object in a new one. A product has to match colour against colour.
    """

    def __init__(self, latent: int, features: int, size: int) -> None:
        super().__init__()
        self.asked, self.mix = nn.Linear(latent, 2 * size), nn.Linear(2 * size, size)
        self.shown = nn.Linear(features, 2 * size)

    def forward(self, latent: Tensor, first_features: Tensor) -> Tensor:
        return self.mix(self.asked(latent) * self.shown(first_features))


class PlanningDecoder(ActionDecoder):
    """Every step is given the first pose and a goal, and none of the decoder's own outputs."""

    def __init__(self, joints: int, features: int, latent: int, recipe: Recipe) -> None:
        goal = recipe.hidden // 2
        super().__init__(joints, features + goal, latent, recipe)
        self._joints = joints
        self.goal = Goal(latent, features, goal)

    def forward(self, latent: Tensor, first_pose: Tensor, features: Tensor) -> Tensor:
        state = self.start(latent)
        steady = torch.cat([first_pose, self.goal(latent, features[:, 0])], 1)
        change = features - features[:, :1]  # nothing, without the recorded video
        inputs = torch.cat([steady[:, None].expand(-1, features.shape[1], -1), change], 2)
        return self.run(inputs, state).tanh().reshape(len(latent), -1, self._joints)


class PlanningPaired(Paired):
    """Joints and features are centred, and padding is learnt like any other frame."""

    language_decoder_type = TokenLanguageDecoder
    action_decoder_type = PlanningDecoder
    # The layers are small. A second thread gains little on an idle machine, costs several times
    # over on a busy one, and makes results depend on the number of cores.
    threads = 1

    def fit_scales(self, training: Actions) -> None:
        low, high = training.joint_limits()
        self.joint_scale.set((low + high) / 2, (high - low) / (2 * JOINT_SPAN))
        # First frames differ by the objects alone, so they set the scale.
        first = training.features[:, 0]
        scale = self.feature_scale
        scale.set(first.mean(0), torch.ones_like(scale.unit))
        if isinstance(scale, WhiteningScale) and self.recipe.whitening == "first frames":
            scale.whiten(first, floor_share=0.01)
        elif isinstance(scale, WhiteningScale):
            scale.whiten(training.features.flatten(0, 1), floor_share=0.03)
        spread = (scale(first) if isinstance(scale, WhiteningScale) else first).var(0)
        scale.set(first.mean(0), spread.mean().sqrt().expand(first.shape[1]))

    @property
    def joint_range(self) -> Tensor:
        return self.joint_scale.unit * (2 * JOINT_SPAN)

    @property
    def joint_low(self) -> Tensor:
        return self.joint_scale.centre - self.joint_range / 2

    def perform(
        self, latent: Tensor, first_pose: Tensor, look: Callable[[], Tensor], horizon: int
    ) -> Iterator[Tensor]:
        """It looks once, follows its plan, and then holds still."""
        commands = self.plan(latent, first_pose, look(), horizon).unbind(1)
        yield from commands
        yield from repeat(commands[-1])

    def _encoded_lengths(self, actions: Actions) -> None:
        return None

    def _scored(self, actions: Actions) -> Tensor:
        """The decoder isn't told an episode's length, so it must learn to stop and hold still."""
        return torch.ones_like(actions.unpadded)
