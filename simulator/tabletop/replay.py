"""A recording as a film for people: the eye's view beside a view from outside."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from dataset.display.lettering import Lettering
from dataset.display.pictures import Mark, ringed
from dataset.tasks.motion import FPS
from simulator.tabletop.world import Recording, World

HEIGHT = 240
EVERY = 2  # frames to a picture


class Caption(NamedTuple):
    """What is shown with a frame."""

    text: str
    marks: Sequence[Mark] = ()  # in the eye's view


def animation(
    world: World, recording: Recording, captions: Sequence[Caption] = (), file_format: str = "GIF"
) -> bytes:
    """A looping GIF or WEBP, with a caption for each frame or with none."""
    every = slice(None, None, EVERY)
    moments = recording.start, recording.joints_rad[every], recording.object_poses[every]
    eye, outside = (world.filming.shot(*moments, camera) for camera in ("eye", "outside"))
    outside = replace(outside, camera=replace(outside.camera, width=HEIGHT * 4 // 3, height=HEIGHT))
    size = eye.camera.width * HEIGHT // eye.camera.height, HEIGHT
    seen = [
        np.asarray(Image.fromarray(frame).resize(size, Image.Resampling.NEAREST))
        for piece in eye.pieces()
        for frame in world.render(piece).rgb
    ]
    onlooker = np.concatenate([world.render(piece).rgb for piece in outside.pieces()])
    if captions:
        seen = [ringed(frame, own.marks) for frame, own in zip(seen, captions[every], strict=True)]
    film = np.concatenate([seen, onlooker], axis=2)
    if texts := [own.text for own in captions[every]]:
        strips = Lettering(texts).strips(set(texts), film.shape[2])
        film = np.concatenate([film, [strips[text] for text in texts]], axis=1)
    frames = [Image.fromarray(frame) for frame in film]
    if file_format == "GIF":  # one palette for all frames, or they flicker
        palette = Image.fromarray(np.concatenate(film[::8])).quantize(
            255, Image.Quantize.MAXCOVERAGE
        )
        frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    file = io.BytesIO()
    duration_ms = 1000 * EVERY // FPS
    frames[0].save(
        file, file_format, save_all=True, append_images=frames[1:], duration=duration_ms, loop=0
    )
    return file.getvalue()
