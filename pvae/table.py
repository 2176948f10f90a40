"""A model at one table, taking one sentence after another."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import require_new_gif
from dataset.plumbing.writing import write_atomically
from dataset.skills.library import SkillFiles, read_skill_files
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.motion import FPS
from dataset.tasks.task import Task
from pvae.objects.language.rewording import in_known_words
from pvae.objects.run import ObjectRun
from pvae.performing import Refusal, Witnessed
from pvae.policy import ModelPolicy
from pvae.run import Run
from simulator.tabletop.actions import Done
from simulator.tabletop.posing import free_tables, lay_for
from simulator.tabletop.problems import Errand, Problem
from simulator.tabletop.replay import Caption, animation
from simulator.tabletop.trials import Trial
from simulator.tabletop.world import World, open_world

EXECUTE_STREAM = 3  # the last number of its seeds, which no corpus and no score has
AFTER_FRAMES = 10  # that are still watched when the model is done
TABLES = 40  # that are drawn at most, for a sentence that the scenario can't read
FILMED_S = 120


class Table:
    """Open one with `open_table`."""

    def __init__(self, run: Run, world: World, objects: Sequence[str] | None, seed: int) -> None:
        self._run, self._world, self._objects = run, world, objects
        self._rng = np.random.default_rng([seed, EXECUTE_STREAM])
        self._policy = ModelPolicy(run, run.performer())
        self._captions: list[Caption] = []
        self._last: slice | None = None

    @property
    def objects(self) -> list[str]:
        """Their names, as they first lay from left to right."""
        return [body.name for body in self._world.start.bodies]

    def lay(self, sentence: str = "") -> None:
        """Lay the table, if possible so that a sentence makes sense and there is room to do it."""
        world, run = self._world, self._run
        try:
            if sentence:
                lay_for(world, sentence, self._objects, self._rng)
                return
        except NicoError:
            if not isinstance(run, ObjectRun):
                raise
        starts, plain = [], in_known_words(sentence, run.record.vocabulary)
        for start in islice(free_tables(world, plain, self._objects, self._rng), TABLES):
            starts.append(start)
            if not sentence or not isinstance(run, ObjectRun) or self._suits(run, sentence):
                return
        world.reset(starts[0])

    def do(self, sentence: str) -> Trial:
        """Carry out a sentence on the table as it now lies."""
        world, policy = self._world, self._policy
        # The paper's model knows only its scenario's wordings, so it gets the nearest of them.
        wording = sentence
        if not isinstance(self._run, ObjectRun):
            wording = world.curriculum.meaning(sentence, world.view())[1]
        begin = first = world.frame
        view, waited, after, least = world.view(), 0, AFTER_FRAMES, 0
        if not isinstance(self._run, ObjectRun):  # it gets a trial's time, as when it is scored
            after, least = 0, world.curriculum.frames_allowed(0)
        while True:
            command_rad = policy(replace(world.observe(wording), frame=world.frame - begin))
            if (waited := waited + policy.done) > after and world.frame - first >= least:
                break
            world.step(command_rad)
            said = f"{sentence}\n{policy.refusal}" if policy.refusal else sentence
            self._captions.append(Caption(said, policy.moment.gaze))
            if policy.moment.returning and not policy.done:
                first, view = world.frame, world.view()
        task: Task = ()
        with suppress(NicoError):
            task = world.curriculum.meaning(sentence, view)[0]
        recording = world.recording()[first:]
        if len(recording) > after:
            self._last = slice(first, world.frame - after)
        errand = Errand(instruction=wording, task=task, frames=len(recording))
        problem = Problem(start=recording.start, errands=(errand,))
        return Trial(world.curriculum, problem, recording, done=Done(policy.refusal))

    def describe(self) -> str:
        """What the model makes of what it last did. It goes by its senses, not by the sentence."""
        if self._last is None:
            raise NicoError("the robot has done nothing yet.")
        world, done = self._world, self._world.recording()[self._last]
        witnessed = Witnessed(done.sensed_rad, done.actions_rad, lambda n: world.image_in(done, n))
        return self._run.describe(witnessed)[0]

    def save(self, out: str | Path) -> None:
        """Write what has happened at this table, up to the last two minutes, as a GIF."""
        require_new_gif(out)
        if not self._captions:
            raise NicoError("nothing has happened yet.")
        last = slice(-FILMED_S * FPS, None)
        film = animation(self._world, self._world.recording()[last], self._captions[last])
        write_atomically(Path(out), film)

    def _suits(self, run: ObjectRun, sentence: str) -> bool:
        """Whether there is room for what the model takes a sentence to ask."""
        world = self._world
        try:
            return world.curriculum.has_room(
                run.paraphrase(sentence, world.observe("").image), world.view()
            )
        except Refusal:
            # To lay the same objects again and again would be to wait for the model's eye to err.
            return self._objects is not None


@contextmanager
def open_table(
    run: Run,
    objects: Sequence[str] | None = None,
    *,
    seed: int = 0,
    skills: SkillFiles = (),
    laid_for: str = "",
) -> Iterator[Table]:
    """A table with `objects` on it from left to right, or with drawn ones."""
    if not run.record.scenario:
        raise NicoError(
            f"{run.folder} learnt from an imported corpus, which has no world to act in."
        )
    with open_world(curriculum_of(run.record.scenario, read_skill_files(skills))) as world:
        table = Table(run, world, objects, seed)
        table.lay(laid_for)
        yield table
