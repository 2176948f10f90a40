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
from dataset.skills.library import SkillFiles, read_skill_files
from dataset.storage.labels import Label
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Curriculum, Plan
from dataset.tasks.sampled.curriculum import OpenCurriculum
from dataset.tasks.scenario_file import ScenarioSource, load_scenario
from simulator.jobs.naming import scenario_name
from simulator.rendering.studio import RendererName
from simulator.tabletop.demonstration import check_feasible, demonstrate, episode_rng
from simulator.tabletop.filming import with_noise
from simulator.tabletop.world import Recording, World, open_world

EPISODES, FRAMES, WIDTH, CAPTION = 6, 6, 160, 22


def preview(
    source: ScenarioSource,
    out: str | Path | None = None,
    *,
    seed: int = 0,
    renderer: RendererName = "raster",
    skills: SkillFiles = (),
) -> Path:
    """Draw episodes, a row each: six frames from the eye, and one from each other camera.

    The open table gets a row for each skill, users' own first.
    """
    files = read_skill_files(skills)
    scenario = load_scenario(source, files)
    path = Path(out).expanduser() if out else _unused(f"{scenario_name(source, scenario)}-preview")
    if path.suffix.lower() != ".png":
        raise NicoError(f"a preview is a picture, so {path} must end in .png.")
    require_new(path)
    rng = np.random.default_rng(seed)
    with open_world(curriculum_of(scenario, files, complete=True), renderer) as world:
        check_feasible(world)
        shown = [demonstrate(world, p, episode_rng(p, seed)) for p in _plans(world.curriculum, rng)]
        rows = [_row(world, one.recording, rng) for one in shown]
    sheet = contact_sheet(rows, gap=4)
    keys = [_keys(one.label, one.recording) for one in shown]
    lettering = Lettering([*(one.label.task for one in shown), *keys])
    for row, one in enumerate(shown):
        caption = _caption(lettering.legible(one.label.task, keys[row]), lettering, sheet.width)
        sheet.paste(caption, (0, row * (len(rows[0][0]) + 4)))
    write_atomically(path, png_bytes(sheet))
    return path


def _row(world: World, recording: Recording, rng: np.random.Generator) -> list[np.ndarray]:
    """An episode's pictures, each below room for a caption."""
    scenario, length, frames = world.curriculum.scenario, len(recording), []
    for camera in [*scenario.camera.names, "outside"]:
        at = key_frames(length, FRAMES) if camera == "eye" else [length * 3 // 5]
        moments = recording.start, recording.joints_rad[at], recording.object_poses[at]
        rgb = world.render(world.filming.shot(*moments, camera)).rgb
        frames += list(with_noise(rgb, scenario.variation.pixel_noise, rng))
    size = WIDTH, max(1, WIDTH * scenario.camera.height // scenario.camera.width)
    small = (np.asarray(Image.fromarray(frame).resize(size)) for frame in frames)
    return [np.pad(frame, ((CAPTION, 0), (0, 0), (0, 0)), constant_values=255) for frame in small]


def _plans(curriculum: Curriculum, rng: np.random.Generator) -> list[Plan]:
    """Each skill, or else patterns with the verb, object, speed and place shown least so far."""
    if isinstance(curriculum, OpenCurriculum):
        stored = curriculum.scenario.skills
        names = sorted(stored, key=lambda name: not stored[name].source_sha256)
        return [curriculum.plans_of(name, 1)[0] for name in names]
    listed, shown = curriculum.plans(2), Counter[object]()
    plans = [listed[number] for number in rng.permutation(len(listed))]

    def traits(plan: Plan) -> tuple[object, ...]:
        return (*plan.combination.meaning, plan.combination.target) if plan.combination else ()

    chosen = []
    for _ in range(EPISODES):
        chosen.append(min(plans, key=lambda plan: sum(shown[t] for t in traits(plan))))
        plans.remove(chosen[-1])
        shown.update(traits(chosen[-1]))
    return chosen


def _keys(label: Label, recording: Recording) -> str:
    """What a caption says if no font has the sentence's letters."""
    return "; then ".join(
        f"{step.in_words(recording.start.bodies)} (object {step.objects[0] + 1} from the left)"
        for step in label.steps
    )


def _caption(text: str, lettering: Lettering, width: int) -> Image.Image:
    # Matplotlib draws it, since Pillow can't take letters from several fonts.
    figure = Figure((width / 64, CAPTION / 64), dpi=64, facecolor="white")
    figure.text(2 / width, 0.25, text, family=lettering.families, size=15, c="k", parse_math=False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba()))


def _unused(stem: str) -> Path:
    names = (Path(f"{stem}-{n}.png" if n > 1 else f"{stem}.png") for n in count(1))
    return next(path for path in names if not path.exists())
