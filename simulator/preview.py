"""A contact sheet of a scenario, to look at before paying for its corpus."""

from collections import Counter
from itertools import count
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from dataset.display.lettering import Lettering
from dataset.display.pictures import contact_sheet, key_frames, png_bytes
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import require_new
from dataset.plumbing.writing import write_atomically
from dataset.tasks.listed.scenario import Scenario
from dataset.tasks.listed.splits import Label, plan_episodes
from dataset.tasks.scenario_file import load_scenario
from simulator.jobs.naming import scenario_name
from simulator.rendering.studio import RendererName
from simulator.scoring import open_world
from simulator.tabletop.demonstration import check_feasible, demonstrate
from simulator.tabletop.expert import solve_postures
from simulator.tabletop.filming import body_poses, shot_of, with_noise

EPISODES, FRAMES, WIDTH, CAPTION = 6, 5, 160, 22


def preview(
    source: str | Path | Scenario,
    out: str | Path | None = None,
    *,
    seed: int = 0,
    renderer: RendererName = "raster",
) -> Path:
    """Draw six episodes, a row each: five frames from the eye, and one from each other camera."""
    scenario = load_scenario(source)
    path = Path(out).expanduser() if out else _unused(f"{scenario_name(source, scenario)}-preview")
    if path.suffix.lower() != ".png":
        raise NicoError(f"a preview is a picture, so {path} must end in .png.")
    require_new(path)
    labels, rng = plan_episodes(scenario, repeats=2, seed=seed), np.random.default_rng(seed)
    chosen = _varied([labels[i] for i in rng.permutation(len(labels))])
    size = WIDTH, max(1, WIDTH * scenario.camera.height // scenario.camera.width)
    rows = []
    with open_world(scenario, renderer) as world:
        assert world.render
        postures = solve_postures(scenario.on_table)
        check_feasible(world, postures, labels)
        for label in chosen:
            recording, frames = demonstrate(world, postures, label, seed)[0], []
            for camera in [*scenario.camera.names, "outside"]:
                at = (
                    key_frames(label.length, FRAMES) if camera == "eye" else [label.length * 2 // 3]
                )
                poses = body_poses(
                    recording.start, recording.joints_rad[at], recording.object_poses[at]
                )
                rgb = world.render(shot_of(scenario, recording.start, poses, camera)).rgb
                frames += list(with_noise(rgb, scenario.variation.pixel_noise, rng))
            small = [np.asarray(Image.fromarray(frame).resize(size)) for frame in frames]
            rows.append(
                [np.pad(f, ((CAPTION, 0), (0, 0), (0, 0)), constant_values=255) for f in small]
            )
    sheet = contact_sheet(rows, gap=4)
    lettering = Lettering([*(label.task for label in chosen), *scenario.objects])
    for row, label in enumerate(chosen):
        sheet.paste(_caption(label, lettering, sheet.width), (0, row * (size[1] + CAPTION + 4)))
    write_atomically(path, png_bytes(sheet))
    return path


def _varied(labels: list[Label]) -> list[Label]:
    """A few episodes, each with the verb, object, speed and place that have been shown least."""
    shown: Counter[object] = Counter()

    def traits(label: Label) -> tuple[object, ...]:
        return (*label.action.meaning, label.action.target) if label.action else ()

    chosen = []
    for _ in range(EPISODES):
        chosen.append(min(labels, key=lambda label: sum(shown[t] for t in traits(label))))
        labels.remove(chosen[-1])
        shown.update(traits(chosen[-1]))
    return chosen


def _caption(label: Label, lettering: Lettering, width: int) -> Image.Image:
    """The episode's sentence, or its keys if no font has the sentence's letters."""
    assert label.action
    keys = f"{label.action.meaning} (object {label.action.target + 1} from the left)"
    # Matplotlib draws it, since Pillow can't take letters from several fonts.
    figure = Figure((width / 64, CAPTION / 64), dpi=64, facecolor="white")
    text = lettering.legible(label.task, keys)
    figure.text(2 / width, 0.25, text, family=lettering.families, size=15, c="k", parse_math=False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba()))


def _unused(stem: str) -> Path:
    names = (Path(f"{stem}{f'-{n}' * (n > 1)}.png") for n in count(1))
    return next(path for path in names if not path.exists())
