"""From a latent and the objects in view to a command for each frame."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pvae.objects.moving.mover import Held, Movement
from pvae.objects.moving.reaching import at_home, visits
from pvae.objects.networks import Networks
from pvae.objects.seeing.outlines import Outlines
from pvae.objects.seeing.scene import Scenes

BLEND_FRAMES = 10  # over which a plan takes over from where the arm really is
MOST_FRAMES = 1000
UNHURRIED = 1.4  # times the demonstrations' time to the object, which it spends looking
# Once the hand is this near its first low point, a grasp takes so many frames, and a push this way.
ARRIVED_M, CLOSING_FRAMES, STROKE_M = 0.025, 7, 0.012


@dataclass(frozen=True)
class Plan:
    hand_m: np.ndarray  # (T, 3)
    commands_rad: np.ndarray  # (T, J)

    def last_untouched_frame(self) -> int:
        """After it, the hand itself may have moved the object."""
        first = visits(self.hand_m)[0].start
        distances_m = np.linalg.norm(self.hand_m - self.hand_m[first], axis=1)
        arrival = int((distances_m < ARRIVED_M).argmax())
        stroke = int((distances_m[first:] > STROKE_M).argmax()) or len(distances_m)
        return min(arrival + CLOSING_FRAMES, first + stroke)


def measure(nets: Networks, scenes: Scenes, outlines: Outlines) -> Tensor:
    """(N, M, 2 + FORM): each object's exact place, and its form."""
    present = scenes.present
    offsets, forms = nets.measurer(outlines.centred(), scenes.places[present])
    measures = torch.zeros(*present.shape, 2 + forms.shape[1])
    measures[present] = torch.cat([nets.places(scenes.pixels[present] + offsets), forms], 1)
    return measures


def movements(
    nets: Networks, latents: Tensor, scenes: Scenes, measures: Tensor, objects: Tensor
) -> Movement:
    """For latents (N, Z) and the objects (N, 2) of each scene, as in `Cast`."""
    both = measures.take_along_dim(objects.clamp(min=0)[..., None], 1)
    held = Held(both[..., :2], both[..., 2:], objects[:, 1] >= 0, scenes.looks, scenes.present)
    return nets.mover(latents, held)


def poses_of(movement: Movement, row: int = 0) -> Tensor:
    """(T, 3 + J): one of some movements, a frame at a time."""
    own = Movement(*(part[row : row + 1] for part in movement))
    return own.at(
        torch.linspace(0, 1, round(float(own.frames.clamp(BLEND_FRAMES, MOST_FRAMES))))[None]
    )[0]


def plan_step(
    nets: Networks,
    latent: Tensor,
    scene: Scenes,
    outlines: Outlines,
    objects: Tensor,
    now_rad: np.ndarray,
) -> Plan:
    """A step from a pose (J,), for a latent (1, Z) and the objects (2,) of one scene."""
    movement = movements(nets, latent, scene, measure(nets, scene, outlines), objects[None])
    hand_m, joints_rad = nets.unscaled(poses_of(movement))
    if at_home(hand_m[-1], hand_m[0]):  # the paper's movements have no time to spare
        arrival = visits(hand_m)[0].start
        frames = np.linspace(0, arrival, round(UNHURRIED * arrival), endpoint=False)
        times = np.append(frames, np.arange(arrival, len(hand_m))) / (len(hand_m) - 1)
        hand_m, joints_rad = nets.unscaled(movement.at(torch.tensor(times[None]).float())[0])
    fading = np.linspace(1, 0, BLEND_FRAMES)[:, None]
    hand_m[:BLEND_FRAMES] += fading * (nets.body.hand_m(now_rad) - hand_m[0])
    joints_rad[:BLEND_FRAMES] += fading * (now_rad - joints_rad[0])
    # The network's postures are good to a degree or two, which at the hand is too coarse.
    return Plan(hand_m, nets.body.steer(hand_m, joints_rad))
