"""All of this model's weights, and the units that its parts share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pvae.objects.body import Body
from pvae.objects.encoders import SAMPLES, ActionEncoder, SentenceEncoder
from pvae.objects.language.clauses import Splitter
from pvae.objects.language.listener import Listener
from pvae.objects.language.speaker import Speaker
from pvae.objects.moving.mover import Measurer, Mover
from pvae.objects.seeing.finder import Finder
from pvae.objects.seeing.looks import LOOKS, Looks
from pvae.objects.seeing.outlines import Outlines, outline, stand_out, unsplit
from pvae.objects.seeing.pictures import inside
from pvae.objects.seeing.scene import Scenes
from pvae.objects.seeing.spotter import Spotter
from pvae.objects.watching import Outing

UNIT_M, UNIT_RAD = 0.1, 0.5


class Traces(NamedTuple):
    """Steps as the action encoder reads them."""

    samples: Tensor  # (N, 32, 3 + J), as a movement's knots
    frames: Tensor  # (N,)
    visited: Tensor  # (N, 2, 2): the first place and the last
    aimed: Tensor  # (N, 2)


class Networks(nn.Module):
    """`words` counts those that it hears, and `phrases` those that it says."""

    centre_m: Tensor  # (3,): the mean place of a visit, whose height is taken for every object's
    centre_rad: Tensor  # (J,)
    range_rad: Tensor  # (2, J): each joint's lowest and highest angle in training
    latent_spread: Tensor  # the usual distance between two steps' latents

    def __init__(
        self, body: Body, *, joints: int, words: int, phrases: int, variational: bool
    ) -> None:
        super().__init__()
        self.body = body
        self.register_buffer("centre_m", torch.zeros(3))
        self.register_buffer("centre_rad", torch.zeros(joints))
        self.register_buffer("range_rad", torch.zeros(2, joints))
        self.register_buffer("latent_spread", torch.ones(()))
        self.finder, self.spotter = Finder(), Spotter()
        self.looks = Looks(words, SAMPLES // 2 * (3 + joints))
        self.listener, self.splitter = Listener(words), Splitter(words)
        self.sentence_encoder = SentenceEncoder(words, variational)
        self.action_encoder = ActionEncoder(joints, variational)
        self.measurer, self.mover, self.speaker = Measurer(), Mover(joints), Speaker(phrases)

    def fit_units(self, training: Sequence[Outing]) -> None:
        commands = torch.from_numpy(np.concatenate([step.commands_rad for step in training]))
        self.centre_m.copy_(torch.tensor(np.median([step.visited_m[0] for step in training], 0)))
        self.centre_rad.copy_(commands.mean(0))
        self.range_rad.copy_(torch.stack(commands.aminmax(dim=0)))

    def places(self, pixels: Tensor) -> Tensor:
        """Where on the table pixels (..., 2) are, (..., 2) in the networks' units."""
        centre_m = self.centre_m.to(pixels.device)
        return (self.body.places_m(pixels.float(), centre_m[2]) - centre_m[:2]) / UNIT_M

    def scaled_places(self, points_m: np.ndarray) -> Tensor:
        """Points (..., 3) as places (..., 2) in the networks' units."""
        return (torch.tensor(points_m, dtype=torch.float32) - self.centre_m)[..., :2] / UNIT_M

    def scaled(self, step: Outing) -> Tensor:
        """A step's hand and joints (T, 3 + J), as commanded, in the networks' units."""
        hand = (torch.tensor(step.hand_m, dtype=torch.float32) - self.centre_m) / UNIT_M
        joints = (torch.tensor(step.commands_rad, dtype=torch.float32) - self.centre_rad) / UNIT_RAD
        return torch.cat([hand, joints], 1)

    def unscaled(self, poses: Tensor) -> tuple[np.ndarray, np.ndarray]:
        """The hand's places (T, 3) in metres and the joints (T, J) in radians."""
        hand_m = poses[:, :3] * UNIT_M + self.centre_m
        return hand_m.double().numpy(), (poses[:, 3:] * UNIT_RAD + self.centre_rad).double().numpy()

    def traces(self, steps: Sequence[Outing]) -> Traces:
        every = [self.scaled(step) for step in steps]
        samples = [own[np.linspace(0, len(own) - 1, SAMPLES).round().astype(int)] for own in every]
        places = self.scaled_places(np.array([[*step.visited_m, step.aimed_m] for step in steps]))
        frames = torch.tensor([float(len(own)) for own in every])
        return Traces(torch.stack(samples), frames, places[:, :2], places[:, 2])

    @torch.no_grad()
    def locate(self, pictures: Tensor) -> tuple[Scenes, Outlines]:
        """The objects in pictures, without their looks, and their outlines."""
        pixels, shares = self.finder.find(pictures)
        pixels, shares = unsplit(pictures, pixels, shares * stand_out(pictures, pixels))
        shares, order = shares.sort(dim=1, descending=True, stable=True)
        pixels, present = inside(pixels.take_along_dim(order[..., None], 1), pictures), shares > 0
        scenes = Scenes(present, pixels, self.places(pixels), torch.zeros(*present.shape, LOOKS))
        return scenes, outline(pictures, present.nonzero()[:, 0], pixels[present])

    @torch.no_grad()
    def see(self, pictures: Tensor) -> tuple[Scenes, Outlines]:
        """As `locate`, with the looks."""
        scenes, outlines = self.locate(pictures)
        scenes.looks[scenes.present] = self.looks(
            outlines.centred(), outlines.colours, scenes.places[scenes.present]
        )
        return scenes, outlines
