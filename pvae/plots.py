"""The plots of an evaluation."""

import io
from collections.abc import Sequence
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
import torch
from matplotlib.figure import Figure
from PIL import Image

from dataset.display.lettering import Lettering
from dataset.display.pictures import key_frames, ringed
from dataset.storage.columns import EYE, STATE
from pvae.cae_run import CaeRun
from pvae.marking import Description, confusions
from pvae.objects.run import ObjectRun
from pvae.paired import Actions
from pvae.performing import Refusal
from pvae.run import Run

STYLE: Any = {
    "text.parse_math": False,  # users' words stay text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "axes.formatter.use_mathtext": False,
}
MAX_POINTS = 600


@torch.no_grad()
def draw_plots(run: Run, descriptions: Sequence[Description], actions: Actions) -> dict[str, bytes]:
    """PNG files by name."""
    words = [word for d in descriptions for pair in d.by_word.values() for word in pair]
    joints = descriptions[0].episode.corpus.columns[STATE].names or ()
    lettering = Lettering([*words, *joints, *(d.episode.task for d in descriptions)])
    with mpl.rc_context(STYLE | {"font.family": lettering.families}):
        figures = {
            "learning-curves.png": _curves(run),
            "confusion.png": _confusion(descriptions, lettering),
            "joints.png": _joints(run, descriptions, actions, lettering),
            "latents.png": _latents(run, descriptions, actions, lettering),
        }
        if isinstance(run, CaeRun) and run.vision:
            figures["reconstructions.png"] = _reconstructions(run, descriptions)
        if isinstance(run, ObjectRun):
            figures["objects.png"] = _objects(run, descriptions, lettering)
        return {name: _png(figure) for name, figure in figures.items()}


def _curves(run: Run) -> Figure:
    titles = {"vision": "Convolutional autoencoder", "paired": "Paired autoencoders"}
    count = len(run.record.curves)
    rows = ceil(count / 4)
    figure = Figure((10, 0.6 + 2.6 * rows))
    panels = figure.subplots(rows, min(count, 4), squeeze=False).ravel()
    for panel, (stage, curve) in zip(panels, run.record.curves.items(), strict=True):
        for term in list(curve[0])[1:]:
            panel.plot(
                [p["step"] for p in curve], [p[term] for p in curve], label=term, linewidth=1.2
            )
        if stage in ("paired", "moving"):
            panel.set_yscale("log")
            panel.yaxis.set_major_formatter("{x:g}")
            panel.yaxis.set_minor_formatter("")
        panel.set(title=titles.get(stage, stage), xlabel="step", ylabel="weighted training loss")
        panel.legend(fontsize=8)
    return figure


def _confusion(descriptions: Sequence[Description], lettering: Lettering) -> Figure:
    slots = confusions(descriptions)
    words = {
        slot: sorted({word for pair in counts for word in pair}) for slot, counts in slots.items()
    }
    figure = Figure((10, 4))
    ratios = [len(own) + 1 for own in words.values()]
    panels = figure.subplots(1, len(slots), squeeze=False, width_ratios=ratios)[0]
    for panel, (slot, own) in zip(panels, words.items(), strict=True):
        matrix = np.array([[slots[slot][true, said] for said in own] for true in own])
        panel.imshow(matrix, cmap="Blues", vmin=0)
        for y, x in zip(*matrix.nonzero(), strict=True):
            ink = "white" if matrix[y, x] > matrix.max() / 2 else "black"
            panel.text(x, y, matrix[y, x], ha="center", va="center", color=ink)
        ticks = [lettering.legible(word) for word in own]
        panel.set_xticks(range(len(own)), ticks, rotation=40, ha="right")
        panel.set_yticks(range(len(own)), ticks)
        panel.set(title=slot, xlabel="predicted", ylabel="true")
    return figure


