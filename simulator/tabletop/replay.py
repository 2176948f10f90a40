"""A recording as a film for people: the eye's view beside a view from outside."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from dataset.tasks.listed.scenario import FPS
from simulator.tabletop.filming import shot_of
from simulator.tabletop.world import Recording, World

HEIGHT = 240
EVERY = 2  # frames to a picture


def animation(world: World, recording: Recording, file_format: str = "GIF") -> bytes:
    """A looping GIF or WEBP."""
    assert world.render
    poses, every = recording.body_poses(), slice(None, None, EVERY)
    eye = shot_of(world.scenario, recording.start, poses).cut(every)
    outside = shot_of(world.scenario, recording.start, poses, "outside").cut(every)
    outside = replace(outside, camera=replace(outside.camera, width=HEIGHT * 4 // 3, height=HEIGHT))
    size = eye.camera.width * HEIGHT // eye.camera.height, HEIGHT
    seen = [
        np.asarray(Image.fromarray(frame).resize(size, Image.Resampling.NEAREST))
        for piece in eye.pieces()
        for frame in world.render(piece).rgb
    ]
    film = np.concatenate([seen, world.render(outside).rgb], axis=2)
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
