"""Correcting a plan on the way, for an eye that is not where it is meant to be."""

import numpy as np
import torch
from torch import Tensor

from pvae.objects.moving.planning import Plan
from pvae.objects.moving.reaching import AWAY_M, visits
from pvae.objects.networks import UNIT_M, Networks
from pvae.objects.seeing.spotter import hand_patches
from pvae.objects.watching import FIRST_GLIMPSE

MOST_A_FRAME_M = 0.005  # of a correction
LOOKS = 6


class Aim:
    """If the hand appears off its expected pixel, so did the object."""

    def __init__(self, networks: Networks, plan: Plan, looks: range) -> None:
        """`looks` has the frames in which the eye is read anyway, last first."""
        self._nets, self._plan = networks, plan
        arrival = visits(plan.hand_m)[0].start
        first, last = FIRST_GLIMPSE * arrival, min(arrival, looks.start)
        self._frames = [frame for frame in looks if first <= frame <= last][:LOOKS]
        if networks.spotter.trust:
            self._frames = np.linspace(first, last, LOOKS).round().tolist()
        self._pixel = torch.from_numpy(networks.body.pixels(plan.hand_m[arrival]))
        self._errors: list[Tensor] = []
        self._wanted_m, self._shift_m = np.zeros(3), np.zeros(3)

    def needs_a_look(self, frame: int) -> bool:
        return frame in self._frames

    def see(self, picture: Tensor, hand_pixel: Tensor) -> None:
        nets = self._nets
        stored, remainders, in_view = hand_patches(picture, hand_pixel[None])
        if in_view:
            self._errors.append(nets.spotter.errors(stored, remainders)[0])
            true_pixel = self._pixel - nets.spotter.believed(torch.stack(self._errors))
            self._wanted_m[:2] = (
                UNIT_M * (nets.places(true_pixel) - nets.places(self._pixel)).numpy()
            )

    def command_rad(self, frame: int) -> np.ndarray:
        hand_m, commands_rad = self._plan.hand_m, self._plan.commands_rad
        if not self._wanted_m.any() and not self._shift_m.any():
            return commands_rad[frame]
        self._shift_m += (self._wanted_m - self._shift_m).clip(-MOST_A_FRAME_M, MOST_A_FRAME_M)
        share = min(float(np.linalg.norm(hand_m[frame] - hand_m[0])) / AWAY_M, 1)  # home stays put
        return self._nets.body.steer(
            hand_m[[frame]] + share * self._shift_m, commands_rad[[frame]]
        )[0]
