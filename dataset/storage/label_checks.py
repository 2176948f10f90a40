"""Holding an episode's steps against its motion, and its sentences against its scenes."""

from collections.abc import Iterator, Mapping

import numpy as np

from dataset.episode import Episode
from dataset.storage.columns import OBJECT_POSES
from dataset.tasks.curriculum import Curriculum
from dataset.tasks.judge import disturbance, mishap, step_fault
from dataset.tasks.motion import Motion
from dataset.tasks.sampled.curriculum import OpenCurriculum

LISTED = 5  # unjudged steps of a skill, in words


class LabelChecker:
    def __init__(self, curriculum: Curriculum) -> None:
        self._curriculum = curriculum
        self.unjudged: dict[str, list[tuple[int, int]]] = {}

    def problems(
        self, episode: Episode, cells: Mapping[str, np.ndarray]
    ) -> Iterator[tuple[str, str]]:
        """Each check that the episode fails, with the reason."""
        turns = cells[OBJECT_POSES].reshape(episode.length, -1, 7)[:, : len(episode.objects), 3:]
        if not np.allclose(np.linalg.norm(turns, axis=2), 1, atol=1e-3):
            yield "labels", "an object's turn is no unit quaternion"
            return
        motion = episode.motion(cells)
        if episode.cameras and not np.allclose(episode.start.poses, motion.poses[0], atol=1e-5):
            yield "labels", "the first frame is not the stored start"
        for fault in self._step_faults(episode, motion):
            yield "labels", f"the objects' motion is not what the label says: {fault}"
        yield from self._sentence_problems(episode, cells)

    def unjudged_in_words(self) -> str:
        lists = []
        for skill, steps in self.unjudged.items():
            first = ", ".join(f"{episode}.{step}" for episode, step in steps[:LISTED])
            more = ", …" if len(steps) > LISTED else ""
            lists.append(f"{len(steps)} of {skill} (episode.step {first}{more})")
        return f"some steps can be judged only with their --skills file: {'; '.join(lists)}"

    def _step_faults(self, episode: Episode, motion: Motion) -> Iterator[str]:
        ends = [*(step.first_frame for step in episode.steps[1:]), episode.length]
        for number, (step, end) in enumerate(zip(episode.steps, ends, strict=True)):
            part = motion[step.first_frame : end]
            if skill := self._curriculum.skills.get(step.skill):
                fault = step_fault(step, skill, part)
            else:  # the rules that every skill has need no code
                self.unjudged.setdefault(step.skill, []).append((episode.index, number))
                fault = mishap(part) or disturbance(part.tracks[step.objects[0]])
            if fault:
                yield fault

    def _sentence_problems(
        self, episode: Episode, cells: Mapping[str, np.ndarray]
    ) -> Iterator[tuple[str, str]]:
        curriculum, views = self._curriculum, episode.views(cells)
        task = tuple(span.step for span in episode.steps)
        trained = {(sentence, 0, len(task)) for sentence in episode.descriptions}
        for number, span in enumerate(episode.steps):
            trained |= {(sentence, number, number + 1) for sentence in span.sentences}
        reserved = {(sentence, 0, len(task)) for sentence in episode.reserved_descriptions}
        for sentence, first, end in sorted(trained | reserved):
            if not curriculum.asked(sentence, task[first:end], views[first:end]):
                yield "labels", "a description is no wording of the label"
            elif (
                isinstance(curriculum, OpenCurriculum)
                and (sentence, first, end) in trained
                and any(curriculum.parser.tasks(sentence, views[first:end]).values())
            ):
                yield "leakage", "a description has a phrasing that is reserved for tests"
