"""The action decoder: a latent and two objects become a movement.

A movement is a run of knots, each with a place for the hand, a posture and a time. A knot's place
is learnt as an offset from the objects' own, so a skill that was shown in one spot works in all.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.objects.seeing.looks import LOOKS, PatchEncoder

LATENT = 16
KNOTS = 40
FORM = 16  # numbers for an object's size and turn
WIDTH = 256
USUAL_FRAMES = 80


class Held(NamedTuple):
    """What a movement is about. Places are in the networks' units."""

    places: Tensor  # (B, 2, 2), of the object and the other
    forms: Tensor  # (B, 2, FORM)
    has_other: Tensor  # (B,) bool
    looks: Tensor  # (B, M, LOOKS), of all that the hand must clear
    present: Tensor  # (B, M)


class Movement(NamedTuple):
    knots: Tensor  # (B, K, 3 + J): the hand's place and the joints, in the networks' units
    times: Tensor  # (B, K), from 0 to 1
    frames: Tensor  # (B,)

    def at(self, times: Tensor) -> Tensor:
        """(B, T, 3 + J) at times (B, T) from 0 to 1."""
        after = torch.searchsorted(self.times.detach(), times).clamp(1, KNOTS - 1)
        begin, end = self.times.gather(1, after - 1), self.times.gather(1, after)
        ends = [self.knots.take_along_dim(knot[..., None], 1) for knot in (after - 1, after)]
        return ends[0].lerp(ends[1], ((times - begin) / (end - begin))[..., None])


class Measurer(nn.Module):
    """An object's exact pixel and its form. All it learns from is where the hand then went."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = PatchEncoder(2 + FORM)

    def forward(self, patches: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        """The offset (N, 2) in pixels from each patch's middle, and the form (N, FORM)."""
        offsets, forms = self.encoder(patches, places).split([2, FORM], 1)
        return 4 * offsets, forms


class Mover(nn.Module):
    def __init__(self, joints: int) -> None:
        super().__init__()
        self.skill = nn.Sequential(nn.Linear(LATENT, 128), nn.SiLU())
        self.ties = nn.Linear(128, 2 * KNOTS)
        self.heights = nn.Sequential(nn.Linear(LOOKS, 32), nn.SiLU(), nn.Linear(32, 4))
        self.first = nn.Linear(2 * FORM + 12, WIDTH)
        self.tuning = nn.Linear(128, 4 * WIDTH)
        self.second, self.third = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.out = nn.Linear(WIDTH, KNOTS * (5 + joints) + 1)

    def forward(self, latent: Tensor, held: Held) -> Movement:
        skill, given = self.skill(latent), held.has_other[:, None]
        place, way = held.places[:, 0], (held.places[:, 1] - held.places[:, 0]) * given
        length = way.norm(dim=1, keepdim=True)
        heading = way / (length + 0.01)
        tallest = self.heights(held.looks).masked_fill(~held.present[..., None], -3).amax(1)
        facts = [
            place,
            way,
            heading,
            length,
            given,
            held.forms[:, 0],
            held.forms[:, 1] * given,
            tallest,
        ]
        gain, bias, later_gain, later_bias = self.tuning(skill).chunk(4, 1)
        hidden = functional.silu(self.first(torch.cat(facts, 1)) * (1 + gain) + bias)
        hidden = hidden + functional.silu(self.second(hidden) * (1 + later_gain) + later_bias)
        out = 0.3 * self.out(hidden + functional.silu(self.third(hidden)))
        gaps, knots = out[:, 1:KNOTS], out[:, KNOTS + 1 :].unflatten(1, (KNOTS, -1))
        along, knots = knots[..., :1], knots[..., 1:]
        to_object, to_other = self.ties(skill)[..., None].chunk(2, 1)
        carried = (0.7 + to_object) * place[:, None] + to_other * way[:, None]
        carried = carried + along * heading[:, None]
        knots = knots + functional.pad(carried, (0, knots.shape[2] - 2))
        times = functional.pad((2 * gaps.tanh()).softmax(1).cumsum(1), (1, 0))
        return Movement(knots, times, USUAL_FRAMES * out[:, 0].exp())