def _joints(
    run: Run, descriptions: Sequence[Description], actions: Actions, lettering: Lettering
) -> Figure:
    rows = list(dict.fromkeys(key_frames(len(actions), 3).tolist()))
    episodes, shown = [descriptions[row].episode for row in rows], actions[torch.tensor(rows)]
    predicted = run.predict_joints([episode.task for episode in episodes], shown, video=False)
    names = episodes[0].corpus.columns[STATE].names or range(predicted.shape[2])
    figure = Figure((10, 3.4))
    panels = figure.subplots(1, len(rows), squeeze=False, sharey=True)[0]
    for panel, episode, guess, truth in zip(
        panels, episodes, predicted, shown.commands, strict=True
    ):
        for joint, name in enumerate(names):
            label = lettering.legible(str(name))
            panel.plot(truth[: episode.length, joint], f"C{joint % 10}", label=label, linewidth=1.2)
            panel.plot(guess[:, joint], f"C{joint % 10}--", linewidth=1.2)
        keys = "; ".join(step.in_words(episode.bodies) for step in episode.steps if step.skill)
        panel.set(title=fill(lettering.legible(episode.task, keys), 36), xlabel="frame")
    panels[0].set_ylabel(episodes[0].corpus.manifest.units.get(STATE, ""))
    panels[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    figure.suptitle("Recorded (solid), and predicted from the sentence and first frame (dashed)")
    return figure


def _latents(
    run: Run, descriptions: Sequence[Description], actions: Actions, lettering: Lettering
) -> Figure:
    every = slice(None, None, 1 + len(actions) // MAX_POINTS)
    shown = descriptions[every]
    sentences = run.understand([description.episode.task for description in shown])
    both = torch.cat([sentences, run.encode(actions[every])]).numpy()
    both = both - both.mean(0)
    said, done = np.split(both @ np.linalg.svd(both, full_matrices=False)[2][:2].T, 2)
    figure = Figure((10, 3.8))
    slots = list(shown[0].by_word)
    bodies = (body for d in shown if d.episode.objects for body in d.episode.bodies)
    own_colours = {body.colour: body.rgb for body in bodies}
    if len(set(own_colours.values())) < len(own_colours):
        own_colours = {}
    for panel, slot in zip(figure.subplots(1, len(slots), squeeze=False)[0], slots, strict=True):
        truths = np.array([d.by_word.get(slot, ("",))[0] for d in shown])
        for number, word in enumerate(sorted(set(truths))):
            ink = own_colours.get(word, mpl.colormaps["tab20"](2 * number % 20 + number // 10 % 2))
            label = lettering.legible(word)
            panel.scatter(*done[truths == word].T, s=9, color=ink, label=label, linewidths=0)
            panel.scatter(*said[truths == word].T, 55, "none", edgecolors=[ink], linewidths=0.5)
        panel.set(title=f"by {slot}", xticks=[], yticks=[])
        panel.legend(
            loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, fontsize=8, columnspacing=0.5
        )
    figure.suptitle(
        "Latents of actions (dots) and sentences (rings), on their two principal components"
    )
    return figure


def _reconstructions(run: CaeRun, descriptions: Sequence[Description]) -> Figure:
    vision = run.require_vision()
    episodes = [descriptions[row].episode for row in key_frames(len(descriptions), 6)]
    frames = [e.read(EYE, [number % 2 * e.length * 2 // 3])[0] for number, e in enumerate(episodes)]
    inputs = vision.prepare(np.stack(frames))
    outputs = vision.logits(vision(inputs)).sigmoid()
    rows: dict[str, Any] = {
        "frame": frames,
        "input": inputs.permute(0, 2, 3, 1),
        "reconstruction": outputs.permute(0, 2, 3, 1),
    }
    figure = Figure((10, 3.9))
    for panels, (title, images) in zip(figure.subplots(3, len(frames)), rows.items(), strict=True):
        for panel, image in zip(panels, images, strict=True):
            panel.imshow(image, interpolation="nearest")
            panel.set(xticks=[], yticks=[], frame_on=False)
        panels[0].set_ylabel(title)
    return figure


def _objects(run: ObjectRun, descriptions: Sequence[Description], lettering: Lettering) -> Figure:
    figure = Figure((10, 5.2))
    for panel, row in zip(
        figure.subplots(2, 4).ravel(), key_frames(len(descriptions), 8), strict=True
    ):
        episode = descriptions[row].episode
        image, text = episode.read(EYE, [0])[0], episode.task
        try:
            gaze = run.gaze(episode.task, image)
        except Refusal:
            gaze, text = [], f"Refused: {text}"
        size = 320, 320 * image.shape[0] // image.shape[1]
        panel.imshow(ringed(np.asarray(Image.fromarray(image).resize(size)), gaze))
        panel.set(xticks=[], yticks=[], frame_on=False)
        panel.set_xlabel(fill(lettering.legible(text), 38, max_lines=3), fontsize=8)
    figure.suptitle("What it finds (dots), and takes a sentence's first step to mean (rings)")
    return figure


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=120)
    return file.getvalue()
