"""The simplest policy that could pass the paper's experiments: a baseline for the model."""

from collections import defaultdict

import numpy as np
from PIL import ImageColor

from dataset.corpus import Corpus
from dataset.tasks.listed.language import Language
from simulator.tabletop.world import Observation

PIXELS = 100  # about a third of what a cube covers


class Lookup:
    """The training episodes' mean trajectory for each verb, side and speed.

    The side is that of the first frame's pixels that are nearest in hue to the object named.
    """

    def __init__(self, corpus: Corpus, fold: int = 0) -> None:
        self._objects, self._language = corpus.scenario.objects, Language(corpus.scenario)
        recorded = defaultdict(list)
        for episode, cells in corpus.stream(corpus.split(fold)[0], ["action"]):
            recorded[episode.combination.action].append(cells["action"])
        self._means = {action: np.mean(own, axis=0) for action, own in recorded.items()}
        # The picture's column that shows the middle between the two places.
        first = corpus.split(fold)[0][0]
        eye, middle_m = first.cameras["eye"], first.start.poses[:, :3].mean(0)
        point = eye.intrinsics @ (np.linalg.inv(eye.world_from_camera) @ [*middle_m, 1])[:3]
        self._middle = point[0] / point[2]

    def __call__(self, seen: Observation) -> np.ndarray:
        if seen.frame == 0:
            meaning = self._language.meaning_of(seen.instruction)
            colour = np.array(ImageColor.getrgb(self._objects[meaning.object].colour))
            hues = seen.image / (seen.image.sum(2, keepdims=True) + 1)
            distances = np.linalg.norm(hues - colour / colour.sum(), axis=2)
            columns = np.argsort(distances, axis=None)[:PIXELS] % distances.shape[1]
            side = int(np.median(columns) > self._middle)
            self._plan_rad = self._means[meaning.verb, side, meaning.speed]
        return self._plan_rad[min(seen.frame, len(self._plan_rad) - 1)]
