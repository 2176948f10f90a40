"""The paper's architecture: each decoder is fed its own last output, and padding is masked out."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from pvae.paired import Actions, Paired
from pvae.recurrent import ActionDecoder, LanguageDecoder, State


class SoftLanguageDecoder(LanguageDecoder):
    """It hears its own softmax, whichever token is chosen."""

    def forward(self, latent: Tensor, tokens: Tensor) -> Tensor:
        state, heard, logits = self.start(latent), self.one_hot(tokens[:, 0]), []
        for _ in range(tokens.shape[1] - 1):
            scores, state = self.step(heard, state)
            logits.append(scores)
            heard = scores.softmax(1)
        return torch.stack(logits, 1)

    def _heard(self, scores: Tensor, chosen: Tensor) -> Tensor:
        return scores.softmax(1)


class FollowingDecoder(ActionDecoder):
    """Each pose follows from the last one and from what is seen."""

    def forward(self, latent: Tensor, first_pose: Tensor, features: Tensor) -> Tensor:
        state, pose, poses = self.start(latent), first_pose, []
        for seen in features.unbind(1):
            pose, state = self.follow(pose, seen, state)
            poses.append(pose)
        return torch.stack(poses, 1)

    def follow(self, pose: Tensor, features: Tensor, state: State) -> tuple[Tensor, State]:
        """The next pose (B, J), from the last and what is seen (B, F)."""
        output, state = self.step(torch.cat([pose, features], 1), state)
        return output.tanh(), state


class PublishedPaired(Paired):
    """Joints run from 0 to 1, and features are taken as they come."""

    language_decoder_type = SoftLanguageDecoder
    action_decoder_type = FollowingDecoder
    action_decoder: FollowingDecoder
    threads = None

    def fit_scales(self, training: Actions) -> None:
        low, high = training.joint_limits()
        self.joint_scale.set(low, high - low)

    @property
    def joint_range(self) -> Tensor:
        return self.joint_scale.unit

    @property
    def joint_low(self) -> Tensor:
        return self.joint_scale.centre

    def perform(
        self, latent: Tensor, first_pose: Tensor, look: Callable[[], Tensor], horizon: int
    ) -> Iterator[Tensor]:
        """The decoder wants a video, and the live one is all that there is."""
        state, pose = self.action_decoder.start(latent), self.joint_scale(first_pose)
        while True:
            pose, state = self.action_decoder.follow(pose, self.feature_scale(look()), state)
            yield self.joint_scale.undo(pose)

    def _encoded_lengths(self, actions: Actions) -> Tensor:
        return actions.lengths

    def _scored(self, actions: Actions) -> Tensor:
        return actions.unpadded
